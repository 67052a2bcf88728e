"""Sync, prune and delete. Each is a job of the indexer, which alone changes rows and the store."""

import contextlib
from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from artifacts import options, roots, services, store
from artifacts.capture import ArtifactExtractor
from artifacts.copies import CopyRound, batches
from artifacts.models import ARTIFACTS_TOPIC, Artifact, Version
from common.errors import Refusal, Unavailable
from common.files import writing
from core import audit, changes
from core.models import Conversation, Host
from transcripts.mirror import limits, originals
from transcripts.models import ScanCursor
from transcripts.scanning import jobs, lock, scanner

WHOLE_STORE_LIMIT_S = 600


@dataclass(frozen=True)
class Synced:
    """How many artifacts and copies a sync added, and how many artifacts there are."""

    added: int
    stored: int
    total: int


def present() -> QuerySet[Artifact]:
    return Artifact.objects.filter(deleted_at=None)


def sync(*, actor: audit.Actor, full: bool = False, session: int | None = None) -> Synced:
    """Reads what is new, or with `full` every transcript again, and copies the files that have no copy.

    With `session` it only reads what is new in that session's conversations, whatever the backlog.
    """
    rows_before, versions_before = present().count(), Version.objects.count()
    if session is None:
        _sync_all(full=full)
    else:
        _sync_session(session)
    total = present().count()
    synced = Synced(max(total - rows_before, 0), max(Version.objects.count() - versions_before, 0), total)
    audit.record(actor, "artifact.sync", full=full, added=synced.added, stored=synced.stored)
    return synced


@jobs.in_indexer()
def _sync_session(session_id: int) -> None:
    own = Conversation.objects.filter(session_id=session_id).values_list("pk", flat=True)
    for conversation_id in own.exclude(host_id=None):
        with contextlib.suppress(Refusal):
            originals.fetch(conversation_id)
    scanner.scan(only=ArtifactExtractor.name, conversations=set(own))


@jobs.in_indexer(WHOLE_STORE_LIMIT_S)
def _sync_all(*, full: bool) -> None:
    if full:
        with lock.exclusive():
            ScanCursor.objects.filter(reader=ArtifactExtractor.name).delete()
    scanner.scan(only=ArtifactExtractor.name)
    with lock.exclusive(), writing():
        rounds = [CopyRound(host_id) for host_id in (None, *roots.online_hosts())]
        for copy_round in rounds:
            with contextlib.suppress(Refusal):
                copy_round.run()
    if any(copy_round.has_more_to_scan for copy_round in rounds):
        scanner.scan(only=ArtifactExtractor.name)
    if full:  # it has copied the files of deleted artifacts again
        with lock.exclusive(), writing():
            _remove_unnamed_copies()


def prune(*, actor: audit.Actor) -> int:
    """Hides each artifact that has no address, no file and no copy. Returns how many."""
    pruned = _prune()
    audit.record(actor, "artifact.prune", pruned=pruned)
    return pruned


@jobs.in_indexer(WHOLE_STORE_LIMIT_S)
def _prune() -> int:
    with lock.exclusive(), writing():
        unpublished = present().filter(published_url=None).select_related("conversation")
        lost = [pk for batch in batches(unpublished) for pk in _lost_among(batch)]
        size = options.BATCH_RECORDS.get()
        for start in range(0, len(lost), size):
            _hide(lost[start : start + size])
        _remove_unnamed_copies()
    return len(lost)


def _lost_among(artifacts: list[Artifact]) -> list[int]:
    without_copy = defaultdict(list)
    for artifact in artifacts:
        if not any(store.path_of(version.sha256).exists() for version in _copies(artifact)):
            without_copy[artifact.conversation.host_id].append(artifact)
    lost = []
    for host_id, own in without_copy.items():
        gone = _gone(host_id, [artifact.local_path or "" for artifact in own])
        lost += [artifact.pk for artifact in own if (artifact.local_path or "") in gone]
    return lost


def _gone(host_id: int | None, paths: list[str]) -> set[str]:
    """The files that are known not to be there. Those of a host which cannot be asked may well be."""
    if host_id is not None and not Host.objects.filter(pk=host_id).exclude(phase=Host.Phase.GONE).exists():
        return set(paths)
    with contextlib.suppress(Unavailable), limits.answering(host_id) as node:
        return set(node.files.gone(paths))
    return set()


def delete(*, actor: audit.Actor, artifact: Artifact) -> None:
    """Deletes an artifact and its copies. The agent's file stays, and a new write brings it back."""
    _delete(audit.name_of(actor), artifact.pk)


@jobs.in_indexer()
def _delete(actor: str, artifact_id: int) -> None:
    with lock.exclusive(), writing():
        if (artifact := present().filter(pk=artifact_id).first()) is None:
            _remove_unnamed_copies()  # an earlier run may have ended before it removed them
            return
        digests = set(artifact.versions.values_list("sha256", flat=True))
        with transaction.atomic():
            _hide([artifact.pk])
            audit.record(actor, "artifact.delete", artifact, path=artifact.local_path)
        services.remove_unused_copies(digests)


@transaction.atomic
def _hide(ids: list[int]) -> None:
    """Marks artifacts as deleted. Their rows stay, so that reading a transcript again revives none."""
    Version.objects.filter(artifact__in=ids).delete()
    Artifact.objects.filter(pk__in=ids).update(
        deleted_at=timezone.now(), sha256=None, size=None, stored_at=None, excerpt="", version_count=0
    )
    changes.announce(ARTIFACTS_TOPIC)


def _remove_unnamed_copies() -> None:
    store.keep_only(set(Version.objects.values_list("sha256", flat=True)))


def _copies(artifact: Artifact) -> QuerySet[Version]:
    return artifact.versions.all() if artifact.version_count else Version.objects.none()
