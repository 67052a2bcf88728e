"""What a terminal socket tells its client about a session, read once for all open terminals."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from claude_code.config_folder import daemon
from core import accounts, changes, kept_queries
from core.pace import Pace
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, Launch, QueuedPrompt, Session

GATHER_S = 0.03
REST_PER_READ, LONGEST_REST_S, CREDIT_S = 60, 0.25, 8.0  # busy agents change some session all the time
RECHECK_S = 3600.0  # a change wakes it


@dataclass(frozen=True)
class TerminalState:
    """One session, as its terminals show it."""

    launch_id: UUID | None
    host_id: int | None
    is_live: bool
    has_ended: bool
    frames: dict[str, dict[str, Any]]  # by type; each is sent when it changes
    exit_code: int | None
    exit_message: str
    owner_id: int | None = None
    is_shell: bool = False
    private_to: int | None = None  # the only user who may type, if its account is private


Listener = Callable[[TerminalState | None], None]  # None if there is no such session


class TerminalStateFeed(changes.Reactor):
    """Reads the sessions that have a terminal open, and tells a terminal when its own has changed."""

    topics = {SESSIONS_TOPIC, PROMPTS_TOPIC, accounts.TOPIC}

    def __init__(self) -> None:
        super().__init__("terminal state feed", self.publish, gather_s=GATHER_S)
        self._sessions: dict[Listener, int] = {}
        self._told: dict[Listener, TerminalState | None] = {}
        self._pace = Pace(CREDIT_S)
        self._states = kept_queries.Derived(_raw_rows, _read)

    @contextlib.contextmanager
    def watching(self, session_id: int, listener: Listener) -> Iterator[None]:
        """Calls `listener` at once and after each change, on the feed's thread. It must not block."""
        self._sessions[listener] = session_id
        self.wake()
        try:
            yield
        finally:
            del self._sessions[listener]

    def publish(self) -> float:
        watched, began = self._sessions.copy(), time.thread_time()
        if watched.keys() <= self._told.keys() and (wait_s := self._pace.wait_s()):
            return wait_s
        states = self._states.get(frozenset(watched.values())) if watched else {}
        for listener, session_id in watched.items():
            if listener not in self._told or self._told[listener] != states.get(session_id):
                listener(states.get(session_id))
        self._told = {listener: states.get(session_id) for listener, session_id in watched.items()}
        self._pace.earn(min(REST_PER_READ * (time.thread_time() - began), LONGEST_REST_S))
        return RECHECK_S


def held_by_daemon(short: str) -> dict[str, Any]:
    message = "Claude Code is running this conversation in the background. Attach to it, or fork it."
    return {"id": daemon.REFUSAL_WATCH, "short": short, "message": message}


def _sessions(session_ids: frozenset[int]) -> QuerySet[Session]:
    sessions = Session.objects.filter(pk__in=session_ids).select_related("launch", "resolved_account")
    return sessions.defer("launch__command", "launch__task", "launch__receipt", "persona_prompt")


def _boot_steps(session_ids: frozenset[int]) -> QuerySet[QueuedPrompt]:
    kinds = [QueuedPrompt.Kind.COMMAND, QueuedPrompt.Kind.BOOT]
    return QueuedPrompt.objects.filter(session__in=session_ids, kind__in=kinds).defer("text")


_SOURCES = [kept_queries.rows_of(_sessions), kept_queries.rows_of(_boot_steps)]


def _raw_rows(session_ids: frozenset[int]) -> object:
    return [rows_of(session_ids) for rows_of in _SOURCES]


def _read(session_ids: frozenset[int]) -> dict[int, TerminalState]:
    steps = defaultdict(list)
    for step in _boot_steps(session_ids):
        steps[step.session_id].append(step)
    return {session.pk: _state_of(session, steps[session.pk]) for session in _sessions(session_ids)}


def _state_of(session: Session, boot_steps: Sequence[QueuedPrompt]) -> TerminalState:
    launch = session.last_launch
    frames: dict[str, dict[str, Any]] = {
        "status": {
            "status": session.status,
            "activity": session.activity or None,
            "waiting_for": session.waiting_for or None,
        }
    }
    if boot_steps:
        current = next((step for step in boot_steps if step.state in QueuedPrompt.UNSENT), boot_steps[-1])
        frames["boot"] = {"kind": current.kind, "state": current.state, "label": current.label}
    if session.model:
        frames["model"] = {"model": session.model}
    if not session.is_running and (short := daemon.refused_short(launch.exit_message)):
        frames["cc-watch"] = held_by_daemon(short)
    return TerminalState(
        launch_id=session.launch_id,
        host_id=launch.host_id,
        is_live=launch.state == Launch.State.RUNNING,
        has_ended=launch.state == Launch.State.ENDED,
        frames=frames,
        exit_code=launch.exit_code,
        exit_message=launch.exit_message,
        owner_id=session.owner_id,
        is_shell=session.is_shell,
        private_to=session.resolved_account.owner_id if session.resolved_account else None,
    )


feed = TerminalStateFeed()
