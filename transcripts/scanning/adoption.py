"""Gives a `core.Conversation` row to each conversation that Commander did not launch."""

import os
from collections.abc import Iterable
from pathlib import PurePath

from django.db import transaction

from claude_code.transcript.layout import PRIMARY
from core import changes
from core.models import Conversation, Project
from transcripts.models import TRANSCRIPTS_TOPIC
from transcripts.scanning.readers import Source

BATCH = 500


def project_folders() -> dict[str, int]:
    return dict(Project.objects.values_list("path", "pk"))


def project_of(cwd: str, folders: dict[str, int]) -> int | None:
    """The innermost project around a folder. The transcript's own folder has too lossy a name to tell."""
    if not folders or not os.path.isabs(cwd):
        return None
    path = PurePath(cwd)
    return next((folders[str(place)] for place in (path, *path.parents) if str(place) in folders), None)


def adopt(sources: Iterable[Source]) -> None:
    """Makes or updates the rows of these files' conversations. A row that a launch made is left as it is."""
    ranked = sorted(sources, key=lambda source: (bool(source.cwd), source.kind == PRIMARY, source.mtime_ns))
    best = {source.claude_session_id: source for source in ranked if source.claude_session_id}
    folders = project_folders()
    for name, known in Conversation.objects.only("session_id", "cwd").in_bulk(best).items():
        source = best.pop(name)
        has_better_cwd = source.cwd not in ("", known.cwd) and (source.kind == PRIMARY or not known.cwd)
        if known.session_id is None and has_better_cwd:
            Conversation.objects.filter(pk=name, session_id=None).update(
                cwd=source.cwd, project_id=project_of(source.cwd, folders), has_messages=True
            )
    rows = [
        Conversation(
            pk=name,
            project_id=project_of(source.cwd, folders),
            account_id=source.account_id,
            cwd=source.cwd,
            has_messages=bool(source.cwd),
        )
        for name, source in best.items()
    ]
    Conversation.objects.bulk_create(rows, ignore_conflicts=True)


def match_projects(folders: dict[str, int]) -> None:
    """Gives adopted conversations their projects again, after projects were added, moved or deleted."""
    adopted = Conversation.objects.filter(session_id=None)
    moves: dict[int, list[str]] = {}
    for name, cwd, project_id in adopted.values_list("pk", "cwd", "project_id"):
        if (match := project_of(cwd, folders)) and match != project_id:
            moves.setdefault(match, []).append(name)
    for project_id, names in moves.items():
        for start in range(0, len(names), BATCH):
            with transaction.atomic():
                if not Project.objects.select_for_update().filter(pk=project_id).exists():
                    break  # deleted since `folders` was read
                adopted.filter(pk__in=names[start : start + BATCH]).update(project_id=project_id)
                changes.announce(TRANSCRIPTS_TOPIC)
