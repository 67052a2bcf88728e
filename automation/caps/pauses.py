"""Holds an agent's hooks while it may not spend.

Nothing here is stored. A hook waits while the server is down, asks again, and is judged afresh.
"""

import threading
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import connection

from automation import meters
from automation.budgets import budget_cards, limits
from automation.budgets.limits import Source
from automation.caps import cap_cards, verdicts
from automation.caps.verdicts import Pause
from claude_code.hooks import pausing
from core import changes
from sessions_app.hook_server import HookCall
from sessions_app.models import BUDGETS_TOPIC, Session

LOOK_S = 0.5
FIELDS = (
    *limits.SESSION_FIELDS,
    "launch__config_dir",
    "launch__host",
    "resolved_account",
    "claude_session_id",
)


@dataclass
class Gate:
    """Whether one session may spend. Its lock orders the verdicts, so the last has the latest limits."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    opened: threading.Event = field(default_factory=threading.Event)
    pause: Pause | None = None
    held: set[str] = field(default_factory=set)  # the ids of the calls that wait


_gates: dict[int, Gate] = {}


def gated() -> set[int]:
    return set(_gates)


def drop(session_ids: Iterable[int]) -> None:
    for session_id in session_ids:
        del _gates[session_id]


def paused() -> dict[int, Pause]:
    return {session_id: pause for session_id, gate in list(_gates.items()) if (pause := gate.pause)}


def pause_of(session_id: int) -> Pause | None:
    return gate.pause if (gate := _gates.get(session_id)) else None


def is_holding(session_id: int) -> bool:
    """Whether the agent has more to do. One that is over its cap may also be finishing its turn."""
    return bool((gate := _gates.get(session_id)) and gate.held)


def review(session_id: int) -> Gate:
    gate = _gates.setdefault(session_id, Gate())
    with gate.lock:
        session = (
            Session.objects.filter(pk=session_id, status=Session.Status.RUNNING)
            .select_related("launch")
            .only(*FIELDS)
            .first()
        )
        if session is None:
            return gate
        applying, before = limits.of(session), gate.pause and gate.pause.limit
        pause = verdicts.judge(session, applying)
        if pause:
            gate.opened.clear()
            gate.pause = pause
            if pause.limit:
                cap_cards.withdraw(session)
            else:
                cap_cards.show(session, pause)
        elif not gate.opened.is_set():
            cap_cards.withdraw(session)
            gate.pause = None
            gate.opened.set()
        if before != (pause and pause.limit):  # the monitor keeps a budget's one card
            changes.announce(BUDGETS_TOPIC)
    if not pause:
        budget_cards.warn([limit for limit in applying if limit.source is Source.PERIODIC])
    return gate


def on_checkpoint(call: HookCall) -> Mapping[str, Any] | None:
    checkpoint = pausing.Checkpoint.parse(call.payload)
    if limits.of(call.session):
        meters.of(call.session).await_response(call.session, checkpoint)
    gate = review(call.session.pk)
    if gate.opened.is_set():
        return None
    if checkpoint.ends_turn:
        return pausing.NO_FURTHER_TURN
    connection.close()  # a pause can last days, and a database has few connections
    gate.held.add(call.id)
    try:
        while not (gate.opened.wait(LOOK_S) or call.is_cancelled()):
            if time.time() > call.asked_at + pausing.LONGEST_HOLD_S and call.asked_at:
                return pausing.NO_FURTHER_TURN  # a hook that timed out would let a request through
    finally:
        gate.held.discard(call.id)
    return None
