"""Who last pressed a key in each terminal, so that an answer given there has a name."""

import time

from common import keystrokes

_latest: dict[int, tuple[str, float]] = {}


def note(session_id: int, username: str, keys: bytes) -> bool:
    """Notes who sent this input. Returns whether a person typed any of it."""
    if is_typed := keystrokes.is_from_person(keys):
        _latest[session_id] = (username, time.monotonic())
    return is_typed


def since(session_id: int, moment: float) -> str | None:
    """Who has typed since a moment of the steady clock, if anyone has."""
    username, typed_at = _latest.get(session_id, ("", 0.0))
    return username if typed_at > moment else None
