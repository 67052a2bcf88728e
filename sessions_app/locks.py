"""Keeps a session's launch, stop, edit and deletion from overlapping. All of them run in the server."""

import contextlib
from collections.abc import Iterator

from common.errors import NotFound
from common.locks import KeyedLocks
from sessions_app.models import Session

_locks = KeyedLocks()


class Busy(Exception):
    pass


@contextlib.contextmanager
def holding(session_id: int, *, wait: bool = True) -> Iterator[Session]:
    """Gives the row as it is once the lock is held. Without `wait`, raises Busy if it is taken."""
    lock = _locks[session_id]
    if not lock.acquire(blocking=wait):
        raise Busy
    try:
        session = (
            Session.objects.select_related("project", "persona", "account", "launch")
            .filter(pk=session_id)
            .first()
        )
        if session is None:
            raise NotFound("This session has been deleted.")
        yield session
    finally:
        lock.release()
