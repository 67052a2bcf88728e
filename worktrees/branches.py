"""Keeps a worktree's `branch` the one that git says, since an agent may switch or rename it."""

from core import changes, nodes
from worktrees.models import REVIEW_TOPIC, Worktree

MAX_NAME = 200


def follow(*worktrees: Worktree) -> None:
    """Updates the rows and the objects. A detached HEAD, as during a rebase, keeps the last branch."""
    branches = nodes.local().git.worktree_branches([str(worktree.path) for worktree in worktrees])
    for worktree in worktrees:
        branch = branches.get(str(worktree.path), worktree.branch)
        if branch != worktree.branch and len(branch) <= MAX_NAME:
            worktree.first_branch, worktree.branch = worktree.first_branch or worktree.branch, branch
            worktree.save(update_fields=["branch", "first_branch"])
            changes.announce(REVIEW_TOPIC)
