"""The data that the operations on git take and give.

Stamps are JSON that only the node reads, since a file's name may be bytes that are no text.
"""

from dataclasses import dataclass, field

from common.errors import Conflict

MAX_FILES = 2000
MAX_NAMED = 200
MAX_COMMITS = 250
HEAD = "HEAD"  # the commit of a snapshot that was never taken


class Cancelled(Conflict):
    """A job was ended by `cancel`."""

    code = "CANCELLED"


@dataclass(frozen=True)
class Snapshot:
    """The files of a checkout as they were at one moment."""

    commit: str = ""  # empty if there was none
    tree: str = ""  # with what was not committed, if anything
    stamps: str = "{}"  # of the files that were not committed
    store: str = ""  # the name of the object store that has what `tree` needs and the repository lacks


@dataclass(frozen=True)
class WorktreePlace:
    """A worktree that Commander makes."""

    project_path: str
    path: str
    branch: str
    keeps_branch: bool = False  # the branch was there before the worktree, so it outlives it
    left_branch: str = ""  # the one that Commander made for it, if it is now on another
    is_trusted: bool = True  # a fork's work is not, and gets none of the project's ignored files
    had_sandbox: bool = False  # a sandboxed agent has worked in it
    is_standalone: bool = False  # a throwaway checkout that no agent has been in yet, linked to nothing

    @property
    def is_confined(self) -> bool:
        """Whether git must run none of its code unasked."""
        return self.had_sandbox or not self.is_trusted


@dataclass(frozen=True)
class Captured:
    """A checkout's work at one moment."""

    head: str
    commit: str  # has its uncommitted edits too
    is_changed: bool


@dataclass(frozen=True)
class Base:
    """The branch that work starts from and lands on. It has the same name here and on the remote."""

    branch: str  # empty for work that started from a commit
    remote: str = ""  # empty leaves the choice to the repository's configuration


@dataclass(frozen=True)
class Landed:
    """What is known to have landed of a worktree's work. It holds while the base has `within`."""

    commit: str = ""  # the worktree's own, with those before it
    within: str = ""  # a commit of the base that has their changes


@dataclass(frozen=True)
class BaseTip:
    """Where a base is, after an attempt to fetch it."""

    commit: str  # empty if there is no such branch
    problem: str = ""  # why the fetch failed


@dataclass(frozen=True)
class Fetched:
    """How a fetch went. A repository with no remote has nothing to fetch, which is no problem."""

    problem: str = ""
    has_moved: bool = False  # one of the branches is not where it was


@dataclass(frozen=True)
class BranchPoint:
    """What is known of a new worktree before any fetch."""

    usual_base: str  # the project's branch
    branch: str  # the one that was named, less any remote
    subfolder: str  # the project's place in its repository
    parent: str  # the folder that holds new worktrees


@dataclass(frozen=True)
class PullHead:
    """The last commit of a pull request, and the ref that the remote publishes it as."""

    number: int
    remote: str
    ref: str
    commit: str
    branch: str  # empty unless it is known, and the repository's own
    is_from_fork: bool


@dataclass(frozen=True)
class StartRequest:
    """Where a new worktree is to start, as a person named it."""

    base: str = ""
    branch: str = ""
    pull: PullHead | None = None
    fork_commits: dict[str, Base] = field(default_factory=dict)  # each with its pull request's base


@dataclass(frozen=True)
class ConfinedWork:
    """The commits that a worktree has gained under an agent in a sandbox or a pool."""

    tips: list[str]  # refs or commits, which may be gone
    earlier: list[str]  # commits that it started from, or that have landed
    base: Base


@dataclass(frozen=True)
class Start:
    """Where a new worktree starts."""

    base: Base
    base_commit: str
    commit: str
    fetched: Fetched
    branch: str = ""  # empty leaves its name to Commander
    is_adopted: bool = False  # the local branch was there before
    is_from_fork: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Branch:
    name: str
    is_checked_out: bool


@dataclass(frozen=True)
class Branches:
    """A project's branches, and the one that it is on."""

    current: str
    branches: list[Branch]


@dataclass(frozen=True)
class Furnished:
    """What a new checkout was given beyond its commit."""

    stamps: str  # of the ignored files that were copied
    notes: list[str]  # what it could not be given


@dataclass(frozen=True)
class SetUp:
    """A project's set-up command, as one worktree runs it."""

    command: str
    subfolder: str
    timeout_s: int
    variables: dict[str, str] = field(default_factory=dict)
    stamps: str = "{}"  # of the ignored files that Commander has put there so far
    step: str = "set-up"  # a host runs each step of a job once


