"""Tells whether a worktree starts from what a confined agent has committed in another one."""

from django.db.models import Q

from core import nodes
from node.git.data import ConfinedWork
from worktrees.models import Worktree


def is_start_of(worktree: Worktree) -> bool:
    """Whether it starts from such work that has not landed. In a pool that does not matter."""
    if worktree.is_pooled or not worktree.start_commit:
        return False
    project = worktree.project
    others = project.worktrees.filter(Q(had_sandbox=True) | Q(pool_host__isnull=False))
    if not (works := [_work_of(other) for other in others.exclude(name=worktree.name)]):
        return False
    return nodes.of(project.host_id).git.builds_on(project.path, worktree.start_commit, works)


def _work_of(worktree: Worktree) -> ConfinedWork:
    tips = [f"refs/heads/{branch}" for branch in (worktree.branch, worktree.first_branch) if branch]
    if worktree.last_commit:
        tips.append(worktree.last_commit)
    earlier = [worktree.start_commit or worktree.base_commit, worktree.landed_commit]
    return ConfinedWork(tips, [commit for commit in earlier if commit], worktree.base)
