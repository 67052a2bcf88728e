"""Who last pressed a key in each terminal, so that an answer given there has a name."""

import re
import time

# What a terminal sends by itself: focus, pointer movement and replies to queries.
REPORT = re.compile(rb"\x1b(\[[IO]|\[<(?!0;)|\[[?>]|[\]P_])")
ONLY_LOOKING = re.compile(rb"(\x1b\[([IO]|<(?!0;)\d+;\d+;\d+[Mm]))+")  # focus, and a pointer without a click

_latest: dict[int, tuple[str, float]] = {}


def note(session_id: int, username: str, keys: bytes) -> None:
    if not REPORT.match(keys):
        _latest[session_id] = (username, time.time())


def since(session_id: int, moment: float) -> str | None:
    username, typed_at = _latest.get(session_id, ("", 0.0))
    return username if typed_at > moment else None
