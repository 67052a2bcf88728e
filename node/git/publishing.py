"""Says what is left to commit and to push, and commits as the user's own git would."""

import json
from collections.abc import Mapping, Sequence

from common.errors import Conflict
from node.git import (
    bases,
    checkouts,
    commits,
    forges,
    left_branches,
    pending,
    pushing,
    snapshots,
    trailers,
    withheld,
)
from node.git.data import MAX_FILES, Base, Checkout, CommitRequest, Committed, Uncommitted, Workspace
from node.git.pending import PendingChange
from node.git.repository import Repository, legible


def describe(work: Workspace) -> Checkout:
    git = checkouts.of(work)
    earlier = snapshots.untouched(work.start, git.top)
    waiting = sorted(pending.changes(git), key=lambda change: (change.path in earlier, change.path))
    changed_at_launch = json.loads(work.start.stamps)
    branch = git.branch()
    remote = pushing.remote_of(git, branch)
    pushed = git.commit(f"refs/remotes/{remote}/{branch}") if remote else ""
    base = bases.tips(git, Base(work.base_branch, work.base_remote))
    elsewhere = [pushed or "--remotes"] if remote else [work.start.commit, base.local]
    if branch != work.base_branch:  # what a rebase has brought is not this branch's to push
        elsewhere.append(base.remote)
    unpushed = git.answer("rev-list", "--count", "HEAD", "--not", *filter(None, elsewhere), "--")
    replaced = int(git.answer("rev-list", "--count", pushed, "--not", "HEAD", "--") or 0) if pushed else 0
    if replaced and pushing.why_not_replace(git, remote, branch, pushed, [work.base_branch]):
        replaced = 0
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
        unpushed_count=int(unpushed or 0),
        pull_request_url=link(git, remote, branch, work.base_branch) if pushed else None,
        base_branch=legible(work.base_branch) or None,
        replaced_count=replaced,
        left_branches=left_branches.with_work(git, base.both) if work.base_branch else [],
        withheld=withheld.from_commit(git) if work.is_confined else [],
    )


def _warning(change: PendingChange) -> str | None:
    if not change.is_nested_repository:
        return None
    return (
        f"{legible(change.path)} is a git repository of its own. A commit holds only a pointer to it, "
        "and none of its files. Make it a submodule, or delete its .git folder."
    )


def link(git: Repository, remote: str, branch: str, base: str) -> str | None:
    prefix = f"refs/remotes/{remote}/"
    trunk = pushing.default_branch(git, remote)
    if branch in ([trunk] if trunk else pushing.USUAL_TRUNKS):
        return None
    base = base if base and base != branch and git.commit(prefix + base) else ""
    # The second has the user's insteadOf rules applied.
    urls = (
        git.answer("config", "--get", f"remote.{remote}.url"),
        git.answer("remote", "get-url", "--", remote),
    )
    return next(filter(None, (forges.pull_request_url(url, branch, base) for url in urls)), None)


def commit(work: Workspace, request: CommitRequest, session_id: int | None) -> Committed:
    """Makes a commit, with the repository's hooks unless the work is confined. What is staged stays so."""
    git = checkouts.of(work)
    earlier = snapshots.untouched(work.start, git.top)
    if git.commit("MERGE_HEAD") or git.commit("CHERRY_PICK_HEAD"):
        raise Conflict(
            "A merge or cherry-pick is under way, and git commits one only as a whole. "
            "Ask the agent to finish it, or run `git commit` in its folder.",
            code="MERGING",
        )
    parent = git.commit()
    waiting = pending.changes(git)
    if request.paths is None:
        unwanted = {(path, "added") for path in request.left_out}
        considered = [
            change
            for change in waiting
            if change.path not in earlier and (legible(change.path), change.status) not in unwanted
        ]
        chosen = [change for change in considered if not change.is_nested_repository]
    else:
        considered = chosen = _named(waiting, request.paths)
    warnings = [warning for change in considered if (warning := _warning(change))]
    if not chosen:
        raise Conflict(" ".join(["There is nothing to commit.", *warnings]), code="NOTHING_TO_COMMIT")
    if request.run_withheld:
        git = Repository(git.top, git.scope)
    elif work.is_confined:
        withheld.require_no_filter(git, [change.path for change in chosen if change.status != "deleted"])
        if names := withheld.from_commit(git):
            warnings.append(f"The commit was made without {', '.join(names)}, since this work is confined.")
    with commits.draft(git, parent, chosen) as draft:
        if request.seen is not None:  # after staging, so that a later write cannot slip in
            _require_as_seen(git, chosen, request.seen)
        message = trailers.with_sessions(request.message, filter(None, [session_id]))
        draft.commit(
            message,
            hooks_may_change=request.hooks_may_change or request.seen is None,
            people=request.author.as_author | request.committer.as_committer,
        )
    return Committed(git.commit(), len(chosen), warnings)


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
