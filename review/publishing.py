"""Committing and pushing a session's work, as the user's own git would."""

from collections.abc import Sequence
from dataclasses import dataclass

from core import audit, changes
from core.errors import Conflict
from review import work
from review.git import forges
from review.git.repository import SLOW_TIMEOUT_S, Repository, legible, listing
from review.git.snapshots import MAX_FILES
from review.models import REVIEW_TOPIC
from sessions_app.models import Session

FROM_INPUT = ("--pathspec-from-file=-", "--pathspec-file-nul")
USUAL_TRUNKS = ("main", "master")


@dataclass(frozen=True)
class Uncommitted:
    path: str
    is_earlier: bool  # it was changed before the launch, and not since


@dataclass(frozen=True)
class Checkout:
    branch: str | None
    head: str
    remote: str | None
    uncommitted: list[Uncommitted]
    uncommitted_count: int
    unpushed_count: int
    pull_request_url: str | None


def checkout(session: Session) -> Checkout:
    found = work.of(session)
    git, earlier = found.repository, found.snapshot.untouched(found.repository.top)
    paths = sorted({change.path for change in git.uncommitted()}, key=lambda path: (path in earlier, path))
    branch = git.branch()
    remote = _remote(git, branch)
    pushed = git.commit(f"refs/remotes/{remote}/{branch}") if remote else ""
    elsewhere = (
        [pushed] if pushed else ["--remotes"] if remote else list(filter(None, [found.baseline.commit]))
    )
    worktree = found.baseline.worktree
    return Checkout(
        branch=legible(branch) or None,
        head=git.commit(),
        remote=legible(remote) or None,
        uncommitted=[Uncommitted(legible(path), path in earlier) for path in paths[:MAX_FILES]],
        uncommitted_count=len(paths),
        unpushed_count=int(git.answer("rev-list", "--count", "HEAD", "--not", *elsewhere, "--") or 0),
        pull_request_url=_link(git, remote, branch, worktree.base_branch if worktree else "")
        if pushed
        else None,
    )


def _remote(git: Repository, branch: str) -> str:
    remotes = git.answer("remote").split("\n")
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    chosen = (git.answer("config", "--get", key) for key in keys) if len(remotes) > 1 else ()
    return next((name for name in (*chosen, "origin") if name and name in remotes), remotes[0])


def _link(git: Repository, remote: str, branch: str, base: str) -> str | None:
    prefix = f"refs/remotes/{remote}/"
    trunk = git.answer("symbolic-ref", "--quiet", f"{prefix}HEAD").removeprefix(prefix)
    if branch in ([trunk] if trunk else USUAL_TRUNKS):
        return None
    base = base if base and base != branch and git.commit(prefix + base) else ""
    # The second has the user's insteadOf rules applied.
    urls = (
        git.answer("config", "--get", f"remote.{remote}.url"),
        git.answer("remote", "get-url", "--", remote),
    )
    return next(filter(None, (forges.pull_request_url(url, branch, base) for url in urls)), None)


def commit(*, actor: audit.Actor, session: Session, message: str, paths: Sequence[str] | None = None) -> None:
    """Without `paths`, it takes what has changed since launch. Whatever else is staged stays staged."""
    found = work.of(session)
    git, earlier = found.repository, found.snapshot.untouched(found.repository.top)
    if git.commit("MERGE_HEAD") or git.commit("CHERRY_PICK_HEAD"):
        raise Conflict(
            "A merge or cherry-pick is under way, and git commits one only as a whole. "
            "Ask the agent to finish it, or run `git commit` in its folder.",
            code="MERGING",
        )
    pending = git.uncommitted()
    if unknown := set(paths or ()) - {legible(change.path) for change in pending}:
        raise Conflict(
            f"{min(unknown)} has no uncommitted change. Look at the diff again.", code="NOT_CHANGED"
        )
    wanted = set(paths or ())
    chosen = [
        change
        for change in pending
        if (change.path not in earlier if paths is None else legible(change.path) in wanted)
    ]
    if not chosen:
        raise Conflict("There is nothing to commit.", code="NOTHING_TO_COMMIT")
    if untracked := [change.path for change in chosen if change.is_untracked]:
        git.git("--literal-pathspecs", "add", "--intent-to-add", *FROM_INPUT, stdin=listing(untracked))
    # Not --literal-pathspecs, which the repository's hooks would inherit.
    literal = listing(f":(literal){change.path}" for change in chosen)
    git.git("commit", "--only", f"--message={message}", *FROM_INPUT, stdin=literal, timeout_s=SLOW_TIMEOUT_S)
    audit.record(actor, "review.commit", session, commit=git.commit(), files=len(chosen))
    changes.announce(REVIEW_TOPIC)


def push(*, actor: audit.Actor, session: Session) -> None:
    """The current branch alone, under its own name, and never with force."""
    git = work.of(session).repository
    if not (branch := git.branch()):
        raise Conflict("HEAD is on no branch. Make one with `git switch -c`, then push.", code="NO_BRANCH")
    if not (remote := _remote(git, branch)):
        raise Conflict("The repository has no remote. Add one with `git remote add`.", code="NO_REMOTE")
    tracking = [] if git.answer("config", "--get", f"branch.{branch}.merge") else ["--set-upstream"]
    ref = f"refs/heads/{branch}"
    git.git("push", *tracking, "--", remote, f"{ref}:{ref}", timeout_s=SLOW_TIMEOUT_S)
    audit.record(actor, "review.push", session, remote=legible(remote), branch=legible(branch))
    changes.announce(REVIEW_TOPIC)
