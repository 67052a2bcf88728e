"""Adding, changing and removing projects."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from common.errors import Refusal
from core import audit, changes, deletion, nodes
from core.models import Account, Project
from node.folders.data import MAX_LISTED, FolderChoice

TOPIC = "projects"

MoveHandler = Callable[[Project, str], None]

# Each runs in the transaction that gives a moved project its new path, and is given the old one.
move_handlers: list[MoveHandler] = []  # set in commander_site.wiring


def rewrite_paths(rows: QuerySet[Any], column: str, old: str, new: str) -> None:
    """Makes each path in `column` that is the folder `old`, or lies inside it, name its place in `new`."""
    for path in set(rows.values_list(column, flat=True)):
        if Path(path).is_relative_to(old):
            rows.filter(**{column: path}).update(**{column: str(new / Path(path).relative_to(old))})


def _follow_move(project: Project, old_path: str) -> None:
    """Tells the other apps that a project's folder has moved. If the old one is still there, it has not."""
    if nodes.local().folders.has_moved(old_path, project.path):
        rewrite_paths(project.conversations.all(), "cwd", old_path, project.path)
        for handler in move_handlers:
            handler(project, old_path)


def checked_path(typed: str, project: Project) -> str:
    if project.pk and Project.objects.filter(pk=project.pk, path=typed).exists():
        return typed  # a project whose folder has gone can still be renamed
    try:
        path = nodes.local().folders.resolve_existing(typed)
    except Refusal as refusal:
        raise ValidationError({"path": str(refusal)}) from None
    if twin := Project.objects.filter(path=path).exclude(pk=project.pk).first():
        raise ValidationError({"path": f"{path} is already the project {twin}."})
    return path


@transaction.atomic
def save(*, actor: audit.Actor, project: Project) -> Project:
    action = "project.change" if project.pk else "project.create"
    project.path = checked_path(project.path, project)
    project.name = project.name or Path(project.path).name[:200] or project.path
    project.full_clean()
    old_path = Project.objects.filter(pk=project.pk).values_list("path", flat=True).first()
    project.save()
    if old_path and old_path != project.path:
        _follow_move(project, old_path)
    audit.record(actor, action, project, path=project.path)
    changes.announce(TOPIC)
    return project


@transaction.atomic
def delete(*, actor: audit.Actor, project: Project) -> None:
    """Deletes a project and its sessions. The folder and the conversations stay."""
    deletion.check(project)
    audit.record(actor, "project.delete", project, path=project.path)
    project.delete()
    changes.announce(TOPIC)


def suggestions() -> list[FolderChoice]:
    """Folders that the accounts' CLIs know, and that are not projects yet."""
    known = nodes.local().accounts.known_projects([account.config for account in Account.objects.all()])
    taken = set(Project.objects.values_list("path", flat=True))
    return [FolderChoice(Path(path).name or path, path) for path in known if path not in taken][:MAX_LISTED]
