"""Finds the checkout that a session's work is in."""

from pathlib import Path

from common.errors import Conflict
from node.git import repository, wary, worktrees
from node.git.data import Snapshot, Workspace
from node.git.repository import Repository


def of(work: Workspace) -> Repository:
    """The work's checkout. A refusal says why there is none."""
    if work.worktree is None:
        checkout = repository.around(work.folder)
        checkout.require_commit()
        return wary.of(checkout) if work.is_confined else checkout
    if not worktrees.exists(work.worktree.path):
        raise Conflict(
            "This session's worktree has been removed. Launching the session puts it back.",
            code="NO_WORKTREE",
        )
    return worktrees.checkout(work.worktree)


def top(work: Workspace) -> str:
    """The folder that the paths of the work's diff start from."""
    return repository.legible(str(of(work).top))


def is_linked(checkout: Repository) -> bool:
    """Whether the checkout is a worktree, rather than the repository's own folder."""
    return _git_folder(checkout) != checkout.shared_folder()


def entered(work: Workspace, agents_folder: str) -> Workspace | None:
    """The worktree that holds `agents_folder`, if it is another one of the same repository.

    It has the work's base, or else the branch of the work's own folder. It is confined if the work is.
    """
    try:
        own, other = of(work), repository.around(agents_folder)
        shared = own.shared_folder()
        if other.top == own.top.resolve() or _git_folder(other).parent != shared / "worktrees":
            return None
    except Conflict:  # either may have been removed
        return None
    visited = other.answer("reflog", "show", "--no-show-signature", "--format=%H", "HEAD", "--").split()
    start = visited[-1] if visited else other.answer("merge-base", "HEAD", work.start.commit)
    base = work.base_branch or own.branch()
    begun = Snapshot(start or other.commit())
    return Workspace(str(other.top), begun, None, base, work.base_remote, had_sandbox=work.is_confined)


def _git_folder(checkout: Repository) -> Path:
    return (checkout.top / checkout.git("rev-parse", "--git-dir").text).resolve()
