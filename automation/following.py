"""One thread that records how each task and run is doing, and hands out the queued tasks."""

import logging
import threading
from typing import Any

from django.db import Error as DatabaseFailure
from django.db import connections, transaction
from django.utils import timezone

from accounts_app.models import QUOTA_TOPIC
from automation import meters, polling, runs
from automation.models import TASKS_TOPIC, Run, Task, Work
from automation.progress import Progress, Tracker
from claude_code.transcript.records import storable
from common.errors import NotFound
from core import changes
from personas.models import TOPIC as PERSONAS_TOPIC
from sessions_app import locks
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, QueuedPrompt, Session

logger = logging.getLogger(__name__)

State = Work.State

SOON_S = 0.1
BUSY_S = 1.0
CALM_S = 5.0
MAX_ANSWER = 1_000_000


class Follower(changes.Reactor):
    topics = {SESSIONS_TOPIC, PROMPTS_TOPIC, TASKS_TOPIC, PERSONAS_TOPIC, QUOTA_TOPIC}

    def __init__(self) -> None:
        super().__init__("task follower", self._tick, gather_s=0.3)
        self._trackers: dict[tuple[Any, ...], Tracker] = {}
        self._endings: dict[int, threading.Thread] = {}

    def _tick(self) -> float:
        under_way: list[Task | Run] = [
            *Task.objects.filter(state=State.RUNNING).defer("text"),
            *Run.objects.filter(finished_at=None),
        ]
        before, self._trackers = self._trackers, {}
        self._endings = {run_id: thread for run_id, thread in self._endings.items() if thread.is_alive()}
        is_soon = False
        for work in under_way:
            try:
                is_soon |= self._follow(work, before)
            except DatabaseFailure:
                raise
            except Exception:  # one session's trouble must not stop the others
                logger.exception("Could not follow %s %s", work._meta.model_name, work.pk)
        is_soon |= polling.hand_out()
        return SOON_S if is_soon else BUSY_S if under_way else CALM_S

    def _follow(self, work: Task | Run, before: dict[tuple[Any, ...], Tracker]) -> bool:
        """Returns whether to look again soon."""
        if isinstance(work, Run) and work.is_ending:
            self._put_away(work)
            return False
        key = (type(work), work.pk, work.started_at)
        if key in before:
            self._trackers[key] = before[key]
        try:
            with locks.holding(work.session_id or 0, wait=False) as session:
                if isinstance(work, Run) and work.state == State.QUEUED:
                    if cut_short := Run.objects.filter(pk=work.pk, state=State.QUEUED).first():
                        runs.adopt(cut_short, session)  # the server died during its launch
                    return True
                seen = self._trackers.setdefault(key, Tracker(work)).look(session, work)
                _record(work, seen, session)
                return seen.is_about_to_change
        except NotFound:
            _record(work, Progress(State.INTERRUPTED, "Its session was deleted."), None)
        except locks.Busy:  # a launch or a stop, which announces its end
            pass
        return False

    def _put_away(self, run: Run) -> None:
        """On a thread of its own, since a stop can take seconds."""

        def work() -> None:
            try:
                if Run.objects.filter(pk=run.pk, is_ending=True).exists():
                    runs.put_away(run)
            finally:
                connections.close_all()

        if run.pk not in self._endings:
            self._endings[run.pk] = threading.Thread(target=work, name="run ending", daemon=True)
            self._endings[run.pk].start()


def _record(work: Task | Run, seen: Progress, session: Session | None) -> None:
    fields = _of_run(work, seen) if isinstance(work, Run) else _of_task(seen)
    fields["detail"], fields["answer"] = storable(fields["detail"]), storable(seen.answer[:MAX_ANSWER])
    if all(getattr(work, name) == value for name, value in fields.items()):
        return
    if session:
        meter = meters.of(session)
        spend = (
            meter.read_after_turn(session) if seen.is_final and session.is_running else meter.read(session)
        )
        cost = round(max(spend.usd - work.spent_before_usd, 0.0), 6)
        fields["cost_usd"] = None if spend.unpriced_models else cost
    with transaction.atomic():
        # A purge may have ended it meanwhile, and its answer must not come back.
        type(work).objects.filter(pk=work.pk, finished_at=None).update(**fields)
        if isinstance(work, Task) and seen.is_final:  # from now on, only a retry sends it again
            QueuedPrompt.objects.filter(pk=work.prompt_id or 0).exclude(state="confirmed").delete()
        changes.announce(TASKS_TOPIC, *([PROMPTS_TOPIC] if seen.is_final else []))


def _of_task(seen: Progress) -> dict[str, Any]:
    if seen.is_final:
        return {"state": seen.state, "detail": seen.detail, "finished_at": timezone.now()}
    return {"state": State.RUNNING, "detail": seen.detail}


def _of_run(run: Run, seen: Progress) -> dict[str, Any]:
    fields: dict[str, Any] = {"state": seen.state, "detail": seen.detail}
    if not run.unattended:
        return fields | ({"finished_at": timezone.now()} if seen.is_final else {})
    if seen.state == State.RUNNING and run.deadline and timezone.now() >= run.deadline:
        fields = {"state": State.TIMED_OUT, "detail": "It ran out of time."}
    return fields | {"is_ending": fields["state"] != State.RUNNING}
