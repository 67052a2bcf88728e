"""The file rows and their cursors, kept in memory for as long as nobody else takes the scan lock."""

import os
import time
from collections.abc import Collection
from dataclasses import dataclass, field, fields, replace

from django.db import transaction

from claude_code.transcript import layout
from claude_code.transcript.lines import stamp_of
from claude_code.transcript.records import storable
from core import bulk, changes
from transcripts.models import TRANSCRIPTS_TOPIC, ScanCursor, TranscriptFile
from transcripts.scanning import adoption
from transcripts.scanning.extracting import Cursor
from transcripts.scanning.readers import Reader, Source
from transcripts.scanning.survey import Survey

SOURCE_COLUMNS = [column.name for column in fields(Source)]
FILES_PER_COMMIT = 500
RETRY_S = 30


@dataclass(slots=True)
class FileState:
    """What the scanner knows of one file, and how far each reader has come in it."""

    source: Source
    is_gone: bool = False
    error: str = ""
    stamp: str = ""  # as last surveyed
    cursors: dict[str, Cursor] = field(default_factory=dict)
    resting_until: dict[str, float] = field(default_factory=dict)  # by reader
    failed: set[str] = field(default_factory=set)

    def is_behind(self, reader: Reader) -> bool:
        cursor = self.cursors.get(reader.name)
        return cursor is None or cursor.stamp != self.stamp or cursor.version != reader.version

    def offset(self, reader: Reader) -> int:
        cursor = self.cursors.get(reader.name)
        is_usable = cursor and cursor.version == reader.version and cursor.offset <= self.source.size
        return cursor.offset if cursor and is_usable else 0

    def rest(self, reader: str, seconds: float) -> None:
        self.resting_until[reader] = time.monotonic() + seconds

    def fail(self, reader: str, message: str) -> None:
        self.failed.add(reader)
        self.rest(reader, RETRY_S)
        self._save_error(storable(message)[:300])

    def succeed(self, reader: str) -> None:
        self.failed.discard(reader)
        if not self.failed:
            self._save_error("")

    def _save_error(self, message: str) -> None:
        if message != self.error:
            TranscriptFile.objects.filter(pk=self.source.id).update(error=message)
            changes.announce(TRANSCRIPTS_TOPIC)
            self.error = message


class Catalogue:
    def __init__(self, only: Collection[str] | None = None) -> None:
        """With `only`, it has the cursors of those readers alone."""
        self.by_id = {
            row[0]: FileState(Source(*row), is_gone, error)
            for is_gone, error, *row in TranscriptFile.objects.values_list(
                "is_gone", "error", *SOURCE_COLUMNS
            )
        }
        self.by_path = {entry.source.path: entry for entry in self.by_id.values()}
        cursors = ScanCursor.objects.all() if only is None else ScanCursor.objects.filter(reader__in=only)
        for file_id, reader, *cursor in cursors.values_list("file_id", "reader", *Cursor._fields):
            self.by_id[file_id].cursors[reader] = Cursor(*cursor)
        # Those that may need reading. Asking every file in every round would keep a core busy.
        self.unsettled = dict(self.by_id)

    def present(self) -> list[FileState]:
        return [entry for entry in self.by_id.values() if not entry.is_gone]

    def settle(self, *, read_since: float) -> None:
        """Stops asking about the files on which every reader has caught up, unless one was resting."""
        self.unsettled = {
            file_id: entry
            for file_id, entry in self.unsettled.items()
            if max(entry.resting_until.values(), default=0) > read_since
        }

    def update(self, found: Survey) -> None:
        changed = []
        for path, (account_id, facts) in found.files.items():
            entry, stamp = self.by_path.get(path), stamp_of(facts)
            if entry and not entry.is_gone and entry.source.account_id == account_id:
                is_as_stored = (entry.source.size, entry.source.mtime_ns) == (
                    facts.st_size,
                    facts.st_mtime_ns,
                )
                if is_as_stored and entry.stamp in ("", stamp) and not _has_become_readable(entry):
                    entry.stamp = stamp
                    continue
            changed.append(FileState(self._describe(path, account_id, facts), stamp=stamp))
        for start in range(0, len(changed), FILES_PER_COMMIT):
            self._save(changed[start : start + FILES_PER_COMMIT])
        if found.is_whole:
            self.unsettled = dict(self.by_id)  # a setting may have changed what the readers want
            self._mark_gone([entry for entry in self.present() if entry.source.path not in found.files])

    def _describe(self, path: str, account_id: int, facts: os.stat_result) -> Source:
        return Source(0, path, account_id, *layout.identify(path), facts.st_size, facts.st_mtime_ns)

    def _save(self, seen: list[FileState]) -> None:
        columns = [name for name in SOURCE_COLUMNS if name != "id"]
        rows, strangers = [], []
        for entry, source in zip(seen, adoption.disown_foreign([one.source for one in seen]), strict=True):
            entry.source, known = source, self.by_path.get(source.path)
            rows.append((*(getattr(source, name) for name in columns), False, known.error if known else ""))
            if not known or known.is_gone or _belonging(known.source) != _belonging(source):
                strangers.append(source)
        with transaction.atomic():
            bulk.upsert(TranscriptFile, [*columns, "is_gone", "error"], rows, key=["path"])
            paths = [entry.source.path for entry in seen]
            ids = dict(bulk.select(TranscriptFile, ["path", "id"], where="path", among=paths))
            if strangers:
                adoption.adopt(strangers)
            changes.announce(TRANSCRIPTS_TOPIC)
        for entry in seen:
            source = replace(entry.source, id=ids[entry.source.path])
            kept = self.by_id[source.id] = self.by_path.setdefault(source.path, entry)
            kept.source, kept.stamp, kept.is_gone = source, entry.stamp, False
            self.unsettled[source.id] = kept

    def _mark_gone(self, entries: list[FileState]) -> None:
        for start in range(0, len(entries), FILES_PER_COMMIT):
            ids = [entry.source.id for entry in entries[start : start + FILES_PER_COMMIT]]
            TranscriptFile.objects.filter(pk__in=ids).update(is_gone=True, error="")
            changes.announce(TRANSCRIPTS_TOPIC)
        for entry in entries:
            entry.is_gone, entry.error = True, ""


def _belonging(source: Source) -> tuple[str, str]:
    return source.claude_session_id, source.cwd


def _has_become_readable(entry: FileState) -> bool:
    """Whether a file that failed can now be read. A change of permissions leaves its stamp as it was."""
    return bool(entry.error and not entry.source.cwd and layout.identify(entry.source.path).cwd)
