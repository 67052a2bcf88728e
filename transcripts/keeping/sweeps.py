"""What runs now and then: emptying the trash, and bringing the archive in line with its settings."""

import logging
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.db.models import Max
from django.utils import timezone

from core import changes, scrubbing
from transcripts.keeping import archive, exclusions, purging
from transcripts.models import HISTORY_TOPIC, ArchivedFile, ScanCursor, TranscriptFile, Trashed
from transcripts.options import ARCHIVE_DAYS, SWEEP_INTERVAL_MS, TRASH_DAYS
from transcripts.scanning import lock
from transcripts.scanning.readers import Sweep
from transcripts.search import indexing

logger = logging.getLogger(__name__)

LEFTOVERS_EVERY_S = 10.0


def sweep_trash() -> None:
    expired = Trashed.objects.filter(at__lt=timezone.now() - timedelta(days=TRASH_DAYS.get()))
    for conversation_id, trashed_at in list(expired.values_list("pk", "at")):
        purging.purge_if_unused(conversation_id, action="conversation.purge", ended_at=trashed_at)


def sweep_archive() -> None:
    _withdraw_excluded()
    _catch_late_side_files()
    if days := ARCHIVE_DAYS.get():
        _drop_expired(days)


def sweep_database() -> None:
    if scrubbing.is_due():
        scrubbing.catch_up()
        changes.announce(HISTORY_TOPIC)


def _withdraw_excluded() -> None:
    """Takes excluded conversations out of search and the archive.

    A copy that holds anything its original lacks stays, since a setting is too easy a way to lose it.
    """
    excluded = exclusions.conversations()
    files = TranscriptFile.objects.filter(claude_session_id__in=excluded, is_gone=False)
    readers = (archive.Archiver.name, indexing.Indexer.name)
    cursors = ScanCursor.objects.filter(file__in=files, reader__in=readers)
    if cursors.exists():
        with lock.exclusive():  # tells the scanner that the cursors in its memory are out of date
            indexing.drop(files)
            cursors.delete()
    for row in list(ArchivedFile.objects.filter(claude_session_id__in=excluded)):
        archive.remove_if_redundant(row)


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
    for row in list(old.exclude(claude_session_id="")):
        ended_at = datetime.fromtimestamp(row["last_written"] / 10**9, UTC)
        purging.purge_if_unused(row["claude_session_id"], action="conversation.expire", ended_at=ended_at)


def _every_s() -> float:
    return SWEEP_INTERVAL_MS.get() / 1000


SWEEPS = (
    Sweep("trash", sweep_trash, _every_s),
    Sweep("archive", sweep_archive, _every_s),
    Sweep("purges", purging.finish_pending, lambda: LEFTOVERS_EVERY_S),
    Sweep("scrub", sweep_database, lambda: LEFTOVERS_EVERY_S),
)
