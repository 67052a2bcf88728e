"""Finds the checkout that a session's work is in."""

import dataclasses
from pathlib import Path

from common.errors import Conflict
from node.git import repository, worktrees
from node.git.data import Snapshot, Workspace
from node.git.repository import Repository


def of(work: Workspace) -> Repository:
    """The work's checkout. A refusal says why there is none."""
    if work.worktree is None:
        checkout = repository.around(work.folder)
        checkout.require_commit()
        return checkout
    if not worktrees.exists(work.worktree.path):
        raise Conflict(
            "This session's worktree has been removed. Launching the session puts it back.",
            code="NO_WORKTREE",
        )
    worktrees.relink(work.worktree)
    return Repository(Path(work.worktree.path))


def top(work: Workspace) -> str:
    """The folder that the paths of the work's diff start from."""
    return repository.legible(str(of(work).top))


def follow(work: Workspace, agents_folder: str) -> Workspace:
    """The work of an agent that is now in `agents_folder`.

    If that is in another worktree of the same repository, the work is what has changed since that worktree
    was made. Any other folder changes nothing.
    """
    try:
        own, entered = of(work), repository.around(agents_folder)
        shared = _git_folder(entered, "--git-common-dir")
        is_worktree = _git_folder(entered, "--git-dir") != shared
        if (
            entered.top == own.top.resolve()
            or not is_worktree
            or _git_folder(own, "--git-common-dir") != shared
        ):
            return work
    except Conflict:  # the agent's worktree may have been removed
        return work
    visited = entered.answer("reflog", "show", "--no-show-signature", "--format=%H", "HEAD", "--").split()
    start = visited[-1] if visited else entered.answer("merge-base", "HEAD", work.start.commit)
    return dataclasses.replace(work, folder=str(entered.top), start=Snapshot(start), worktree=None)


def _git_folder(checkout: Repository, which: str) -> Path:
    return (checkout.top / checkout.git("rev-parse", which).text).resolve()
