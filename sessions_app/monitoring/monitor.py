"""Acts on each running launch's observations: records them, types prompts, and notices the launch's end.

All that it must remember is in the database, so a restarted server goes on where this one stopped.
"""

import contextlib
import functools
import logging
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from uuid import UUID

from django.db import Error as DatabaseFailure
from django.db import connections
from django.db.models import QuerySet

from common.errors import NotFound, Unavailable
from core import changes, kept_queries
from node.launches.data import Presence
from node.observing.data import Observation
from node.wire.data import HOST_FAILURES, HostUnreachable
from sessions_app import locks
from sessions_app.launch import ending, managed_settings
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, Launch, QueuedPrompt, Session
from sessions_app.monitoring import observations, recording
from sessions_app.queue.sender import PromptSender

logger = logging.getLogger(__name__)

CALM_S = 5.0
QUIET_S = 30.0  # while nothing waits, only a change that was never announced needs the rows read again
RETRY_S = 1.0


@dataclass
class MonitoredLaunch:
    """A launch's rows as they were last read, and what is under way for it."""

    session: Session
    sender: PromptSender
    unsent: list[QueuedPrompt] = field(default_factory=list)
    hold: str = ""
    acknowledged: Observation | None = None  # the last one whose turns were stored
    has_transcript: bool = False
    ending: Future[None] | None = None
    retry_at: float = 0.0


class LaunchMonitor(changes.Reactor):
    """Each machine has its own, so a slow link holds up no other. A new link is given a new one."""

    topics = frozenset({SESSIONS_TOPIC, PROMPTS_TOPIC})

    def __init__(self, host_id: int | None = None) -> None:
        super().__init__("launch monitor", self._step_all)
        self._host_id = host_id
        self._launches: dict[UUID, MonitoredLaunch] = {}
        self._reload_at = 0.0
        self._may_be_stale = False
        self._rows: object = None  # the values behind `_launches`, if they are known
        self._recheck_at = math.inf  # sooner, while something waits
        # An ending waits for processes and for other servers, which must not hold up the other launches.
        self._endings = ThreadPoolExecutor(max_workers=4, thread_name_prefix="ending")

    def on_change(self, topics: frozenset[str]) -> None:
        if topics & self.topics:
            self._may_be_stale = True
            self.wake()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with (
            observations.listening(self.wake),
            observations.receiver(self._host_id).running(),
            super().running(),
        ):
            yield

    def close(self) -> None:
        self._endings.shutdown(wait=False)
        for launch_id in self._launches:
            observations.stop(launch_id)

    def _step_all(self) -> float:
        try:
            is_due = time.monotonic() >= min(self._reload_at, self._recheck_at)
            if is_due or self._may_be_stale:
                self._may_be_stale = False
                self._catch_up(is_due=is_due)
            pauses = [self._step_alone(launch) for launch in self._launches.values()]
        except DatabaseFailure:
            self._reload_at = 0.0
            raise
        except HostUnreachable:
            return CALM_S
        if self._host_id:  # a database has fewer connections than there may be hosts
            connections.close_all()
        return max(min([*pauses, min(self._reload_at, self._recheck_at) - time.monotonic()]), 0.0)

    def _catch_up(self, *, is_due: bool) -> None:
        """Most announcements are of this monitor's own writes, which it has read already."""
        held = recording.holds()
        rows = self._raw_rows()
        if is_due or (rows, held) != self._rows:
            self._rows = None
            self._reload_at = time.monotonic() + QUIET_S
            self._recheck_at = time.monotonic() + CALM_S
            self._reload(held)
            if self._raw_rows() == rows:  # or a write came between, which the next one may undo
                self._rows = (rows, held)

    def _raw_rows(self) -> object:
        return _running_rows(self._host_id), _unsent_rows(self._host_id)

    def _reload(self, held: dict[int, str]) -> None:
        running = {session.last_launch.pk: session for session in _running(self._host_id).all()}
        unsent = defaultdict(list)
        for prompt in _unsent(self._host_id).all():
            unsent[prompt.session_id].append(prompt)
        for launch_id in self._launches.keys() - running.keys():
            observations.stop(launch_id)
            del self._launches[launch_id]
        for launch_id, session in running.items():
            if launch_id not in self._launches:
                try:
                    observations.start(session)
                except HOST_FAILURES:  # the next reload tries again
                    observations.stop(launch_id)
                    continue
                self._launches[launch_id] = MonitoredLaunch(session, PromptSender(self._host_id))
            launch = self._launches[launch_id]
            launch.session, launch.unsent, launch.hold = session, unsent[session.pk], held.get(session.pk, "")
        if not (any(unsent.values()) or held or running.keys() - self._launches.keys()):
            self._recheck_at = math.inf

    def _step_alone(self, launch: MonitoredLaunch) -> float:
        """Returns the seconds until the launch's next step. One launch's trouble must not stop the others."""
        seen, now = observations.latest(launch.session.launch_id), time.monotonic()
        if seen is None or seen is launch.acknowledged:
            return CALM_S
        if now < launch.retry_at:
            return launch.retry_at - now
        try:
            return self._act(launch, seen, now)
        except DatabaseFailure:
            raise
        except Unavailable:  # the next observation says whether it has ended
            launch.retry_at = time.monotonic() + RETRY_S
        except Exception:
            logger.exception("Could not follow session %s", launch.session.pk)
            launch.retry_at = now + CALM_S
        self._reload_at = 0.0
        return 0.0

    def _act(self, launch: MonitoredLaunch, seen: Observation, now: float) -> float:
        if seen.presence == Presence.ENDED or seen.hooks_failed or launch.session.last_launch.stop_wanted_by:
            if launch.ending is None or launch.ending.done():
                launch.ending = self._endings.submit(_end, launch.session.pk, seen)
            launch.retry_at = now + RETRY_S
            return RETRY_S
        if _is_first_prompt_due(launch, seen) and _step_sender(launch, seen, now) == 0.0:
            self._reload_at = 0.0
            return 0.0
        is_first_line = bool(seen.transcript_bytes) and not launch.has_transcript
        launch.has_transcript = bool(seen.transcript_bytes)
        if is_first_line or recording.needs_recording(launch.session, seen, launch.hold):
            recording.record(seen)
            launch.acknowledged = seen if seen.ended_turns else None
            pause = 0.0
        elif launch.session.is_shell:
            return CALM_S
        else:
            pause = _step_sender(launch, seen, now)
        if pause == 0.0:  # rows have changed
            self._reload_at = 0.0
        return pause


