"""The data that the operations on checks take and give."""

from dataclasses import dataclass, field

from common.errors import Conflict
from node.git.data import Base, WorktreePlace

MAX_OUTPUT_BYTES = 64 * 1024


class CannotConfine(Conflict):
    """This machine has nothing that can confine a check."""

    code = "NO_SANDBOX"


@dataclass(frozen=True)
class CheckRequest:
    """One run of a check command, in a checkout of a project's repository."""

    job: str  # names the run, to read its output or end it
    command: str
    folder: str  # the top of the checkout
    project_path: str
    timeout_s: int
    is_confined: bool
    is_trusted: bool = True  # a fork's work is not, and sees none of the project's ignored files
    is_standalone: bool = False  # the checkout has its own history, and needs nothing of the project's
    subfolder: str = ""
    set_up: str = ""  # a command that runs first, within the same limits
    hidden: list[str] = field(default_factory=list)  # more folders that a confined check must not see
    shown: list[str] = field(default_factory=list)  # what it may read within those
    variables: dict[str, str] = field(default_factory=dict)
    step: str = "check"  # each step of a job runs once


@dataclass(frozen=True)
class CheckResult:
    """How a check ended."""

    passed: bool
    summary: str  # one sentence
    output: str  # its end, as plain text with secrets masked


@dataclass(frozen=True)
class CheckedWork:
    """A worktree, with what its changes are measured from."""

    place: WorktreePlace
    base: Base
    base_commit: str  # stands in for a base that is no branch, or is gone
    start_commit: str


@dataclass(frozen=True)
class WorktreeFiles:
    """A worktree's files at one moment, uncommitted edits included."""

    tree: str
    is_untouched: bool  # they are as they were when the worktree was made
    edited_scripts: list[str]


@dataclass(frozen=True)
class WorktreeResult:
    """How a check in a worktree ended, and what became of the files meanwhile."""

    result: CheckResult
    files: WorktreeFiles  # at its end
    changed: list[str]  # while it ran
    has_changed_tracked: bool
