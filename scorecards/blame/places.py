"""Finds the project or the worktree that has a file."""

from pathlib import PurePosixPath

from common.errors import Conflict, NotFound
from core.models import Project
from scorecards.blame.tracing import Place
from worktrees.models import Worktree


def of_file(
    path: str, *, repository: str = "", is_local: bool = False, project: Project | None = None
) -> Place:
    """`repository` is the main checkout of the file's. `is_local` prefers the server's own machine."""
    file = PurePosixPath(path)
    if project and not file.is_absolute():
        return Place(project)
    present = Worktree.objects.filter(name__in=file.parts, removed_at=None).select_related("project")
    if worktree := next((one for one in present if file.is_relative_to(one.path)), None):
        return Place(worktree.project, worktree)
    projects = [project] if project else sorted(Project.objects.all(), key=lambda one: -len(one.path))
    found = [one for one in projects if file.is_relative_to(one.path)]
    if repository:  # a project may be a subfolder, and the file may be in a worktree of the user's own
        found += [one for one in projects if PurePosixPath(one.path).is_relative_to(repository)]
    found = [one for one in found if is_local and one.host_id is None] or found
    if not found:
        raise NotFound(
            f"No project has {path}, so there is no record of it. If this is a clone of one, add --project.",
            code="NO_PROJECT",
        )
    if len({one.host_id for one in found}) > 1:
        raise Conflict(f"Projects on several hosts have {path}. Name one with --project.", code="AMBIGUOUS")
    return Place(found[0])