@functools.cache
def _running(host_id: int | None) -> QuerySet[Session]:
    return (
        Session.objects.filter(status=Session.Status.RUNNING, launch__state=Launch.State.RUNNING)
        .filter(launch__host=host_id)
        .select_related("launch__typed_prompt")
        .defer("launch__command", "launch__receipt", "launch__task", "launch__typed_prompt__text")
        .defer("persona_prompt", "persona_snapshot", "config_snapshot")
    )


@functools.cache
def _unsent(host_id: int | None) -> QuerySet[QueuedPrompt]:
    sessions = _running(host_id).values("pk")
    return QueuedPrompt.objects.filter(session__in=sessions, state__in=QueuedPrompt.UNSENT).defer("text")


_running_rows, _unsent_rows = kept_queries.rows_of(_running), kept_queries.rows_of(_unsent)


def _is_first_prompt_due(launch: MonitoredLaunch, seen: Observation) -> bool:
    """It is typed before the end of the start-up is recorded, so that the agent does not wait for that."""
    session = launch.session
    is_just_ready = session.activity == Session.Activity.STARTING and seen.is_at_rest and not seen.ended_turns
    is_queued = bool(launch.unsent) and all(one.state == QueuedPrompt.State.QUEUED for one in launch.unsent)
    return is_just_ready and is_queued and seen.conversation_id == session.claude_session_id


def _step_sender(launch: MonitoredLaunch, seen: Observation, now: float) -> float:
    with changes.together():  # those whom a claim wakes would hold up the typing
        return launch.sender.step(launch.session, launch.unsent, seen, is_held=bool(launch.hold), now=now)


def _end(session_id: int, seen: Observation) -> None:
    """A launch or a stop that is under way holds the session's lock, and announces its own outcome."""
    try:
        with (
            contextlib.suppress(locks.Busy, NotFound, Unavailable),
            locks.holding(session_id, wait=False) as session,
        ):
            if not session.is_running or str(session.launch_id) != seen.launch_id:
                return
            if by := session.last_launch.stop_wanted_by:
                ending.carry_out_stop(session, by=by)
            elif seen.presence != Presence.ENDED:
                ending.refuse(session, managed_settings.HOOKS_DID_NOT_RUN)
            elif session.last_launch.node.launches.presence(seen.launch_id) is Presence.ENDED:
                ending.finish(session)
    except Exception:
        logger.exception("Could not record the end of session %s", session_id)
    finally:
        connections.close_all()
