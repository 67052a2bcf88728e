"""Lets a long transaction on SQLite learn that someone else wants to write, which SQLite does not tell.

Each writer touches one file before it asks for the database's lock.
"""

import contextlib
import os
import threading
from collections.abc import Iterator

from django.conf import settings

_this_thread = threading.local()


def path() -> str:
    """The file. Whoever watches it makes it."""
    return f"{settings.HOME}/writers.lock"


def announce() -> None:
    if not getattr(_this_thread, "is_silent", False):
        with contextlib.suppress(OSError):
            os.utime(path())


@contextlib.contextmanager
def unannounced() -> Iterator[None]:
    """For the watcher's own writes."""
    was_silent, _this_thread.is_silent = getattr(_this_thread, "is_silent", False), True
    try:
        yield
    finally:
        _this_thread.is_silent = was_silent
