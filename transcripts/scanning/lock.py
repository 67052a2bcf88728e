"""The scan lock. The indexer holds it for about a second at a time."""

import contextlib
import secrets
import threading
from collections.abc import Iterator

from django.conf import settings

from common import home

_held = threading.local()


@contextlib.contextmanager
def exclusive(holder: str = "") -> Iterator[bool]:
    """Keeps every scanner out, as when files are moved, or file rows and cursors are deleted.

    Take it outside a transaction. It may be nested, as by a sweep. Scanners load their cursors again
    afterwards, unless they are told, by True, that `holder` was also the last to have the lock.
    """
    holder = holder or secrets.token_hex(8)
    last_holder = settings.HOME / "scan.lock"
    if getattr(_held, "is_held", False):
        last_holder.write_text(holder)
        yield False
        return
    with contextlib.ExitStack() as stack:
        # Whoever waits holds the turnstile, so a scanner that has just let go cannot jump the queue.
        with home.locked(settings.HOME / "scan-turnstile.lock"):
            stack.enter_context(home.locked(last_holder))
        is_unchanged = last_holder.read_text(errors="replace") == holder
        if not is_unchanged:
            last_holder.write_text(holder)
        _held.is_held = True
        try:
            yield is_unchanged
        finally:
            _held.is_held = False
