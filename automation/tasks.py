"""Adding, retrying and removing tasks. `polling` hands them out, and `monitor` records their end."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from automation.models import TASKS_TOPIC, Task
from common.errors import Conflict
from core import audit, changes
from core.models import Account, Project
from personas.models import Persona
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import Session, SharedBudget
from sessions_app.queue import pausing, prompt_queue
from transcripts.models.history import PURGED

State = Task.State

MAX_QUEUED = 10_000
# The LaunchOptions that a task keeps.
CHOICES = (
    *("permission_mode", "dangerous", "sandbox", "sandbox_auto_allow"),
    *("base", "branch", "pull_request", "pool_id", "confirm"),
)
RETRIABLE = (State.FAILED, State.INTERRUPTED, State.CANCELLED)


@transaction.atomic
def create(*, actor: audit.Actor, project: Project, task_owner: str, text: str) -> Task:
    return _add(actor, Task(project=project, task_owner=task_owner, text=text))


@transaction.atomic
def queue_launch(
    *,
    actor: audit.Actor,
    owner: User,
    project: Project,
    persona: Persona,
    text: str,
    options: LaunchOptions | None = None,
    title: str = "",
    account: Account | None = None,
    allowed_tools: Sequence[str] = (),
    budget_usd: float | None = None,
    shared_budget: SharedBudget | None = None,
    wait_in_inbox: bool = True,
    tolerate_denials: bool = False,
    timeout_s: int | None = None,
    key: str = "",
) -> Task:
    """Queues a task that gets a session and a worktree of its own. The same `key` gives the same task."""
    if key and (earlier := Task.objects.filter(key=key).first()):
        return earlier
    chosen = {name: value for name in CHOICES if (value := getattr(options, name, None)) not in (None, "")}
    task = Task(
        launches=True,
        owner=owner,
        project=project,
        persona=persona,
        text=text,
        title=title[:200],
        options=chosen,
        account=account,
        names_account=account is not None,
        allowed_tools=list(allowed_tools),
        budget_usd=budget_usd,
        shared_budget=shared_budget,
        wait_in_inbox=wait_in_inbox,
        tolerate_denials=tolerate_denials,
        timeout_s=timeout_s,
        key=key or None,
    )
    return _add(actor, task)


def _add(actor: audit.Actor, task: Task) -> Task:
    prompt_queue.check_text(task.text)
    if Task.objects.filter(state=State.QUEUED).count() >= MAX_QUEUED:
        raise Conflict(f"{MAX_QUEUED:,} tasks are queued, which is the limit. Try later.", code="QUEUE_FULL")
    task.created_by = audit.name_of(actor)
    task.save()
    audit.record(actor, "task.create", task, project=task.project.path)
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
