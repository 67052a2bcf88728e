"""What has been spent towards a limit: the ledger's count, and what the live meters know beyond it.

A meter has all that the ledger has of its conversations, and neither counts what was not spent. So for each
conversation the greater of the two is right, and nothing is counted twice.
"""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Container
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Max, Q

from automation import meters
from automation.budgets import limits
from automation.budgets.limits import Limit, Scope, Source
from automation.budgets.shares import Shares, by_conversation, in_ledger, in_meter
from common.errors import Refusal
from core import options
from core.models import ChangeCounter
from sessions_app.models import AGENT_MODES, Launch, Session
from transcripts.models import TRANSCRIPTS_TOPIC
from usage.live import Spend
from usage.models import USAGE_TOPIC

LEDGER_TOPICS = (USAGE_TOPIC, TRANSCRIPTS_TOPIC, options.TOPIC)
LEDGER_AGE_S = 10.0  # only what no meter follows is counted this late
LINGER_S = 3 * LEDGER_AGE_S
FORGET_S = 3600.0
JUST_ENDED = timedelta(minutes=1)


class _LedgerCount(NamedTuple):
    by_conversation: dict[str, float]
    read_at: float
    state: object  # of the change counters


@dataclass(frozen=True)
class _Reading:
    session: Session
    meter: meters.SpendMeter
    shares: Shares
    needed_at: float  # when it last had a limit, or was ahead of the ledger
    limited_at: float
    is_last: bool = False  # it was made once the session had no limit, or had ended


_ledger_counts: dict[Scope, _LedgerCount] = {}
_readings: dict[int, _Reading] = {}  # by session
_recalled = threading.Event()
_recalling = threading.Lock()


def read(session: Session) -> Spend:
    """Reads a limited session's meter, so that every limit counts what it has spent."""
    meter = meters.of(session)
    spend = meter.read(session)
    now = time.monotonic()
    _readings[session.pk] = _Reading(session, meter, in_meter(session, meter), now, now)
    return spend


def spent(limit: Limit) -> float:
    """For a check before a request. It reads the ledger at most once in `LEDGER_AGE_S`."""
    usd = by_scope([limit.scope])[limit.scope]
    if limit.source is Source.CAP and (session := Session.objects.filter(pk=limit.id).first()):
        usd += meters.spend_of(session).usd
    return round(usd, 6)


def by_scope(scopes: Collection[Scope], *, afresh: bool = False) -> dict[Scope, float]:
    counts = _count_ledger(scopes, afresh=afresh)
    readings = list(_readings.values())
    found = {}
    for scope in scopes:
        settled = counts[scope].by_conversation
        ahead: dict[str, float] = defaultdict(float)
        for reading in readings:
            for name, usd in by_conversation(reading.shares, scope).items():
                ahead[name] = max(ahead[name], usd - settled.get(name, 0.0))
        found[scope] = round(sum(settled.values()) + sum(ahead.values()), 6)
    return found


def people(scope: Scope) -> set[int]:
    """The ids of those who have spent something in a scope."""
    found = [in_ledger([scope]), *(reading.shares for reading in list(_readings.values()))]
    return {
        payer.user_id
        for shares in found
        for payer, own in shares.items()
        if payer.user_id and by_conversation({payer: own}, scope)
    }


def recall() -> None:
    """Once after a start, reads the meters that the last server had: the ledger may lack their last lines."""
    with _recalling:
        if _recalled.is_set():
            return
        last_end = Launch.objects.aggregate(last=Max("ended_at"))["last"]
        recent = Q(status=Session.Status.RUNNING)
        if last_end:
            recent |= Q(launch__ended_at__gte=last_end - JUST_ENDED)
        sessions = list(Session.objects.filter(recent, launch__mode__in=AGENT_MODES).select_related("launch"))
        applying = limits.of_each(sessions)
        for session in sessions:
            if applying[session.pk]:
                with contextlib.suppress(Refusal, OSError):
                    read(session)
        _recalled.set()


def retire(limited: Container[int], *, rereads: bool) -> None:
    """Lets go of each other session's meter, once every count of the ledger has what it knows."""
    now = time.monotonic()
    for session_id, last in list(_readings.items()):
        if session_id in limited or (last.is_last and not rereads):
            continue
        shares = last.shares
        with contextlib.suppress(Refusal, OSError):
            last.meter.read(last.session)
            shares = in_meter(last.session, last.meter)
        needed_at = now if last.meter.is_ahead or not last.is_last else last.needed_at
        if _readings.get(session_id) is not last:  # it was launched again
            continue
        if now > min(needed_at + LINGER_S, last.limited_at + FORGET_S):
            del _readings[session_id]
        else:
            _readings[session_id] = _Reading(
                last.session, last.meter, shares, needed_at, last.limited_at, is_last=True
            )
    for scope, count in list(_ledger_counts.items()):
        if now > count.read_at + FORGET_S:
            _ledger_counts.pop(scope, None)


def has_readings() -> bool:
    return bool(_readings)


def forget_ledger() -> None:
    _ledger_counts.clear()


def forget() -> None:
    """Drops all that is in memory, as a restart does."""
    forget_ledger()
    _readings.clear()
    _recalled.clear()


def _count_ledger(scopes: Collection[Scope], *, afresh: bool) -> dict[Scope, _LedgerCount]:
    now = time.monotonic()
    counts = {scope: count for scope in scopes if not afresh and (count := _ledger_counts.get(scope))}
    old = [scope for scope in scopes if scope not in counts or now > counts[scope].read_at + LEDGER_AGE_S]
    if not old:
        return counts
    state = dict(ChangeCounter.objects.filter(topic__in=LEDGER_TOPICS).values_list("topic", "count"))
    changed = {scope for scope in old if scope not in counts or counts[scope].state != state}
    shares = in_ledger(changed) if changed else {}
    for scope in old:
        sums = by_conversation(shares, scope) if scope in changed else counts[scope].by_conversation
        counts[scope] = _ledger_counts[scope] = _LedgerCount(sums, now, state)
    return counts
