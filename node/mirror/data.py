"""What the mirror's operations take and give.

The server labels each config folder. A file's name is `<label>/projects/…` or `spools/<launch>.jsonl`, and
its stamp is that of `claude_code.transcript.lines.stamp_of`.
"""

from dataclasses import dataclass, field

PROJECTS, SPOOLS = "projects", "spools"

Folders = dict[str, str]  # config folders by label


@dataclass(frozen=True)
class Listing:
    """Some files that are there. One that is left out may only be unreadable."""

    now_ns: int  # by the node's clock
    stamps: dict[str, str]  # by name
    shared: dict[str, str]  # for a label, an earlier one with the same transcripts. Only that is listed.
    ended: list[str]  # spools to which nothing more is written
    unreadable: dict[str, str]  # the reason, by path
    token: str = ""  # to ask for the changes since
    is_whole: bool = False
    left: list[str] = field(default_factory=list)  # the names that the listing before had


@dataclass(frozen=True)
class Ask:
    """Asks for what follows the start of a file that the server has."""

    name: str
    offset: int
    checksum: str  # of that start
    stamp: str  # when it was read; empty if that is not known


@dataclass(frozen=True)
class Piece:
    """The answer to an `Ask`. It starts at zero if the file has been rewritten."""

    offset: int = 0
    content: bytes = b""
    stamp: str = ""  # empty if the file is not there, or cannot be read
    problem: str = ""
