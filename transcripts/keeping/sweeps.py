"""What runs now and then: emptying the trash, and bringing the archive in line with its settings."""

import logging
import os
import time
from datetime import timedelta
from pathlib import Path

from django.db.models import Max
from django.utils import timezone

from core import audit, changes
from core.options import Option
from transcripts import conversations
from transcripts.keeping import archive, exclusions, trash
from transcripts.models import HISTORY_TOPIC, ArchivedFile, ScanCursor, TranscriptFile, Trashed
from transcripts.scanning.readers import Sweep
from transcripts.search import indexing

logger = logging.getLogger(__name__)

MAX_DAYS = 36_500

TRASH_DAYS = Option(
    "claude_trash_retention_days", 7, "Days until a conversation in the trash is purged.", 1, MAX_DAYS
)
ARCHIVE_DAYS = Option(
    "transcript_archive_retention_days",
    0,
    "A conversation that only the archive still has is dropped this many days after it was last written. "
    "0 keeps it for ever.",
    maximum=MAX_DAYS,
)
INTERVAL_MS = Option(
    "trash_sweep_interval_ms", 3_600_000, "How often the trash and the archive are swept.", minimum=1000
)


def sweep_trash() -> None:
    expired = Trashed.objects.filter(at__lt=timezone.now() - timedelta(days=TRASH_DAYS.get()))
    for conversation_id in list(expired.values_list("pk", flat=True)):
        # A transcript that the CLI has written again was never thrown away.
        if not any(path.exists() for path in conversations.transcript_paths(conversation_id)):
            _drop(conversation_id, "conversation.purge")


def sweep_archive() -> None:
    _withdraw_excluded()
    _catch_late_side_files()
    if days := ARCHIVE_DAYS.get():
        _drop_expired(days)


def _drop(conversation_id: str, action: str) -> None:
    trash.forget(conversation_id)
    audit.record(audit.SYSTEM, action, f"conversation {conversation_id}")
    changes.announce(HISTORY_TOPIC)


def _withdraw_excluded() -> None:
    """A copy that is the only one left stays, since a setting is too easy a way to lose it."""
    excluded = exclusions.conversations()
    files = TranscriptFile.objects.filter(claude_session_id__in=excluded, is_gone=False)
    indexing.drop(files)
    readers = (archive.Archiver.name, indexing.Indexer.name)
    ScanCursor.objects.filter(file__in=files, reader__in=readers).delete()
    copies = ArchivedFile.objects.filter(claude_session_id__in=excluded)
    for path in list(copies.values_list("path", flat=True)):
        if os.path.exists(path):
            archive.remove(copies.filter(path=path))


def _catch_late_side_files() -> None:
    """The scanner watches transcripts alone, and a side file may be written after its transcript."""
    files = TranscriptFile.objects.filter(
        kind=TranscriptFile.Kind.PRIMARY, is_gone=False, path__in=ArchivedFile.objects.values("path")
    ).exclude(claude_session_id__in=exclusions.conversations())
    for path, conversation_id in list(files.values_list("path", "claude_session_id")):
        try:
            archive.keep_side_files(Path(path), conversation_id)
        except OSError as error:
            logger.warning("A side file of %s was not archived: %s", path, error)


def _drop_expired(days: int) -> None:
    cutoff = time.time_ns() - days * 86_400 * 10**9
    old = (
        ArchivedFile.objects.exclude(claude_session_id__in=Trashed.objects.values("pk"))
        .values("claude_session_id")
        .annotate(last_written=Max("mtime_ns"))
        .filter(last_written__lt=cutoff)
    )
    for conversation_id in [row["claude_session_id"] for row in old if row["claude_session_id"]]:
        if not any(path.exists() for path in conversations.transcript_paths(conversation_id)):
            _drop(conversation_id, "conversation.expire")


def _every_s() -> float:
    return INTERVAL_MS.get() / 1000


SWEEPS = (Sweep("trash", sweep_trash, _every_s), Sweep("archive", sweep_archive, _every_s))
