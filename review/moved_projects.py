"""Keeps sessions and worktrees working after a project's folder has been renamed or moved."""

from django.db import transaction

from core import projects
from core.models import Project
from sessions_app.models import Baseline, Launch


def follow(project: Project, old_path: str) -> None:
    for column in ("cwd", "current_cwd"):
        projects.rewrite_paths(
            Launch.objects.filter(session__project=project), column, old_path, project.path
        )
    projects.rewrite_paths(
        Baseline.objects.filter(session__project=project), "folder", old_path, project.path
    )
    transaction.on_commit(lambda: _relink_worktrees(project))


def _relink_worktrees(project: Project) -> None:
    for worktree in project.worktrees.filter(pool_host=None):
        worktree.node.git.relink_worktree(worktree.place)
