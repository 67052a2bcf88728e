"""Reads the dialogs in which a starting CLI asks about a folder, or about the servers of a `.mcp.json`."""

import re
from dataclasses import dataclass

UP, DOWN, ENTER, ESCAPE = b"\x1b[A", b"\x1b[B", b"\r", b"\x1b"
CURSOR = "❯"
# In a worktree it asks about the repository, and names the worktree on a line below.
FOLDER = re.compile(
    r"^ *Trust this (?:folder|repository)\? *\n\s*\n((?:(?! *Opened from) *\S.*\n)+)", re.MULTILINE
)
ONE_SERVER = re.compile(r"^ *New MCP server found in this project:(.*\n(?: *\S.*\n)*)", re.MULTILINE)
SEVERAL_SERVERS = re.compile(r"^ *(\d+) new MCP servers found in this project", re.MULTILINE)
TICKED = re.compile(r"^[ ❯]*\[✔\] (.*\S) *$", re.MULTILINE)
ACCEPTING = re.compile(r"Yes, I trust this (?:folder|repository)|Use this MCP server|Enable selected")


@dataclass(frozen=True)
class TrustDialog:
    """A dialog about either a folder or some servers."""

    folder: str
    servers: tuple[str, ...]
    towards_yes: bytes  # an arrow, or Enter once the cursor is there
    cursor_row: int


def read(text: str) -> TrustDialog | None:
    """None for any other screen, and for a list of servers that is not all in sight and ticked."""
    lines = [line.strip() for line in text.split("\n")]
    cursors = [row for row, line in enumerate(lines) if line.startswith(CURSOR)]
    yeses = [row for row, line in enumerate(lines) if ACCEPTING.fullmatch(line.lstrip(f"{CURSOR} "))]
    folder, servers = _unwrapped(FOLDER.search(text)), _servers(text)
    if len(cursors) != 1 or len(yeses) != 1 or bool(folder) == bool(servers):
        return None
    (cursor,), (yes,) = cursors, yeses
    key = ENTER if cursor == yes else DOWN if cursor < yes else UP
    return TrustDialog(folder, servers, key, cursor)


def _servers(text: str) -> tuple[str, ...]:
    if several := SEVERAL_SERVERS.search(text):
        ticked = tuple(TICKED.findall(text))
        return ticked if len(ticked) == int(several[1]) else ()
    name = _unwrapped(ONE_SERVER.search(text))
    return (name,) if name else ()


def _unwrapped(found: re.Match[str] | None) -> str:
    return "".join(line.strip() for line in found[1].split("\n")) if found else ""
