"""Keeps a worktree's `branch` the one that git says, since an agent may switch or rename it."""

import contextlib
from collections.abc import Iterable

from core import changes, nodes
from node.wire.data import HOST_FAILURES
from worktrees.models import REVIEW_TOPIC, Worktree

MAX_NAME = 200


def follow(*worktrees: Worktree) -> None:
    """Updates the rows and the objects. A detached HEAD, as during a rebase, keeps the last branch."""
    branches: dict[str, str] = {}
    for host_id in {worktree.host_id for worktree in worktrees}:
        paths = [str(worktree.path) for worktree in worktrees if worktree.host_id == host_id]
        with contextlib.suppress(*HOST_FAILURES):
            found = nodes.of(host_id).git.worktree_branches(paths)
            branches |= {path: found[path] for path in paths if path in found}
    _note(worktrees, branches)


def follow_promptly(*worktrees: Worktree) -> None:
    """As `follow`, for a list of several machines' worktrees. A slow host's keep their last branches."""
    paths: dict[int | None, list[str]] = {}
    for worktree in worktrees:
        paths.setdefault(worktree.host_id, []).append(str(worktree.path))
    answers = nodes.ask_each(paths, lambda host_id: nodes.of(host_id).git.worktree_branches(paths[host_id]))
    for host_id, found in answers.items():
        _note([worktree for worktree in worktrees if worktree.host_id == host_id], found)


def _note(worktrees: Iterable[Worktree], branches: dict[str, str]) -> None:
    for worktree in worktrees:
        branch = branches.get(str(worktree.path), worktree.branch)
        if branch != worktree.branch and len(branch) <= MAX_NAME:
            worktree.first_branch, worktree.branch = worktree.first_branch or worktree.branch, branch
            worktree.save(update_fields=["branch", "first_branch"])
            changes.announce(REVIEW_TOPIC)
