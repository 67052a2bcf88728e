"""Lets a scan beside a server work in large transactions for as long as nobody would have to wait for one.

Large transactions write far less, but SQLite has one writer. So the scan rolls its transaction back as
soon as someone else wants to write, wants the scan lock, or adds to a recent transcript.
"""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from django.db import connection, transaction

from core import writers
from transcripts.scanning import lock

# How long all must have been quiet. It doubles each time that work is thrown away.
SHORTEST_QUIET_S, LONGEST_QUIET_S = 1.0, 30.0
LOOK_AT_WRITERS_S, LOOK_AT_FILES_S = 0.01, 0.2
SQLITE_STEPS = 400  # between two calls from SQLite; a row takes about 100

Stamp = tuple[int, int, int] | None


class GaveWay(BaseException):
    """The round was cut short. Like Ctrl+C it is no file's fault, so no `except Exception` may take it."""


def stamps_of(paths: Iterable[str]) -> dict[str, Stamp]:
    return {path: _stamp_of(path) for path in paths}


def _stamp_of(path: str) -> Stamp:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_ctime_ns


class Lookout:
    def __init__(self) -> None:
        self._stamps: dict[str, Stamp] = {}
        self._quiet_since = self._writers_due = self._files_due = 0.0
        self._quiet_needed_s = SHORTEST_QUIET_S
        self._is_disturbed = False

    def has_been_quiet(self, places: Iterable[str]) -> bool:
        """Whether a long round may begin. Ask before each round of a large backlog."""
        if not os.path.exists(writers.path()):
            Path(writers.path()).touch()
        self._is_disturbed = False
        stamps = stamps_of([*places, writers.path()])
        if stamps != self._stamps or lock.is_wanted():
            self._stamps, self._quiet_since = stamps, time.monotonic()
        return time.monotonic() - self._quiet_since >= self._quiet_needed_s

    @contextlib.contextmanager
    def interrupting(self) -> Iterator[None]:
        """Interrupts the block's queries once the scan is disturbed. Use it inside a transaction.

        It must not cover BEGIN or COMMIT, which SQLite may report as interrupted once they are done.
        """
        database = connection.connection
        # Only once, since the rollback of a savepoint must not be interrupted too.
        database.set_progress_handler(lambda: not self._is_disturbed and self._look(), SQLITE_STEPS)
        try:
            yield
            transaction.savepoint()  # makes FTS5 write its words now, and not in the commit
        finally:
            database.set_progress_handler(None, 0)
            self.check()  # it takes the place of whatever error the interruption has caused

    def check(self) -> None:
        """Raises GaveWay if the scan has been disturbed."""
        if self._is_disturbed or self._look():
            self._stamps, self._quiet_needed_s = {}, min(2 * self._quiet_needed_s, LONGEST_QUIET_S)
            raise GaveWay

    def _look(self) -> bool:
        now = time.monotonic()
        if now >= self._files_due:
            self._is_disturbed = stamps_of(self._stamps) != self._stamps or lock.is_wanted()
            self._files_due = now + LOOK_AT_FILES_S
        elif now >= self._writers_due:
            self._is_disturbed = _stamp_of(writers.path()) != self._stamps[writers.path()]
            self._writers_due = now + LOOK_AT_WRITERS_S
        return self._is_disturbed
