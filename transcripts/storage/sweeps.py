"""The sweep that brings the archive in line with its settings."""

import logging
from pathlib import Path

from transcripts.models import ArchivedFile, ScanCursor, TranscriptFile
from transcripts.options import SWEEP_INTERVAL_MS
from transcripts.scanning import lock
from transcripts.scanning.readers import Sweep
from transcripts.search import indexing
from transcripts.storage import archive, exclusions

logger = logging.getLogger(__name__)


def sweep_archive() -> None:
    _withdraw_excluded()
    _catch_late_side_files()


def _withdraw_excluded() -> None:
    """Takes excluded conversations out of search and the archive.

    A copy that holds anything its original lacks stays, since a setting is too easy a way to lose it.
    """
    excluded = exclusions.conversations()
    files = TranscriptFile.objects.filter(claude_session_id__in=excluded, is_gone=False)
    readers = (archive.Archiver.name, indexing.SearchExtractor.name)
    cursors = ScanCursor.objects.filter(file__in=files, reader__in=readers)
    if cursors.exists():
        with lock.exclusive():  # tells the scanner that the cursors in its memory are out of date
            indexing.drop(files)
            cursors.delete()
    for row in archive.copies_of(excluded.values_list("pk", flat=True)):
        archive.remove_if_redundant(row)


def _catch_late_side_files() -> None:
    """Archives side files written after their transcript, since the scanner watches only transcripts."""
    files = TranscriptFile.objects.filter(
        kind=TranscriptFile.Kind.PRIMARY, is_gone=False, path__in=ArchivedFile.objects.values("path")
    ).exclude(claude_session_id__in=exclusions.conversations())
    for path, conversation_id in list(files.values_list("path", "claude_session_id")):
        try:
            archive.keep_side_files(Path(path), conversation_id)
        except OSError as error:
            logger.warning("A side file of %s was not archived: %s", path, error)


def every_s() -> float:
    return SWEEP_INTERVAL_MS.get() / 1000


SWEEP = Sweep("archive", sweep_archive, every_s)
