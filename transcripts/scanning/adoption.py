"""Gives a `core.Conversation` row to each conversation that Commander did not launch."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath

from django.db import transaction

from claude_code.transcript.layout import PRIMARY, UNKNOWN
from core import changes
from core.models import Conversation, Project
from transcripts.models import TRANSCRIPTS_TOPIC
from transcripts.scanning.readers import Source

BATCH = 500


def project_folders() -> dict[str, int]:
    """The projects' ids by their addresses."""
    projects = Project.objects.values_list("host", "path", "pk")
    return {_address(host_id, path): project_id for host_id, path, project_id in projects}


def project_of(cwd: str, folders: dict[str, int], host_id: int | None) -> int | None:
    """A host's innermost project around a folder. A transcript's own folder has too lossy a name to tell."""
    if not folders or not os.path.isabs(cwd):
        return None
    around = (_address(host_id, str(place)) for place in (PurePath(cwd), *PurePath(cwd).parents))
    return next((folders[address] for address in around if address in folders), None)


def _address(host_id: int | None, path: str) -> str:
    return path if host_id is None else f"{host_id}:{path}"


def disown_foreign(sources: Sequence[Source]) -> list[Source]:
    """Makes a host's file nobody's if it names a conversation that another machine named first."""
    named = {source.claude_session_id for source in sources if source.host_id is not None}
    owners = dict(Conversation.objects.filter(pk__in=named).values_list("pk", "host_id")) if named else {}
    checked = []
    for source in sources:
        owner = owners.setdefault(source.claude_session_id, source.host_id)
        is_foreign = source.claude_session_id and source.host_id not in (None, owner)
        checked.append(
            replace(source, kind=UNKNOWN, claude_session_id="", agent_id="") if is_foreign else source
        )
    return checked


def adopt(sources: Iterable[Source]) -> None:
    """Makes or updates the rows of these files' conversations. A row that a launch made is left as it is."""
    ranked = sorted(sources, key=lambda source: (bool(source.cwd), source.kind == PRIMARY, source.mtime_ns))
    best = {source.claude_session_id: source for source in ranked if source.claude_session_id}
    folders = project_folders()
    for name, known in Conversation.objects.only("session_id", "cwd", "host_id").in_bulk(best).items():
        source = best.pop(name)
        has_better_cwd = source.cwd not in ("", known.cwd) and (source.kind == PRIMARY or not known.cwd)
        if known.session_id is None and known.host_id == source.host_id and has_better_cwd:
            Conversation.objects.filter(pk=name, session_id=None).update(
                cwd=source.cwd, project_id=project_of(source.cwd, folders, source.host_id), has_messages=True
            )
    rows = [
        Conversation(
            pk=name,
            project_id=project_of(source.cwd, folders, source.host_id),
            host_id=source.host_id,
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
    for name, cwd, project_id, host_id in adopted.values_list("pk", "cwd", "project_id", "host_id"):
        if (match := project_of(cwd, folders, host_id)) and match != project_id:
            moves.setdefault(match, []).append(name)
    for project_id, names in moves.items():
        for start in range(0, len(names), BATCH):
            with transaction.atomic():
                if not Project.objects.select_for_update().filter(pk=project_id).exists():
                    break  # deleted since `folders` was read
                adopted.filter(pk__in=names[start : start + BATCH]).update(project_id=project_id)
                changes.announce(TRANSCRIPTS_TOPIC)
