"""Holds a capped agent's hooks while it may not spend.

Nothing here is stored. A hook waits while the server is down, asks again, and is judged afresh.
"""

import logging
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import Error as DatabaseFailure
from django.db import connection

from automation import meters
from automation.caps import cap_cards, verdicts
from automation.caps.verdicts import Pause
from claude_code.hooks import pausing
from claude_code.launching.launch import LaunchPart
from core import changes, options
from sessions_app.hook_server import HookCall
from sessions_app.launch.context import LaunchContext
from sessions_app.models import SESSIONS_TOPIC, Session

logger = logging.getLogger(__name__)

LOOK_S = 0.5
CALM_S = 10.0
FIELDS = (
    "title",
    "budget_usd",
    "launch__config_dir",
    "launch__host",
    "resolved_account",
    "claude_session_id",
)


@dataclass
class Gate:
    """Whether one session may spend. Its lock orders the verdicts, so the last one is on the latest cap."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    opened: threading.Event = field(default_factory=threading.Event)
    pause: Pause | None = None
    held: set[str] = field(default_factory=set)  # the ids of the calls that wait


_gates: dict[int, Gate] = {}


def launch_part(context: LaunchContext) -> LaunchPart:
    is_capped = context.session.budget_usd is not None
    return pausing.launch_part(context.scripts) if is_capped else LaunchPart()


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
        if pause := verdicts.judge(session):
            gate.opened.clear()
            gate.pause = pause
            cap_cards.show(session, pause)
        elif not gate.opened.is_set():
            cap_cards.withdraw(session)
            gate.pause = None
            gate.opened.set()
    return gate


def on_checkpoint(call: HookCall) -> Mapping[str, Any] | None:
    checkpoint = pausing.Checkpoint.parse(call.payload)
    if call.session.budget_usd is not None:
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
            pass
    finally:
        gate.held.discard(call.id)
    return None


class SpendCapMonitor(changes.Reactor):
    """Judges a session again when its launch, its cap or a price changes, which no hook reports."""

    topics = {SESSIONS_TOPIC, options.TOPIC}

    def __init__(self) -> None:
        super().__init__("spend cap monitor", self._tick)
        self._reviewed: set[tuple[Any, ...]] = set()
        self._review_all_at = 0.0

    def on_change(self, topics: frozenset[str]) -> None:
        if options.TOPIC in topics:  # prices
            self._review_all_at = 0.0
        super().on_change(topics)

    def _tick(self) -> float:
        known = set(_gates)  # first, so that a session which starts meanwhile keeps its gate
        running = Session.objects.filter(status=Session.Status.RUNNING)
        capped = set(running.filter(launch__can_pause=True).values_list("pk", "launch_id", "budget_usd"))
        for session_id in known - {session_id for session_id, *_ in capped}:
            del _gates[session_id]
        if time.monotonic() >= self._review_all_at:
            self._review_all_at, self._reviewed = time.monotonic() + CALM_S, set()
        changed, self._reviewed = capped - self._reviewed, capped
        for session_id, *_ in changed:
            try:
                review(session_id)
            except DatabaseFailure:
                raise
            except Exception:
                logger.exception("Could not check the cap of session %s", session_id)
        meters.keep_only(set(running.values_list("pk", flat=True)))
        return CALM_S
