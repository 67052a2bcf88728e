"""Adding, changing and removing projects."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from common.errors import Refusal
from core import audit, changes, deletion, nodes, placement, transactions
from core.models import Account, Project
from node.folders.data import MAX_LISTED, FolderChoice, FolderState
from node.wire.data import HostUnreachable

TOPIC = "projects"

MoveHandler = Callable[[Project, str], None]

# Each runs in the transaction that gives a moved project its new path, and is given the old one.
move_handlers: list[MoveHandler] = []  # set in commander_site.wiring


def rewrite_paths(rows: QuerySet[Any], column: str, old: str, new: str) -> None:
    """Makes each path in `column` that is the folder `old`, or lies inside it, name its place in `new`."""
    for path in set(rows.values_list(column, flat=True)):
        if Path(path).is_relative_to(old):
            rows.filter(**{column: path}).update(**{column: str(new / Path(path).relative_to(old))})


def checked_path(typed: str, project: Project) -> str:
    if project.pk and Project.objects.filter(pk=project.pk, path=typed).exists():
        return typed  # a project whose folder has gone can still be renamed
    try:
        path = nodes.of(project.host_id).folders.resolve_existing(typed, str(project.host or "the server"))
    except HostUnreachable:
        raise
    except Refusal as refusal:
        raise ValidationError({"path": str(refusal)}) from None
    if twin := Project.objects.filter(host=project.host_id, path=path).exclude(pk=project.pk).first():
        raise ValidationError({"path": f"{path} is already the project {twin}."})
    return path


def save(*, actor: audit.Actor, project: Project) -> Project:
    action = "project.change" if project.pk else "project.create"
    placement.check(project)
    project.path = checked_path(project.path, project)
    project.name = project.name or Path(project.path).name[:200] or project.path
    old_path = Project.objects.filter(pk=project.pk).values_list("path", flat=True).first() or project.path
    # If the old folder is still there, the project has not moved: it only names another.
    has_moved = old_path != project.path and nodes.of(project.host_id).folders.has_moved(
        old_path, project.path
    )
    with transaction.atomic():  # only now, since a host may be slow to answer
        project.full_clean()
        project.save()
        if has_moved:
            rewrite_paths(project.conversations.all(), "cwd", old_path, project.path)
            for handler in move_handlers:
                handler(project, old_path)
        audit.record(actor, action, project, path=project.path)
        changes.announce(TOPIC)
    return project


@transactions.atomic
def delete(*, actor: audit.Actor, project: Project) -> None:
    """Deletes a project and its sessions. The folder and the conversations stay."""
    deletion.check(project)
    audit.record(actor, "project.delete", project, path=project.path)
    project.conversations.update(former_project_path=project.path)  # an excluded folder stays excluded
    project.delete()
    changes.announce(TOPIC)


def folder_states(rows: Iterable[Project]) -> dict[int, FolderState]:
    """By the project's id, with one question a machine. A folder that cannot be looked at is not gone."""
    projects = list(rows)

    def ask(host_id: int | None) -> dict[str, FolderState]:
        return nodes.of(host_id).folders.states([row.path for row in projects if row.host_id == host_id])

    answers, unknown = nodes.ask_each((row.host_id for row in projects), ask), FolderState(True, True)
    return {row.pk: answers.get(row.host_id, {}).get(row.path, unknown) for row in projects}


def suggestions(host_id: int | None = None) -> list[FolderChoice]:
    """Folders that the CLIs of one machine's accounts know, and that are not projects yet."""
    configs = [account.config for account in Account.objects.filter(host=host_id)]
    known = nodes.of(host_id).accounts.known_projects(configs)
    taken = set(Project.objects.filter(host=host_id).values_list("path", flat=True))
    return [FolderChoice(Path(path).name or path, path) for path in known if path not in taken][:MAX_LISTED]