@dataclass(frozen=True)
class Workspace:
    """Where a session works, and what its diff starts from."""

    folder: str
    start: Snapshot
    worktree: WorktreePlace | None = None
    base_branch: str = ""
    base_remote: str = ""
    landed: Landed = Landed()
    had_sandbox: bool = False  # a sandboxed agent has worked in the folder, which is no worktree of ours

    @property
    def is_confined(self) -> bool:
        """Whether git must run none of its code unasked."""
        return self.worktree.is_confined if self.worktree else self.had_sandbox


@dataclass(frozen=True)
class FileDiff:
    """How one file differs."""

    path: str
    old_path: str | None  # if it was renamed
    status: str
    additions: int = 0
    deletions: int = 0
    patch: str = ""
    summary: str | None = None  # why there is no patch
    fingerprint: str = ""  # of the change, whatever its line numbers


@dataclass(frozen=True)
class Diff:
    """The files that differ from the commit `base`, or from a snapshot on top of it."""

    base: str
    files: list[FileDiff]
    omitted: int  # files past the limit


@dataclass(frozen=True)
class Seen:
    """The files as a person saw them."""

    snapshot: Snapshot
    merge_base: str  # empty for work that has no base


@dataclass(frozen=True)
class Commit:
    """One of a branch's own commits."""

    id: str
    subject: str
    author: str
    committed_at: int  # seconds since 1970
    is_merge: bool
    session_ids: list[int]  # from its trailers


@dataclass(frozen=True)
class Commits:
    """A branch's own commits, newest first."""

    listed: list[Commit]
    omitted: int  # older ones past the limit


@dataclass(frozen=True)
class LeftBranch:
    """A branch that a worktree was on, with commits that its present branch lacks."""

    name: str
    commit_count: int


@dataclass(frozen=True)
class Uncommitted:
    """A file that a commit could take."""

    path: str
    status: str
    fingerprint: str
    is_earlier: bool  # it was changed before the launch, and not since
    has_earlier_changes: bool  # committing it takes changes that the session's diff leaves out
    warning: str | None


@dataclass(frozen=True)
class Checkout:
    """A branch, and what is left to commit and to push."""

    branch: str | None
    head: str
    remote: str | None
    uncommitted: list[Uncommitted]
    uncommitted_count: int
    unpushed_count: int
    pull_request_url: str | None
    base_branch: str | None
    replaced_count: int  # the remote's commits that a push would replace
    left_branches: list[LeftBranch]
    withheld: list[str] = field(default_factory=list)  # the hooks and filters that a commit leaves out


@dataclass(frozen=True)
class Identity:
    """A person as a commit names them. A blank one leaves that to git's configuration."""

    name: str = ""
    email: str = ""

    def __bool__(self) -> bool:
        return bool(self.name or self.email)

    @property
    def as_author(self) -> dict[str, str]:
        return self._variables("GIT_AUTHOR")

    @property
    def as_committer(self) -> dict[str, str]:
        return self._variables("GIT_COMMITTER")

    def _variables(self, prefix: str) -> dict[str, str]:
        named = {f"{prefix}_NAME": self.name, f"{prefix}_EMAIL": self.email}
        return {variable: value for variable, value in named.items() if value}


@dataclass(frozen=True)
class ForgeLogin:
    """A person's token for one forge. A push to any other place does not get it."""

    site: str
    ssh_hosts: list[str]  # a remote on one of these is reached at `site` instead
    token: str = field(repr=False)


@dataclass(frozen=True)
class CommitRequest:
    """What to commit. With `seen`, the commit holds exactly what was shown, or is refused."""

    message: str
    paths: list[str] | None = None  # by default, whatever has changed since the work began
    seen: dict[str, str] | None = None  # each path's fingerprint
    hooks_may_change: bool = False
    left_out: list[str] = field(default_factory=list)  # new files that the default `paths` do not take
    run_withheld: bool = False  # a person lets confined work's hooks and filters run
    author: Identity = Identity()
    committer: Identity = Identity()


@dataclass(frozen=True)
class Committed:
    """A commit that has been made."""

    commit: str
    file_count: int
    warnings: list[str]


@dataclass(frozen=True)
class Proposal:
    """What a pull request from a worktree would hold."""

    branch: str  # empty on a detached HEAD
    head: str
    remote: str  # where a push goes
    is_pushed: bool
    messages: list[str]  # of its newest commits that the remote's base lacks, oldest first
    link: str | None


@dataclass(frozen=True)
class Remote:
    """A repository on a host, as git knows it."""

    name: str
    address: str  # an http, https or ssh URL, with no user, password or `.git`


@dataclass(frozen=True)
class Pushed:
    """Where a push went."""

    remote: str
    branch: str
    commit: str
    replaced: str  # the remote's earlier commit, if the push had to be forced


@dataclass(frozen=True)
class Removed:
    """A worktree that has been removed."""

    head: str  # empty if it had no repository
    rescue_branch: str | None  # made for commits that were on no branch
    lost: dict[str, list[str]]  # what the person agreed to lose: ignored, uncommitted and unpushed
