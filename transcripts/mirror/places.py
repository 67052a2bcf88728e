"""Where a host's mirror is, and which names a node may give to the files in it."""

import functools
import os
import re
from collections.abc import Container
from pathlib import Path

from django.conf import settings

from claude_code.transcript.layout import CONVERSATION_ID
from claude_code.transcript.records import storable
from core.models import Account
from node.mirror.data import PROJECTS, SPOOLS

TOP, VERSION = "hosts", "v1"
DRAFTS, STAMPS = "drafts", "stamps.json"
PLACE_NOTE = "place"  # has the path under which the database knows the mirrors
ENDED_SUFFIX = ".ended"  # of a marker beside a spool that is complete
MAX_NAME_BYTES, MAX_PART_BYTES, MAX_DEPTH = 900, 255, 12
SPOOL_NAME = re.compile(rf"{SPOOLS}/{CONVERSATION_ID.pattern}\.jsonl")
_INSIDE = re.compile(rf"(\d+)/{VERSION}/\d+/{PROJECTS}(?=/|\Z)")


def top() -> Path:
    return Path(_real_top(settings.HOME))


@functools.cache
def _real_top(home: Path) -> str:
    """It may be a link to a larger disk, and the scanner knows files by their real paths."""
    return os.path.realpath(Path(home, TOP)) + "/"


def folder(host_id: int) -> Path:
    return top() / str(host_id) / VERSION


def config_dir(host_id: int, account_id: int) -> str:
    """The folder that stands for an account's config folder. It has only the transcripts."""
    return str(folder(host_id) / str(account_id))


def root(host_id: int, account_id: int) -> str:
    """The copy of an account's `projects` folder. A link between accounts is followed, and no other."""
    own = folder(host_id) / str(account_id) / PROJECTS
    return os.path.normpath(own.parent / own.readlink()) if own.is_symlink() else str(own)


def readable_config_dir(account: Account) -> str:
    """Where the server reads an account's transcripts."""
    return account.config_dir if account.host_id is None else config_dir(account.host_id, account.pk)


def host_of(path: str | Path) -> int | None:
    """The host whose transcript or side file this is a copy of. None for the server's own."""
    inside = _inside(str(path))
    return int(inside[1]) if inside else None


def root_of(path: str) -> str:
    """The mirrored `projects` folder that a path is in, or nothing."""
    inside = _inside(path)
    return path[: inside.end()] if inside else ""


def _inside(path: str) -> re.Match[str] | None:
    start = _real_top(settings.HOME)
    return _INSIDE.match(path, len(start)) if path.startswith(start) else None


def is_fetched_again(path: Path) -> bool:
    """Whether an entry holds only what a host, or the archive, has too."""
    is_copy = path.name.isdecimal() or path.name in (DRAFTS, STAMPS)
    return is_copy and path.parent.parent.parent == Path(settings.HOME, TOP)


def is_allowed(name: str, labels: Container[str]) -> bool:
    """Whether a node's name for a file stays within its spools or one of its own accounts."""
    if storable(name) != name or len(name.encode()) > MAX_NAME_BYTES:
        return False
    parts = name.split("/")
    if any(part in ("", ".", "..") or len(part.encode()) > MAX_PART_BYTES for part in parts):
        return False
    is_transcripts = 2 < len(parts) <= MAX_DEPTH and parts[0] in labels and parts[1] == PROJECTS
    return is_transcripts or bool(SPOOL_NAME.fullmatch(name))


def is_spool(name: str) -> bool:
    return name.startswith(f"{SPOOLS}/")


def conversation_of(name: str) -> str:
    """The conversation that a file's name shows it to belong to, or nothing."""
    found = CONVERSATION_ID.match(name.split("/", 3)[-1])
    return found[0] if found else ""


def within_project(name: str) -> str:
    """A name less its project's folder, which is all that changes when an agent enters a worktree."""
    parts = name.split("/")
    return "/".join(parts[:2] + parts[3:])
