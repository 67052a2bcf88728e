"""Puts a worktree back to a commit."""

from node.git import checkouts
from node.git.data import Workspace


def restore(work: Workspace, commit: str) -> None:
    """Throws away later commits, uncommitted edits and new files. Ignored files stay."""
    git = checkouts.of(work)
    git.git("reset", "--quiet", "--hard", git.commit(commit) or commit, "--")
    git.git("clean", "--quiet", "--force", "-d")
