"""Committing and pushing a session's work, as the user's own git would."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from common.errors import Conflict
from core import audit, changes
from review import work
from review.git import commits, forges, pending
from review.git.pending import PendingChange
from review.git.repository import SLOW_TIMEOUT_S, Repository, legible
from review.git.snapshots import MAX_FILES
from review.models import REVIEW_TOPIC
from sessions_app.models import Session

USUAL_TRUNKS = ("main", "master")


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
    waiting = sorted(pending.changes(git), key=lambda change: (change.path in earlier, change.path))
    changed_at_launch = found.snapshot.stamps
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
        uncommitted=[
            Uncommitted(
                path=legible(change.path),
                status=change.status,
                fingerprint=change.fingerprint(git.top),
                is_earlier=change.path in earlier,
                has_earlier_changes=change.path in changed_at_launch,
                warning=_warning(change),
            )
            for change in waiting[:MAX_FILES]
        ],
        uncommitted_count=len(waiting),
        unpushed_count=int(git.answer("rev-list", "--count", "HEAD", "--not", *elsewhere, "--") or 0),
        pull_request_url=_link(git, remote, branch, worktree.base_branch if worktree else "")
        if pushed
        else None,
    )


def _warning(change: PendingChange) -> str | None:
    if not change.is_nested_repository:
        return None
    return (
        f"{legible(change.path)} is a git repository of its own. A commit holds only a pointer to it, "
        "and none of its files. Make it a submodule, or delete its .git folder."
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


def commit(
    *,
    actor: audit.Actor,
    session: Session,
    message: str,
    paths: Sequence[str] | None = None,
    seen: Mapping[str, str] | None = None,
    hooks_may_change: bool = False,
) -> list[str]:
    """Commits `paths`, or else what has changed since launch, and returns any warnings.

    `seen` has the fingerprints of the files as they were shown. With it, the commit holds exactly that or
    is refused. Whatever else is staged stays staged.
    """
    found = work.of(session)
    git, earlier = found.repository, found.snapshot.untouched(found.repository.top)
    if git.commit("MERGE_HEAD") or git.commit("CHERRY_PICK_HEAD"):
        raise Conflict(
            "A merge or cherry-pick is under way, and git commits one only as a whole. "
            "Ask the agent to finish it, or run `git commit` in its folder.",
            code="MERGING",
        )
    parent = git.commit()
    waiting = pending.changes(git)
    if paths is None:
        considered = [change for change in waiting if change.path not in earlier]
        chosen = [change for change in considered if not change.is_nested_repository]
    else:
        considered = chosen = _named(waiting, paths)
    warnings = [warning for change in considered if (warning := _warning(change))]
    if not chosen:
        raise Conflict(" ".join(["There is nothing to commit.", *warnings]), code="NOTHING_TO_COMMIT")
    with commits.draft(git, parent, chosen) as draft:
        if seen is not None:  # after staging, so that a later write cannot slip in
            _require_as_seen(git, chosen, seen)
        draft.commit(message, hooks_may_change=hooks_may_change or seen is None)
    audit.record(actor, "review.commit", session, commit=git.commit(), files=len(chosen))
    changes.announce(REVIEW_TOPIC)
    return warnings


def _named(waiting: list[PendingChange], paths: Sequence[str]) -> list[PendingChange]:
    by_name = {legible(change.path): change for change in waiting}
    if unknown := set(paths) - by_name.keys():
        raise Conflict(
            f"{min(unknown)} has no uncommitted change. Look at the diff again.", code="NOT_CHANGED"
        )
    return [by_name[path] for path in dict.fromkeys(paths)]


def _require_as_seen(git: Repository, chosen: list[PendingChange], seen: Mapping[str, str]) -> None:
    now = {legible(change.path): change.fingerprint(git.top) for change in chosen}
    if changed := [path for path, fingerprint in now.items() if seen.get(path) != fingerprint]:
        subject = f"{changed[0]} and {len(changed) - 1} more have" if changed[1:] else f"{changed[0]} has"
        raise Conflict(
            f"{subject} changed since the diff was shown, so nothing was committed. Look at the diff again.",
            code="CHANGED",
            paths=changed[:MAX_FILES],
        )


def push(*, actor: audit.Actor, session: Session, head: str = "") -> None:
    """Pushes the current branch alone, under its own name, and never with force.

    `head` is the commit that was shown. If the branch has moved on, nothing is pushed.
    """
    git = work.of(session).repository
    if head and head != git.commit():
        raise Conflict(
            "The branch has changed since the diff was shown, so nothing was pushed. Look at the diff again.",
            code="CHANGED",
        )
    if not (branch := git.branch()):
        raise Conflict("HEAD is on no branch. Make one with `git switch -c`, then push.", code="NO_BRANCH")
    if not (remote := _remote(git, branch)):
        raise Conflict("The repository has no remote. Add one with `git remote add`.", code="NO_REMOTE")
    tracking = [] if git.answer("config", "--get", f"branch.{branch}.merge") else ["--set-upstream"]
    ref = f"refs/heads/{branch}"
    git.git("push", *tracking, "--", remote, f"{ref}:{ref}", timeout_s=SLOW_TIMEOUT_S)
    audit.record(actor, "review.push", session, remote=legible(remote), branch=legible(branch))
    changes.announce(REVIEW_TOPIC)
