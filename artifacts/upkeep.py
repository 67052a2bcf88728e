"""Sync, prune and delete. Each is a job of the indexer, which alone changes rows and the store."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from artifacts import options, roots, services, store
from artifacts.capture import ArtifactExtractor, read_time
from artifacts.models import ARTIFACTS_TOPIC, Artifact, Version
from common.errors import Refusal, Unavailable
from common.files import writing
from core import audit, changes
from core.models import Conversation, Host, Project
from node.files.data import Roots
from node.wire.data import HostUnreachable
from transcripts.mirror import copying, limits, originals
from transcripts.mirror.limits import MirrorFull
from transcripts.models import ScanCursor
from transcripts.scanning import jobs, lock, scanner
from transcripts.storage import exclusions

CHECK_ROOTS_EVERY_S = 3.0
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
        has_more_to_read = copy_missing(roots.current())
        for host_id in roots.online_hosts():
            with contextlib.suppress(Refusal):
                has_more_to_read |= _copy_missing_on(host_id)
    if has_more_to_read:
        scanner.scan(only=ArtifactExtractor.name)
    if full:  # it has copied the files of deleted artifacts again
        with lock.exclusive(), writing():
            _remove_unnamed_copies()


def copy_missing(allowed: Roots, host_id: int | None = None, *, again: bool = False) -> bool:
    """Copies a machine's files that have no copy, or all `again`. Returns whether there is more to scan.

    An artifact's first copy makes that scan read its transcript again, for what each turn wrote.
    """
    first_copied = set()
    with_files = present().exclude(local_path=None).exclude(conversation__in=exclusions.conversations())
    for artifact in _in_batches(with_files.filter(conversation__host_id=host_id)):
        path = artifact.local_path or ""
        if not allowed.holds(path) or (_is_stored(artifact) and not again):
            continue
        try:
            live = roots.read(allowed, path, host_id)
            if host_id is not None:
                copying.of(host_id).allowance.take_artifact(len(live.content))
            copy = store.put(live.content, name=path)
        except (HostUnreachable, MirrorFull):
            raise
        except Refusal:
            continue
        if copy.sha256 != artifact.sha256:
            if not artifact.version_count:
                first_copied.add(artifact.conversation_id)
            services.add_copy(artifact, copy, read_time(live, turn_at=artifact.updated_at))
    for conversation in first_copied:
        with lock.exclusive():  # which makes the scanner load its cursors again
            ScanCursor.objects.filter(
                reader=ArtifactExtractor.name, file__claude_session_id=conversation
            ).delete()
    return bool(first_copied)


def copy_latest(host_id: int) -> None:
    """Copies a host's artifacts as they are now, before its files go. It is for a job."""
    with lock.exclusive(), writing():
        copy_missing(roots.current(host_id), host_id, again=True)


class RootsSweep:
    """A sweep that copies what a new project or a higher limit has brought within reach."""

    def __init__(self) -> None:
        self._known: Roots | None = None
        self._known_choices: dict[int, object] = {}  # by host

    def __call__(self) -> None:
        if (now := roots.current()) != self._known:
            self._known = now
            copy_missing(now)
        for host_id in roots.online_hosts():  # asked only after a change here, since every scan waits
            projects = set(Project.objects.filter(host=host_id).values_list("path", flat=True))
            choice = (projects, options.ROOTS.get(), options.MAX_BYTES.get())
            if choice != self._known_choices.get(host_id):
                self._known_choices[host_id] = choice
                with contextlib.suppress(Refusal):
                    _copy_missing_on(host_id)


def _copy_missing_on(host_id: int) -> bool:
    """Asks nothing of a host whose artifacts all have copies."""
    own = present().filter(conversation__host_id=host_id).exclude(local_path=None)
    return not all(map(_is_stored, _in_batches(own))) and copy_missing(roots.current(host_id), host_id)


def prune(*, actor: audit.Actor) -> int:
    """Hides each artifact that has no address, no file and no copy. Returns how many."""
    pruned = _prune()
    audit.record(actor, "artifact.prune", pruned=pruned)
    return pruned


@jobs.in_indexer(WHOLE_STORE_LIMIT_S)
def _prune() -> int:
    with lock.exclusive(), writing():
        lost = [
            artifact.pk
            for artifact in _in_batches(present().filter(published_url=None).select_related("conversation"))
            if not any(store.path_of(version.sha256).exists() for version in _copies(artifact))
            and _is_gone(artifact)
        ]
        size = options.BATCH_RECORDS.get()
        for start in range(0, len(lost), size):
            _hide(lost[start : start + size])
        _remove_unnamed_copies()
    return len(lost)


def _is_gone(artifact: Artifact) -> bool:
    """Whether its file is known not to be there. That of a host which cannot be asked may well be."""
    host_id = artifact.conversation.host_id
    if host_id is not None and not Host.objects.filter(pk=host_id).exclude(phase=Host.Phase.GONE).exists():
        return True
    with contextlib.suppress(Unavailable), limits.answering(host_id) as node:
        return node.files.is_gone(artifact.local_path or "")
    return False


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


def _is_stored(artifact: Artifact) -> bool:
    return bool(artifact.sha256 and store.path_of(artifact.sha256).exists())


def _copies(artifact: Artifact) -> QuerySet[Version]:
    return artifact.versions.all() if artifact.version_count else Version.objects.none()


def _in_batches(artifacts: QuerySet[Artifact]) -> Iterator[Artifact]:
    last, size = 0, options.BATCH_RECORDS.get()
    while batch := list(artifacts.filter(pk__gt=last).order_by("pk")[:size]):
        yield from batch
        last = batch[-1].pk
