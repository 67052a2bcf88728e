"""The data that the operations on pools take and give."""

import re
from dataclasses import dataclass

from common.errors import Refusal

OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
PART_BYTES = 2 << 20


def require_ids(*ids: str) -> None:
    """Refuses what git could take for an option or a ref. An id may come from a pool, so from its agent."""
    if not all(map(OBJECT_ID.fullmatch, ids)):
        raise Refusal("The pool's host named something that is no id of a git object.", code="GIT_FAILED")


@dataclass(frozen=True)
class Store:
    """A repository on one machine, as one end of a transfer."""

    path: str
    reading: str = ""  # a worktree's name: the objects are its uncommitted edits, which stay outside
    worktree: str = ""  # in a project's: the name of the worktree at the other end


@dataclass(frozen=True)
class Need:
    """What a repository asks of a bundle."""

    wanted: list[str]
    known: list[str]  # it has these, with all that they reach


@dataclass(frozen=True)
class Outline:
    """What a pool's repository is told of the project's. It holds no credential."""

    object_format: str
    shallow: list[str]  # the commits at which the history is cut off
    refs: dict[str, str]
    remotes: dict[str, str]  # each one's address with no login, if it is on a host
    settings: dict[str, str]


@dataclass(frozen=True)
class PooledWorktree:
    """A pool's worktree, as the project's repository knows it."""

    project_path: str
    name: str
    branch: str  # the one that it began on. The pool can move no other.
    keeps_branch: bool
