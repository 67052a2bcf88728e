"""Adding, changing and removing projects."""

import os
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction

from core import audit, changes, deletion, folders
from core.errors import Conflict
from core.folders import Folder
from core.models import Account, Project

TOPIC = "projects"


def checked_path(typed: str, project: Project) -> str:
    if project.pk and Project.objects.filter(pk=project.pk, path=typed).exists():
        return typed  # a project whose folder has gone can still be renamed
    path = folders.absolute(typed, field="path")
    if not os.path.isdir(path):
        problem = "is a file, not a folder" if os.path.exists(path) else "does not exist on the server"
        raise ValidationError({"path": f"{path} {problem}. Create the folder, or correct the path."})
    if twin := Project.objects.filter(path=str(path)).exclude(pk=project.pk).first():
        raise ValidationError({"path": f"{path} is already the project {twin}."})
    return str(path)


@transaction.atomic
def save(*, actor: audit.Actor, project: Project) -> Project:
    action = "project.change" if project.pk else "project.create"
    project.path = checked_path(project.path, project)
    project.name = project.name or Path(project.path).name[:200] or project.path
    project.full_clean()
    project.save()
    audit.record(actor, action, project, path=project.path)
    changes.announce(TOPIC, "sessions")
    return project


@transaction.atomic
def delete(*, actor: audit.Actor, project: Project) -> None:
    """Its session rows go too. The folder and the conversations stay."""
    deletion.check(project)
    audit.record(actor, "project.delete", project, path=project.path)
    project.delete()
    changes.announce(TOPIC, "sessions")


def require_folder(path: str) -> None:
    if not os.path.isdir(path):
        raise Conflict(
            f"The project folder {path} does not exist. Restore it, or change the project's path.",
            code="NO_FOLDER",
        )


def suggestions() -> list[Folder]:
    """Folders that the accounts' CLIs know, and that are not projects yet."""
    known = {path for account in Account.objects.all() for path in account.config.known_projects()}
    existing = {os.path.realpath(path) for path in known if path.isprintable() and os.path.isdir(path)}
    fresh = existing - set(Project.objects.values_list("path", flat=True))
    by_recency = sorted(fresh, key=os.path.getmtime, reverse=True)
    return [Folder(Path(path).name or path, path) for path in by_recency[: folders.MAX_LISTED]]
