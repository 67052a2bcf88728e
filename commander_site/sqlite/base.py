"""Django's SQLite backend, which also announces each write and keeps closed connections for the next thread.

Each request and each hook has a thread, and so a connection, of its own. A new connection parses the whole
schema before its first query, which takes longer than most requests' queries do.
"""

import contextlib
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from typing import Any

from django.db.backends.sqlite3 import base

from core import writers

MOST_SPARES = 6
WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE", "VACUUM")

_lock = threading.Lock()
_spares: list[sqlite3.Connection] | None = None  # None outside the server


@contextlib.contextmanager
def keeping_spares() -> Iterator[None]:
    global _spares
    _spares = []
    try:
        yield
    finally:
        with _lock:
            left, _spares = _spares, None
        for spare in left:
            spare.close()


class AnnouncingCursor(base.SQLiteCursorWrapper):
    def execute(self, query: str, params: Any = None) -> Any:
        self._announce(query)
        return super().execute(query, params)

    def executemany(self, query: str, param_list: Any) -> Any:
        self._announce(query)
        return super().executemany(query, param_list)

    def _announce(self, query: str) -> None:
        if query.startswith(WRITES) and not self.connection.in_transaction:
            writers.announce()


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        self._cursors: weakref.WeakSet[sqlite3.Cursor] = weakref.WeakSet()
        with _lock:
            if _spares:
                return _spares.pop()
        return super().get_new_connection(conn_params)

    def create_cursor(self, name: str | None = None) -> Any:
        cursor = self.connection.cursor(factory=AnnouncingCursor)
        self._cursors.add(cursor)
        return cursor

    def _close(self) -> None:
        if self.connection is None:
            return
        with self.wrap_database_errors:
            if not (_spares is not None and self._make_clean() and _keep(self.connection)):
                self.connection.close()

    def _make_clean(self) -> bool:
        """Returns whether it can be used again. A cursor with unread rows would hold on to its snapshot."""
        if self.errors_occurred or self.in_atomic_block or self.connection.in_transaction:
            return False
        for cursor in list(self._cursors):
            cursor.close()
        return True


def _keep(connection: sqlite3.Connection) -> bool:
    with _lock:
        if _spares is None or len(_spares) >= MOST_SPARES:
            return False
        _spares.append(connection)
        return True
