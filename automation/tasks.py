"""Adding, cancelling, retrying and removing tasks. `polling` and `launching` start them."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from automation import failures
from automation.models import TASKS_TOPIC, Task
from common.errors import Conflict
from core import accounts, audit, changes
from core.models import Account, Pool, Project
from inbox import notices
from personas.models import Persona
from sessions_app import spent_budgets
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
RETRIABLE = (
    *(State.FAILED, State.INTERRUPTED, State.CANCELLED),
    *(State.DENIED, State.WAITING, State.OVER_BUDGET, State.TIMED_OUT),
)


@transaction.atomic
def create(*, actor: audit.Actor, project: Project, task_owner: str, text: str) -> Task:
    spent_budgets.require_may_prompt(actor, None)  # anyone's polling agent may take it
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
    if not persona.enabled:
        raise Conflict(f"The persona {persona} is disabled. Choose another.", code="PERSONA_DISABLED")
    if account:
        accounts.require_usable(account, owner)
    task = Task(
        launches=True,
        owner=owner,
        project=project,
        persona=persona,
        text=text,
        title=title[:200],
        options=_with_pool(persona, chosen),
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


def _with_pool(persona: Persona, chosen: dict[str, Any]) -> dict[str, Any]:
    """Settles the pool now, so that the task can wait for room in it. A pool takes the sandbox's place."""
    if not (chosen.get("pool_id") or persona.requires_pool):
        return chosen
    pools = Pool.objects.filter(pk=chosen["pool_id"]) if chosen.get("pool_id") else Pool.objects.all()
    if len(pool_ids := list(pools.values_list("pk", flat=True)[:2])) != 1:
        names = ", ".join(Pool.objects.values_list("name", flat=True))
        advice = f"Choose one of these: {names}." if names else "Ask an admin to add one."
        raise Conflict(f"This task needs a pool. {advice}", code="POOL_REQUIRED")
    if chosen.get("sandbox") or chosen.get("sandbox_auto_allow"):
        raise Conflict("The sandbox cannot run in a pool. Leave one of the two out.", code="NO_SANDBOX")
    return chosen | {"pool_id": pool_ids[0], "sandbox": False}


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
    cleared: dict[str, Any] = dict.fromkeys(["session", "prompt", "launch_id", "started_at", "finished_at"])
    if task.launches:
        cleared |= {"worktree": None, "deadline": None, "denied": [], **_new_owner(actor, task)}
    else:
        spent_budgets.require_may_prompt(actor, None)
    is_reopened = Task.objects.filter(pk=task.pk, state__in=RETRIABLE, is_ending=False).update(
        state=State.QUEUED, attempt=F("attempt") + 1, detail="", answer="", **cleared
    )
    if is_reopened and task.prompt_id and not task.launches:
        for session in Session.objects.filter(paused_after__origin=task.prompt_id):
            pausing.lift(session)
    task.refresh_from_db()
    if not is_reopened:
        state = "still being stopped" if task.is_ending else task.state
        raise Conflict(
            f"This task is {state}. Only one that has ended and is not done can be retried.",
            code="NOT_RETRIABLE",
        )
    notices.withdraw(failures.key_of(task))
    audit.record(actor, "task.retry", task, attempt=task.attempt)
    changes.announce(TASKS_TOPIC)
    return task


def _new_owner(actor: audit.Actor, task: Task) -> dict[str, Any]:
    """Whoever retries a task has queued it, so nobody can spend in another's name."""
    if not isinstance(actor, User):
        return {}
    account = accounts.usable_by(actor).filter(pk=task.account_id or 0).first()
    named = {"account": account, "names_account": account is not None}
    return {"owner": actor, "created_by": audit.name_of(actor), **named}


@transaction.atomic
def cancel(*, actor: audit.Actor, task: Task) -> Task:
    """Takes a task out of the queue, or has the agent that it launched stopped."""
    if not _cancel(actor, Task.objects.filter(pk=task.pk)):
        task.refresh_from_db()
        if task.state == State.RUNNING:
            raise Conflict("A polling agent has taken this task. Interrupt its session.", code="RUNNING")
        raise Conflict("This task has already ended.", code="ALREADY_ENDED")
    audit.record(actor, "task.cancel", task)
    task.refresh_from_db()
    return task


@transaction.atomic
def cancel_queued(*, actor: audit.Actor, project: Project) -> list[int]:
    queued = project.tasks.filter(state=State.QUEUED)
    task_ids = list(queued.select_for_update().values_list("pk", flat=True))
    if _cancel(actor, queued):
        audit.record(actor, "task.cancel_queued", project, count=len(task_ids))
    return task_ids


def stop_restored() -> None:
    """For a restored database. Pauses each queue that would launch its tasks a second time."""
    unfinished = Task.objects.filter(launches=True, finished_at=None)
    Project.objects.filter(pk__in=unfinished.values("project")).update(max_running_tasks=0)


def _cancel(actor: audit.Actor, rows: QuerySet[Task]) -> int:
    """One that has a session is finished by `endings`."""
    outcome = {"state": State.CANCELLED, "detail": f"Cancelled by {audit.name_of(actor)}."}
    count = rows.filter(state=State.QUEUED, session=None).update(finished_at=timezone.now(), **outcome)
    count += rows.filter(launches=True, finished_at=None, is_ending=False).update(is_ending=True, **outcome)
    changes.announce(TASKS_TOPIC)
    return count


@transaction.atomic
def delete(*, actor: audit.Actor, task: Task) -> None:
    # One that went back to the queue has a session to put away too.
    is_at_rest = Q(finished_at__isnull=False) | Q(state=State.QUEUED, session=None)
    if not Task.objects.filter(is_at_rest, pk=task.pk).select_for_update().exists():
        advice = "Cancel it first." if task.launches else "Interrupt or stop its session first."
        raise Conflict(f"An agent has taken this task. {advice}", code="RUNNING")
    audit.record(actor, "task.delete", task)
    notices.withdraw(failures.key_of(task))
    task.delete()
    changes.announce(TASKS_TOPIC)
