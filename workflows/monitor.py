"""Gives each unfinished run to the engine, on a thread of its own, so that none holds up another."""

import logging
import threading

from django.db import Error as DatabaseFailure
from django.db import connections

from core import changes, options
from core.models import HOSTS_TOPIC, POOLS_TOPIC
from inbox.models import INBOX_TOPIC
from sessions_app.models import SESSIONS_TOPIC
from workflows import engine, questions, records
from workflows.models import WORKFLOWS_TOPIC, WorkflowRun
from workflows.options import MAX_RUNNING_WORKFLOWS
from worktrees.models import REVIEW_TOPIC

logger = logging.getLogger(__name__)

State = WorkflowRun.State

BUSY_S = 1.0  # no topic tells of a hook that the budget holds, or of what an agent has spent
CALM_S = 60.0
CRASHED = "Commander could not go on with it. The server's log has the cause."
OWN_TOPICS = frozenset({WORKFLOWS_TOPIC})
RESTING_TOPICS = OWN_TOPICS | {INBOX_TOPIC, changes.ACCESS, options.TOPIC}
BUSY_TOPICS = RESTING_TOPICS | {SESSIONS_TOPIC, REVIEW_TOPIC, HOSTS_TOPIC, POOLS_TOPIC}


class WorkflowMonitor(changes.Reactor):
    """It listens to the busy topics only while a run could be moved by them."""

    topics = OWN_TOPICS

    def __init__(self) -> None:
        super().__init__("workflow monitor", self._tick, gather_s=0.2)
        self._threads: dict[int, threading.Thread] = {}
        self._has_access_changed = True

    def on_change(self, topics: frozenset[str]) -> None:
        if changes.ACCESS in topics:
            self._has_access_changed = True
        super().on_change(topics)

    def _tick(self) -> float:
        self._threads = {run_id: thread for run_id, thread in self._threads.items() if thread.is_alive()}
        fields = ("state", "started_at", "question", "paused_by", "is_taken_over", "detail")
        runs = list(WorkflowRun.objects.filter(finished_at=None).only(*fields).order_by("id"))
        if not runs:
            self.topics = OWN_TOPICS
            return CALM_S
        looks_at_all, self._has_access_changed = self._has_access_changed, False
        asking = set(questions.pending().values_list("key", flat=True))
        self._admit(runs)
        due = [run for run in runs if _has_work(run, asking) or (looks_at_all and run.started_at)]
        for run in due:
            if run.pk not in self._threads:
                thread = threading.Thread(target=_advance, args=(run.pk,), name="workflow run", daemon=True)
                self._threads[run.pk] = thread
                thread.start()
        self.topics = BUSY_TOPICS if due else RESTING_TOPICS
        return BUSY_S if self._threads else CALM_S

    def _admit(self, runs: list[WorkflowRun]) -> None:
        room = MAX_RUNNING_WORKFLOWS.get() - sum(run.state == State.RUNNING for run in runs)
        queued = [run for run in runs if run.state == State.QUEUED and not (run.started_at or run.paused_by)]
        for run in queued[: max(room, 0)]:
            engine.admit(run)


def _has_work(run: WorkflowRun, asking: set[str]) -> bool:
    if not run.is_under_way:
        return True
    if run.question:
        return str(run.pk) not in asking
    return run.started_at is not None and run.detail != records.pause_note(run)


def _advance(run_id: int) -> None:
    try:
        try:
            engine.advance(run_id)
        except DatabaseFailure:
            raise
        except Exception:
            logger.exception("Workflow run %s could not go on", run_id)
            if run := WorkflowRun.objects.filter(pk=run_id, finished_at=None).first():
                engine.fail(run, records.open_attempt(run), CRASHED)
    except DatabaseFailure as failure:  # the next tick tries again
        logger.warning("Workflow run %s waits for the database: %s", run_id, failure)
    finally:
        connections.close_all()
