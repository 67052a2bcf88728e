"""The scan lock, under which scan state changes. A scan gives it up within seconds of being asked.

It orders the indexer's scan, its jobs, and commands that run with no server. The server never takes it.
"""

import contextlib
import secrets
import threading
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from common import home
from transcripts.scanning import jobs

_this_thread = threading.local()


def path() -> Path:
    """The lock's file, which names its last owner."""
    return Path(settings.HOME) / "scan.lock"


def is_wanted() -> bool:
    """Whether someone waits for the lock."""
    return home.is_locked(_queue_path())


def _queue_path() -> Path:
    return Path(settings.HOME) / "scan-queue.lock"


@contextlib.contextmanager
def exclusive(owner: str = "") -> Iterator[bool]:
    """Keeps every scanner out, as when files are moved, or file rows and cursors are deleted.

    Take it outside a transaction. It may be nested, as by a sweep. Scanners load their cursors again
    afterwards, unless they are told, by True, that `owner` was also the last to have the lock.
    """
    owner = owner or secrets.token_hex(8)
    lock_file = path()
    if getattr(_this_thread, "has_lock", False):
        lock_file.write_text(owner)
        yield False
        return
    with contextlib.ExitStack() as stack:
        # Whoever is next waits inside this lock, so a scanner that has just let go cannot jump the queue.
        with home.locked(_queue_path()):
            stack.enter_context(home.locked(lock_file))
        jobs.require_asker()
        is_unchanged = lock_file.read_text(errors="replace") == owner
        if not is_unchanged:
            lock_file.write_text(owner)
        _this_thread.has_lock = True
        try:
            yield is_unchanged
        finally:
            _this_thread.has_lock = False
