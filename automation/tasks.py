"""Adding, retrying and removing tasks. `polling` hands them out, and `monitor` records their end."""

from django.db import transaction
from django.db.models import F

from automation.models import TASKS_TOPIC, Task
from common.errors import Conflict
from core import audit, changes
from core.models import Project
from sessions_app.models import Session
from sessions_app.queue import pausing, prompt_queue
from transcripts.models.history import PURGED

State = Task.State

MAX_QUEUED = 10_000
RETRIABLE = (State.FAILED, State.INTERRUPTED, State.CANCELLED)


@transaction.atomic
def create(*, actor: audit.Actor, project: Project, task_owner: str, text: str) -> Task:
    prompt_queue.check_text(text)
    if Task.objects.filter(state=State.QUEUED).count() >= MAX_QUEUED:
        raise Conflict(f"{MAX_QUEUED:,} tasks are queued, which is the limit. Try later.", code="QUEUE_FULL")
    task = Task.objects.create(
        project=project, task_owner=task_owner, text=text, created_by=audit.name_of(actor)
    )
    audit.record(actor, "task.create", task, project=project.path)
    changes.announce(TASKS_TOPIC)
    return task


@transaction.atomic
def retry(*, actor: audit.Actor, task: Task) -> Task:
    """Queues a task again. It keeps its place among the oldest, and what it has cost so far."""
    if task.text == PURGED:
        raise Conflict(
            "This task's text was purged with its conversation. Add it as a new task.", code="NOT_RETRIABLE"
        )
    cleared = dict.fromkeys(["session", "prompt", "launch_id", "started_at", "finished_at"])
    is_reopened = Task.objects.filter(pk=task.pk, state__in=RETRIABLE).update(
        state=State.QUEUED, attempt=F("attempt") + 1, detail="", answer="", **cleared
    )
    if is_reopened and task.prompt_id:
        for session in Session.objects.filter(paused_after__origin=task.prompt_id):
            pausing.lift(session)
    task.refresh_from_db()
    if not is_reopened:
        raise Conflict(
            f"This task is {task.state}. Only a failed, interrupted or cancelled one can be retried.",
            code="NOT_RETRIABLE",
        )
    audit.record(actor, "task.retry", task, attempt=task.attempt)
    changes.announce(TASKS_TOPIC)
    return task


@transaction.atomic
def delete(*, actor: audit.Actor, task: Task) -> None:
    if not Task.objects.filter(pk=task.pk).exclude(state=State.RUNNING).select_for_update().exists():
        raise Conflict("An agent has taken this task. Interrupt or stop its session first.", code="RUNNING")
    audit.record(actor, "task.delete", task)
    task.delete()
    changes.announce(TASKS_TOPIC)
