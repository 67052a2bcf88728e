"""Folds sightings into rows. They may come in any order, and more than once."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from artifacts import store
from artifacts.models import ARTIFACTS_TOPIC, Artifact, Version
from artifacts.store import Copy
from claude_code.transcript import artifact_kinds
from core import changes


class ArtifactSighting(NamedTuple):
    """One mention of an artifact in a transcript, with a copy of its file if there is one."""

    conversation_id: str
    kind: str
    path: str
    url: str
    title: str
    at: datetime
    agent_id: str
    message_id: str
    copy: Copy | None
    read_at: datetime | None = None  # as in Version
    clock_ahead_s: float = 0.0  # of the host that wrote `at`


@dataclass
class _ArtifactHistory:
    """An artifact and its versions, while sightings are folded into them."""

    artifact: Artifact
    versions: list[Version] = field(default_factory=list)  # oldest first
    superseded: list[Version] = field(default_factory=list)


@transaction.atomic(savepoint=False)
def record(sightings: Sequence[ArtifactSighting]) -> None:
    """Stores sightings, in a few queries for them all. Call it under the scan lock."""
    by_conversation = _load(sightings)
    for seen in sightings:
        own = by_conversation[seen.conversation_id]
        if not (row := _match(own, seen)):
            artifact = Artifact(conversation_id=seen.conversation_id, kind=seen.kind)
            artifact.created_at = artifact.updated_at = seen.at
            artifact.agent_id, artifact.message_id = seen.agent_id, seen.message_id
            own.append(row := _ArtifactHistory(artifact))
        _fold(row, seen)
    _save([row for own in by_conversation.values() for row in own])


@transaction.atomic
def add_copy(artifact: Artifact, copy: Copy, read_at: datetime | None) -> None:
    """Adds a late copy of an artifact's file. It counts for the turn that last changed the artifact."""
    row = _ArtifactHistory(artifact, list(artifact.versions.all()))
    _add_version(row, copy, artifact.updated_at, artifact, read_at)
    _save([row])


def _load(sightings: Sequence[ArtifactSighting]) -> dict[str, list[_ArtifactHistory]]:
    named = Artifact.objects.filter(
        Q(local_path__in={seen.path for seen in sightings})
        | Q(published_url__in={seen.url for seen in sightings}),
        conversation__in={seen.conversation_id for seen in sightings},
    )
    rows = defaultdict(list)
    for artifact in named.prefetch_related("versions"):
        rows[artifact.conversation_id].append(_ArtifactHistory(artifact, list(artifact.versions.all())))
    return rows


def _save(rows: list[_ArtifactHistory]) -> None:
    for row in rows:
        if row.artifact.pk:
            row.artifact.save()
    Artifact.objects.bulk_create(row.artifact for row in rows if not row.artifact.pk)
    _delete([version for row in rows for version in row.superseded])
    Version.objects.bulk_create(version for row in rows for version in row.versions if not version.pk)
    changes.announce(ARTIFACTS_TOPIC)


def remove_unused_copies(digests: Iterable[str]) -> None:
    for sha256 in digests:
        if not Version.objects.filter(sha256=sha256).exists():
            store.remove(sha256)


def _delete(versions: list[Version]) -> None:
    if versions:
        Version.objects.filter(pk__in=[version.pk for version in versions if version.pk]).delete()
        transaction.on_commit(lambda: remove_unused_copies({version.sha256 for version in versions}))


def _match(rows: list[_ArtifactHistory], seen: ArtifactSighting) -> _ArtifactHistory | None:
    """The row that a sighting belongs to. A file that was written and then published is one artifact."""
    candidates = [row for row in rows if row.artifact.published_url == seen.url] or [
        row
        for row in rows
        if row.artifact.local_path == seen.path and not (seen.url and row.artifact.published_url)
    ]
    return max(candidates, key=lambda row: row.artifact.updated_at, default=None)


def _fold(row: _ArtifactHistory, seen: ArtifactSighting) -> None:
    artifact = row.artifact
    if artifact.deleted_at and seen.at.timestamp() - seen.clock_ahead_s <= artifact.deleted_at.timestamp():
        return
    artifact.deleted_at = None
    is_newest = seen.at >= artifact.updated_at
    artifact.kind = min(artifact.kind, seen.kind, key=artifact_kinds.NAMES.index)
    artifact.published_url = seen.url or artifact.published_url
    if seen.path and (is_newest or not artifact.local_path):
        artifact.local_path = seen.path
    if seen.title and (is_newest or not artifact.title):
        artifact.title = seen.title
    artifact.created_at = min(artifact.created_at, seen.at)

    if seen.copy:
        if not seen.read_at:
            _drop_late_copies(row, seen, seen.copy)
        if _is_known(row.versions, seen, seen.copy):
            return
        _add_version(row, seen.copy, seen.at, seen, seen.read_at)
    if is_newest and seen.path and seen.message_id:
        artifact.updated_at, artifact.agent_id, artifact.message_id = seen.at, seen.agent_id, seen.message_id


def _place(versions: list[Version], moment: datetime) -> int:
    return bisect.bisect(versions, moment, key=lambda version: version.made_at)


def _drop_late_copies(row: _ArtifactHistory, seen: ArtifactSighting, copy: Copy) -> None:
    """Drops a late copy that stood in for this turn, or that showed this turn's text under an earlier one."""
    for version in [version for version in row.versions if version.read_at]:
        is_same_turn = (version.made_at, version.message_id) == (seen.at, seen.message_id)
        if is_same_turn or (version.made_at <= seen.at and version.sha256 == copy.sha256):
            row.versions.remove(version)
            row.superseded.append(version)
            row.artifact.version_count = len(row.versions)
            if is_same_turn and all(other.made_at <= seen.at for other in row.versions):
                row.artifact.sha256, row.artifact.size, row.artifact.excerpt = copy


def _is_known(versions: list[Version], seen: ArtifactSighting, copy: Copy) -> bool:
    """Whether a copy adds nothing: its turn was read before, changed nothing, or has only a later text."""
    if not versions:
        return False
    if seen.read_at and versions[-1].made_at > seen.at:
        return True
    if any((version.made_at, version.message_id) == (seen.at, seen.message_id) for version in versions):
        return True
    return versions[max(_place(versions, seen.at) - 1, 0)].sha256 == copy.sha256


def _add_version(
    row: _ArtifactHistory,
    copy: Copy,
    made_at: datetime,
    turn: ArtifactSighting | Artifact,
    read_at: datetime | None,
) -> None:
    artifact = row.artifact
    version = Version(artifact=artifact, sha256=copy.sha256, size=copy.size, made_at=made_at, read_at=read_at)
    version.agent_id, version.message_id = turn.agent_id, turn.message_id
    row.versions.insert(_place(row.versions, made_at), version)
    artifact.version_count = len(row.versions)
    if row.versions[-1] is version:
        artifact.sha256, artifact.size, artifact.excerpt = copy
        artifact.stored_at = timezone.now()
