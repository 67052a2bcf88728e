"""Folds sightings into rows. They may come in any order, and more than once."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from artifacts.models import Artifact
from artifacts.store import Copy
from claude_code import artifact_kinds


class Sighting(NamedTuple):
    kind: str
    path: str
    url: str
    title: str
    at: datetime
    agent_id: str
    message_id: str
    copy: Copy | None


def record(conversation_id: str, seen: Sighting) -> None:
    """Call it under the scan lock."""
    artifact = _known(conversation_id, seen) or Artifact(
        conversation_id=conversation_id, kind=seen.kind, created_at=seen.at, updated_at=seen.at
    )
    if artifact.deleted_at:
        if seen.at <= artifact.deleted_at:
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

    is_change = _is_new_version(artifact, seen) if seen.copy else bool(seen.path and seen.message_id)
    if not artifact.pk or (is_change and is_newest):
        artifact.updated_at, artifact.agent_id = seen.at, seen.agent_id
        artifact.message_id = seen.message_id or artifact.message_id
    if seen.copy and is_change:
        add_version(artifact, seen.copy, seen)
    else:
        artifact.save()


def _known(conversation_id: str, seen: Sighting) -> Artifact | None:
    """A file that was written and then published is one artifact."""
    own = Artifact.objects.filter(conversation_id=conversation_id)
    if not seen.url:
        return own.filter(local_path=seen.path).first()
    keyed = own.alias(key=Coalesce("published_url", "local_path"))
    matches = list(keyed.filter(Q(key=seen.url) | Q(key=seen.path)))
    return min(matches, key=lambda artifact: artifact.published_url is None, default=None)


def _is_new_version(artifact: Artifact, seen: Sighting) -> bool:
    if not artifact.version_count or not seen.copy:
        return True
    before = artifact.versions.filter(made_at__lte=seen.at).last() or artifact.versions.earliest("made_at")
    is_same_turn = (before.made_at, before.message_id) == (seen.at, seen.message_id)
    return not is_same_turn and before.sha256 != seen.copy.sha256


def add_version(artifact: Artifact, copy: Copy, turn: Sighting | None = None) -> None:
    """With no `turn`, it belongs to the one that last changed the artifact."""
    made_at = turn.at if turn else artifact.updated_at
    if not artifact.version_count or not artifact.versions.filter(made_at__gt=made_at).exists():
        artifact.sha256, artifact.size, artifact.excerpt = copy
        artifact.stored_at = timezone.now()
    artifact.version_count += 1
    artifact.save()
    artifact.versions.create(
        sha256=copy.sha256,
        size=copy.size,
        made_at=made_at,
        agent_id=(turn or artifact).agent_id,
        message_id=(turn or artifact).message_id,
    )
