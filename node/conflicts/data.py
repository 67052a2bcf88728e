"""The data that a comparison of worktrees takes and gives."""

from dataclasses import dataclass, field

from node.git.data import Base, Landed, WorktreePlace


@dataclass(frozen=True)
class Reading:
    """A worktree's files and commits, as they were when last read."""

    head: str
    tree: str  # with the edits that are not committed
    snapshot: str  # a commit of that tree on top of the head, or the head itself
    own_commit: str  # the last one that was made there, if any
    uncommitted: int


@dataclass(frozen=True)
class Contender:
    """A worktree that is to be compared with its base and with the others."""

    id: int
    place: WorktreePlace
    base: Base
    base_commit: str  # stands in for a base that is no branch, or is gone
    landed: Landed = field(default_factory=Landed)
    own_commit: str = ""  # work that it is known to have had
    reading: Reading | None = None  # None has its files read. With one, no git runs in the worktree.


@dataclass(frozen=True)
class Clash:
    """The files in which two sides conflict."""

    worktree_id: int | None  # None is the base
    paths: list[str]


@dataclass(frozen=True)
class Standing:
    """How a worktree stands against its base and the others."""

    id: int
    reading: Reading | None
    problem: str = ""  # why it could not be compared
    base_name: str = ""  # the name by which git knows the base's present tip
    ahead: int = 0
    behind: int = 0
    files: int = 0
    additions: int = 0
    deletions: int = 0
    landed: Landed | None = None  # if all its commits are in the base
    conflicts: tuple[Clash, ...] = ()
