"""Gives each idle, polling session the oldest task for its persona.

Taking a task and queueing its prompt are one transaction, and a prompt is typed at most once.
"""

import contextlib

from django.db import transaction

from automation import meters, readiness
from automation.caps import verdicts
from automation.models import TASKS_TOPIC, Task
from claude_code.launching.launch import LaunchPart, Undo
from claude_code.transcript.failures import ApiFailure, Cause
from common.errors import NotFound
from core import audit, changes
from node.observing.data import InputBox, Observation
from sessions_app import locks
from sessions_app.launch.context import LaunchContext
from sessions_app.models import QueuedPrompt, Session, Turn
from sessions_app.monitoring import observations
from sessions_app.queue import pausing, prompt_queue

State = Task.State

UNDO = "task"
NO_OWNER = "Polling is on, but only a persona with a task_owner is given tasks."


def launch_part(context: LaunchContext) -> LaunchPart:
    """Gives every launch the undo, since polling can be switched on later."""
    is_in_vain = context.options.polling and not readiness.owner_of(context.session)
    return LaunchPart(undo=[Undo(UNDO, str(context.launch_id))], warnings=[NO_OWNER] if is_in_vain else [])


def take_back(launch_id: str) -> None:
    """Unqueues a task that was never typed, or it would reach the next launch as well as its retry."""
    taken = Task.objects.filter(launch_id=launch_id, state=State.RUNNING)
    QueuedPrompt.objects.filter(pk__in=taken.values("prompt"), state=QueuedPrompt.State.QUEUED).delete()


def on_turn_ended(session: Session, turn: Turn, failure: ApiFailure | None) -> None:
    """Lets polling go on after a task that failed for a reason of its own.

    Prompts that a person queued behind the task may depend on it, so they keep the pause.
    """
    if failure is None or failure.cause != Cause.OTHER or turn.origin_id is None:
        return
    is_task = Task.objects.filter(prompt=turn.origin_id, state=State.RUNNING).exists()
    if is_task and not session.prompts.filter(state=QueuedPrompt.State.QUEUED).exists():
        pausing.lift(session)


def is_free(seen: Observation | None) -> bool:
    """Whether an agent could be typed a task at once."""
    return bool(seen and seen.is_at_rest and seen.input_box in (InputBox.EMPTY, InputBox.LIMIT_MENU))


def hand_out() -> bool:
    """Gives queued tasks to the sessions that are free. Returns whether any were queued."""
    queued = Task.objects.filter(state=State.QUEUED, launches=False)
    wanted = set(queued.order_by().values_list("project", "task_owner").distinct())
    if not wanted:
        return False
    busy = Task.objects.filter(state=State.RUNNING, session__isnull=False).values("session")
    for idle in readiness.pollers().filter(activity=Session.Activity.IDLE).exclude(pk__in=busy):
        if (idle.project_id, readiness.owner_of(idle)) in wanted and not readiness.obstacle(idle):
            with contextlib.suppress(locks.Busy, NotFound), locks.holding(idle.pk, wait=False) as session:
                if is_free(observations.latest(idle.launch_id)) and not verdicts.judge(session):
                    _take(idle, meters.of(session).read(session).usd)
    return True


@transaction.atomic
def _take(session: Session, spent_usd: float) -> None:
    still_free = readiness.pollers().filter(
        pk=session.pk,
        launch=session.launch_id,
        activity=Session.Activity.IDLE,
        paused_by="",
        paused_after=None,
    )
    if not still_free.select_for_update(of=["self"], no_key=True).exists():
        return
    if session.prompts.filter(state__in=QueuedPrompt.UNSENT).exists():
        return
    queued = Task.objects.filter(
        state=State.QUEUED, project=session.project_id, task_owner=readiness.owner_of(session)
    )
    if private_to := readiness.private_to(session):
        queued = queued.filter(created_by=private_to)
    if task := queued.select_for_update().first():
        task.prompt = prompt_queue.enqueue(actor=audit.SYSTEM, session=session, text=task.text)
        earlier_attempts = task.cost_usd or 0.0
        task.begin(session, spent_usd=spent_usd - earlier_attempts)
        audit.record(audit.SYSTEM, "task.take", task, session=session.pk)
        changes.announce(TASKS_TOPIC)
