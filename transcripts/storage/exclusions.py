"""Folders whose conversations are neither archived nor searched."""

import os
from collections.abc import Callable
from pathlib import Path

from django.db.models import Q, QuerySet

from claude_code.transcript import side_files
from core import audit, options
from core.models import Conversation, Project
from transcripts.options import EXCLUDED, expanded
from transcripts.scanning.readers import Source


def folders() -> set[str]:
    """The excluded folders with no last slash: as typed, and resolved as the CLI records them."""
    forms = (os.path.normpath, os.path.realpath)
    return {str(form(expanded(folder))).rstrip("/") for folder in EXCLUDED.get() for form in forms}


def follow_move(project: Project, old_path: str) -> None:
    """Excludes the new place of each excluded folder that has moved with a project."""
    listed = folders()
    inside = [
        Path(folder).relative_to(old_path) for folder in listed if Path(folder).is_relative_to(old_path)
    ]
    if moved := sorted({str(project.path / folder) for folder in inside} - listed):
        options.change(actor=audit.SYSTEM, key=EXCLUDED.key, value=[*EXCLUDED.get(), *moved])


def conversations() -> QuerySet[Conversation]:
    """Those held in an excluded folder, and all of an excluded project's, whose worktrees are elsewhere."""
    excluded = folders()

    def inside(column: str) -> Q:
        each = (Q(**{column: folder}) | Q(**{f"{column}__startswith": f"{folder}/"}) for folder in excluded)
        return Q(Q(pk__in=[]), *each, _connector=Q.OR)

    of_project = Q(project__in=Project.objects.filter(inside("path")))
    return Conversation.objects.filter(inside("cwd") | of_project | inside("former_project_path"))


def allowed() -> Callable[[Source], bool]:
    excluded = folders()
    excluded_ids = set(conversations().values_list("pk", flat=True))

    def is_allowed(source: Source) -> bool:
        if source.claude_session_id in excluded_ids:
            return False
        if not source.cwd:  # no record has named it yet
            return not any(side_files.may_be_of(Path(source.path), folder) for folder in excluded)
        return not any(f"{source.cwd}/".startswith(f"{folder}/") for folder in excluded)

    return is_allowed
