"""Tells a copy of what a turn wrote from a copy of a file that has changed since."""

import contextlib
import os
from datetime import datetime

from django.utils import timezone

ROUNDING_S = 0.001  # a transcript keeps whole milliseconds


def read_at(path: str, *, turn_at: datetime) -> datetime | None:
    """Call it just after reading the file. It returns now, unless the file is as the turn left it."""
    with contextlib.suppress(OSError):
        if os.stat(path).st_mtime <= turn_at.timestamp() + ROUNDING_S:
            return None
    return timezone.now()
