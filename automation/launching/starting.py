"""The steps from a queued task to its running agent. The server may die between any two.

A task and its session are joined in one transaction, before anything is launched. A task whose prompt has
not been typed goes back to the queue with that session, so an attempt never gets a second one.
"""

import logging
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import Error as DatabaseFailure
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from automation import local_access, runs
from automation.models import TASKS_TOPIC, Task
from common.errors import Refusal
from core import audit, changes, people
from node.wire.data import HostUnreachable
from sessions_app import services
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.pool_hosts import PoolFull
from sessions_app.launch.preparation import LaunchStopped
from sessions_app.launch.start import launch
from sessions_app.models import Launch, QueuedPrompt, Session
from sessions_app.queue import prompt_queue
from worktrees.models import Worktree

logger = logging.getLogger(__name__)

State = Task.State

PREPARING = "Its worktree is being set up."

in_hand: set[int] = set()  # the tasks that a thread of this server is launching


def unlaunched() -> QuerySet[Task]:
    """The tasks that have left the queue, and whose agent is not known to have started."""
    return Task.objects.filter(
        launches=True, state=State.RUNNING, is_ending=False, launch=None, session__isnull=False
    )


def end_if_impossible(task: Task) -> bool:
    """Ends a queued task that no waiting would let start, and says whether it did."""
    if not people.may_operate(task.owner):
        _end_for_lost_access(task)
    elif task.persona is None:
        _end(task, State.FAILED, "Its persona has been deleted.")
    elif task.names_account and task.account is None:
        _end(task, State.FAILED, "Its account has been deleted. Retry it to run it on your default one.")
    else:
        return False
    return True


def claim(task: Task) -> bool:
    """Takes a task out of the queue, and gives it a session unless it has one."""
    try:
        with transaction.atomic():
            current = _open(task).filter(state=State.QUEUED).select_for_update().first()
            if current is None:
                return False
            _open(task).update(
                state=State.RUNNING,
                detail=PREPARING,
                started_at=timezone.now(),
                session=current.session or _new_session(current),
            )
            changes.announce(TASKS_TOPIC)
    except (Refusal, ValidationError) as refusal:
        _end(task, State.FAILED, str(refusal))
        return False
    task.refresh_from_db()
    return True


def _new_session(task: Task) -> Session:
    cap = {} if task.budget_usd is None else {"budget_usd": task.budget_usd}
    return services.create(
        actor=_actor(task),
        project=task.project,
        persona=task.persona,
        account=task.account,
        title=task.title or prompt_queue.label_of(task.text),
        cc_config=runs.layer_allowing(task.allowed_tools),
        shared_budget=task.shared_budget,
        **cap,
    )


def _actor(task: Task) -> audit.Actor:
    return local_access.actor_for(task.owner) if task.owner else audit.SYSTEM


def launch_agent(task: Task) -> bool:
    """Launches a claimed task's session. False if that has to be tried again later."""
    options = LaunchOptions(task=task.text, polling=False, worktree=True, **task.options)
    try:
        launched = launch(actor=_actor(task), session_id=task.session_id or 0, options=options)
    except (PoolFull, HostUnreachable) as refusal:
        _open(task).update(detail=str(refusal))
        return False
    except LaunchStopped:
        _end(task, State.INTERRUPTED, "Its session was stopped while it was being set up.")
    except (Refusal, ValidationError) as refusal:
        _end(task, State.FAILED, str(refusal))
    except DatabaseFailure:
        raise
    except Exception:
        logger.exception("Could not launch task %s", task.pk)
        _end(task, State.FAILED, "Commander failed while it launched this. Its log has the cause.")
    else:
        if not people.may_operate(task.owner):  # a set-up can take long
            _end_for_lost_access(task)
        _adopt(task, launched.context.session)
    return True


def recover(task: Task) -> None:
    """Takes up a claimed task that no thread is launching: the server died, or it has to wait after all."""
    if Launch.objects.filter(session=task.session_id, state=Launch.State.PREPARING).exists():
        return  # the sweep of abandoned launches ends it
    session = Session.objects.filter(pk=task.session_id or 0).first()
    if session is None:
        return
    typed = session.prompts.filter(kind=QueuedPrompt.Kind.BOOT).exclude(state=QueuedPrompt.State.QUEUED)
    if session.is_running or typed.exists():
        _adopt(task, session)
    else:
        detail = "" if task.detail == PREPARING else task.detail
        _open(task).update(state=State.QUEUED, started_at=None, detail=detail)
        changes.announce(TASKS_TOPIC)


@transaction.atomic
def _adopt(task: Task, session: Session) -> None:
    """Joins a task to its launch, even if it has been cancelled meanwhile."""
    timeout = None if task.timeout_s is None else timedelta(seconds=task.timeout_s)
    _open(task).update(detail="")
    Task.objects.filter(pk=task.pk, session=session).update(
        launch=session.launch_id,
        prompt=session.prompts.filter(kind=QueuedPrompt.Kind.BOOT).first(),
        claude_session_id=session.claude_session_id,
        worktree=Worktree.objects.filter(baselines__session=session).first(),
        deadline=None if timeout is None else timezone.now() + timeout,
        spent_before_usd=-(task.cost_usd or 0.0),  # its earlier attempts count too
    )
    audit.record(audit.SYSTEM, "task.take", task, session=session.pk)
    changes.announce(TASKS_TOPIC)


def _end_for_lost_access(task: Task) -> None:
    _end(task, State.CANCELLED, f"{task.created_by} may no longer run agents. Retry it to run it as you.")


def _end(task: Task, state: str, detail: str) -> None:
    _open(task).update(state=state, detail=detail, is_ending=True)
    changes.announce(TASKS_TOPIC)


def _open(task: Task) -> QuerySet[Task]:
    """The task's row, unless this attempt already has an outcome."""
    return Task.objects.filter(pk=task.pk, attempt=task.attempt, is_ending=False, finished_at=None)
