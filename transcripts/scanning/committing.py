"""Commits rows together with their cursors, in transactions too short for a request to notice."""

import contextlib
import logging
import os
import time
from collections.abc import Sequence

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction

from core import bulk
from transcripts.models import ScanCursor
from transcripts.scanning import readers
from transcripts.scanning.catalogue import Catalogue, FileState
from transcripts.scanning.extracting import Advance, Cursor, Event, ReadFailure, Restart, explain
from transcripts.scanning.lookout import Lookout
from transcripts.scanning.readers import Found

logger = logging.getLogger(__name__)

# How long a commit should take, and how many times larger than the last a batch may be.
SHORT = (0.05, 2)
# Where no request waits, large commits write and merge far less. Another command waits 20 s.
LONG = (6.0, 25)
# A writer that waits for SQLite looks again every 25 ms at first, and later after half the time that it has
# waited. A shorter gap between commits could starve it.
GAP_S = 0.03
FIRST_BATCH = 100
CACHE_KB = 16_000  # a batch that outgrows SQLite's cache writes its pages more than once
CHECKPOINT_S = 0.5  # before SQLite would ask it of whichever request commits next
DATABASE_IS_AWAY = (OperationalError, InterfaceError)  # no fault of any one file


def save_cursors(advances: Sequence[Advance]) -> None:
    latest = {(advance.file_id, advance.reader): advance.cursor for advance in advances}
    rows = [(*owner, *cursor) for owner, cursor in latest.items()]
    bulk.upsert(ScanCursor, ["file_id", "reader", *Cursor._fields], rows, key=["file_id", "reader"])


def is_served() -> bool:
    return os.path.exists(f"{settings.HOME}/server.json")  # asked for each chunk, and a Path is slow to make


class Committer:
    """Commits each extractor's rows in batches, sized by how long its last one took."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.lookout: Lookout | None = None  # during a long round beside a server
        self._pending: dict[str, list[Advance]] = {}
        self._pending_rows: dict[str, int] = {}
        self._batch_rows: dict[tuple[str, bool], int] = {}  # by extractor, and by `_must_be_short`
        self._broken: set[tuple[int, str]] = set()
        self._next_commit = self._next_checkpoint = 0.0
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                cursor.execute(f"PRAGMA cache_size = -{CACHE_KB}")

    def take(self, event: Event) -> None:
        if self.lookout:
            self.lookout.check()
        if (event.file_id, event.reader) in self._broken:
            return
        entry = self._catalogue.by_id[event.file_id]
        match event:
            case Advance(reader=name):
                weight = readers.extractors[name].weight(event.rows) + 1
                if self._pending_rows.get(name, 0) + weight > self._limit(name):
                    self._flush(name)
                if (event.file_id, name) not in self._broken:
                    self._pending.setdefault(name, []).append(event)
                    self._pending_rows[name] = self._pending_rows.get(name, 0) + weight
            case Restart(reader=name):
                if any(advance.file_id == event.file_id for advance in self._pending.get(name, ())):
                    self._flush(
                        name
                    )  # it was rewritten between two parts, and the reset must follow the first
                self._restart(entry, name)
            case ReadFailure(reader=name):
                self._flush(name)
                entry.fail(name, event.message)

    def finish(self) -> None:
        for name in sorted(self._pending, key=lambda name: readers.extractors[name].priority):
            self._flush(name)
        self._broken.clear()

    def _must_be_short(self) -> bool:
        return self.lookout is None and is_served()

    def _limit(self, name: str) -> int:
        rows = self._batch_rows.get((name, self._must_be_short()), FIRST_BATCH)
        return min(rows, readers.extractors[name].most_rows)

    def _restart(self, entry: FileState, name: str) -> None:
        try:
            readers.extractors[name].reset(entry.source)
        except DATABASE_IS_AWAY:
            raise
        except Exception as error:
            self._give_up(entry, name, error)
            return
        ScanCursor.objects.filter(file_id=entry.source.id, reader=name).delete()
        entry.cursors.pop(name, None)

    def _flush(self, name: str) -> None:
        advances, rows = self._pending.pop(name, []), self._pending_rows.pop(name, 0)
        if not advances:
            return
        try:
            took = self._commit(name, advances)
        except DATABASE_IS_AWAY:
            raise
        except Exception:
            self._commit_singly(name, advances)
            return
        target_s, growth = SHORT if self._must_be_short() else LONG
        affordable = int(rows * target_s / max(took, 1e-4))
        limit = self._limit(name)
        if took > target_s or affordable > limit:
            self._batch_rows[name, self._must_be_short()] = max(1, min(affordable, limit * growth))

    def _commit_singly(self, name: str, advances: list[Advance]) -> None:
        """Finds the file at fault, so that it holds up no other."""
        for advance in advances:
            if (advance.file_id, name) in self._broken:
                continue
            try:
                self._commit(name, [advance])
            except DATABASE_IS_AWAY:
                raise
            except Exception as error:
                self._give_up(self._catalogue.by_id[advance.file_id], name, error)

    def _commit(self, name: str, advances: list[Advance]) -> float:
        entries = self._catalogue.by_id
        batch = [Found(entries[advance.file_id].source, advance.rows) for advance in advances if advance.rows]
        if connection.vendor == "sqlite" and self._must_be_short():
            self._let_others_write()
        with transaction.atomic(), self.lookout.interrupting() if self.lookout else contextlib.nullcontext():
            started = time.monotonic()
            if batch:
                readers.extractors[name].store(batch)
            save_cursors(advances)
        took = time.monotonic() - started
        self._next_commit = time.monotonic() + max(GAP_S, took / 2)
        for advance in advances:
            entry = entries[advance.file_id]
            entry.cursors[name] = advance.cursor
            if entry.error and advance.cursor.stamp:
                entry.succeed(name)
        return took

    def _let_others_write(self) -> None:
        is_busy = time.monotonic() < self._next_commit + CHECKPOINT_S
        if is_busy and time.monotonic() > self._next_checkpoint:
            with connection.cursor() as cursor:
                cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")
            self._next_checkpoint = time.monotonic() + CHECKPOINT_S
        time.sleep(max(self._next_commit - time.monotonic(), 0))

    def _give_up(self, entry: FileState, name: str, error: Exception) -> None:
        logger.error("The %s extractor failed on %s", name, entry.source.path, exc_info=error)
        self._broken.add((entry.source.id, name))
        entry.fail(name, explain(name, error))
