"""Keeps the pauses that forges ask for. A restarted server learns of one again from its first request."""

import contextlib
import math
import time
from collections.abc import Hashable, Mapping
from email.utils import parsedate_to_datetime

from vault.integrations.calls import ServiceResponse

USUAL_PAUSE_S = 60  # when the forge names none
LONGEST_PAUSE_S = 3600

_paused_until: dict[Hashable, float] = {}


def is_refusal(answer: ServiceResponse) -> bool:
    """Whether a rate limit refused the request. GitHub also uses 403 for that."""
    if answer.status != 403:
        return answer.status == 429
    return _is_used_up(answer) or "retry-after" in answer.headers or b"rate limit" in answer.body.lower()


def pause_s(answer: ServiceResponse, now: float) -> int:
    """How long an answer asks us to stay away. The last request that is allowed already says so."""
    if not is_refusal(answer) and not _is_used_up(answer):
        return 0
    now = _time_of(answer.headers, "date") or now  # the forge's clock may differ from ours
    after, reset = answer.headers.get("retry-after", ""), answer.headers.get("x-ratelimit-reset", "")
    wait: float = USUAL_PAUSE_S
    if after.isdecimal():
        wait = float(after)
    elif until := _time_of(answer.headers, "retry-after"):
        wait = until - now
    elif _is_used_up(answer) and reset.isdecimal():
        wait = float(reset) - now
    return math.ceil(min(max(wait, 1), LONGEST_PAUSE_S))


def note(credential: Hashable, answer: ServiceResponse) -> None:
    if wait_s := pause_s(answer, time.time()):
        _paused_until[credential] = time.monotonic() + wait_s


def left_s(credential: Hashable) -> int:
    return max(math.ceil(_paused_until.get(credential, 0) - time.monotonic()), 0)


def _is_used_up(answer: ServiceResponse) -> bool:
    return answer.headers.get("x-ratelimit-remaining") == "0"


def _time_of(headers: Mapping[str, str], name: str) -> float | None:
    with contextlib.suppress(ValueError, OverflowError):
        return parsedate_to_datetime(headers.get(name, "")).timestamp()
    return None
