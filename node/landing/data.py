"""The data that the operations of a landing take and give."""

from dataclasses import dataclass, field

from common.errors import Conflict
from node.git.data import Base, Identity, Landed


class MergeConflict(Conflict):
    """Work cannot be put on its base. `paths` names the files."""

    code = "MERGE_CONFLICT"


class BaseMoved(Conflict):
    """The base is no longer the commit that the work was checked on."""

    code = "BASE_MOVED"


class PushRefused(Conflict):
    """A remote or a hook did not take a landing. `output` has its words."""

    code = "PUSH_REFUSED"


@dataclass(frozen=True)
class LandingOffer:
    """What a worktree would land."""

    commit: str
    remote: str | None  # None if the local branch would move
    messages: list[str]  # of its first commits, oldest first
    commit_count: int
    uncommitted: list[str]
    uncommitted_count: int


@dataclass(frozen=True)
class LandingRequest:
    """How to put one commit on a base."""

    project_path: str
    base: Base
    onto: str  # its tip
    commit: str
    method: str  # squash, merge or rebase
    message: str
    session_id: int | None
    landed: Landed = field(default_factory=Landed)
    lander: Identity = field(default_factory=Identity)  # who commits it


@dataclass(frozen=True)
class Candidate:
    """The commit `result`, which would follow `onto` as the base's tip."""

    onto: str
    result: str
    message: str = ""  # with its trailers
