"""Which session each user is looking at. A window repeats its report, so none outlives a closed laptop."""

import threading
import time

LASTS_S = 40

_lock = threading.Lock()
_windows: dict[tuple[int, str], tuple[int, float]] = {}


def report(*, user_id: int, window: str, session_id: int | None) -> None:
    now = time.monotonic()
    with _lock:
        for key, (_, until) in list(_windows.items()):
            if until < now or key == (user_id, window):
                del _windows[key]
        if session_id is not None:
            _windows[user_id, window] = (session_id, now + LASTS_S)


def watchers(session_id: int | None) -> set[int]:
    now = time.monotonic()
    with _lock:
        return {user for (user, _), (seen, until) in _windows.items() if seen == session_id and until >= now}
