"""Keeps a session's launch, stop, edit and deletion from overlapping. All of them run in the server."""

import contextlib
import threading
from collections.abc import Iterator
from weakref import WeakValueDictionary

from common.errors import NotFound
from sessions_app.models import Session

_registry_lock = threading.Lock()
_locks: "WeakValueDictionary[int, threading.RLock]" = WeakValueDictionary()


class Busy(Exception):
    pass


@contextlib.contextmanager
def holding(session_id: int, *, wait: bool = True) -> Iterator[Session]:
    """Gives the row as it is once the lock is held. Without `wait`, raises Busy if it is taken."""
    with _registry_lock:
        lock = _locks.setdefault(session_id, threading.RLock())
    if not lock.acquire(blocking=wait):
        raise Busy
    try:
        session = (
            Session.objects.select_related("project", "persona", "account").filter(pk=session_id).first()
        )
        if session is None:
            raise NotFound("This session has been deleted.")
        yield session
    finally:
        lock.release()
