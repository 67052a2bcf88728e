"""Gives each idle, polling session the oldest task for its persona.

Taking a task and queueing its prompt are one transaction, and a prompt is typed at most once.
"""

import contextlib
import time
from pathlib import Path

from django.db import transaction

from automation import meters, progress, readiness
from automation.caps import verdicts
from automation.models import TASKS_TOPIC, Task
from claude_code.launching.launch import LaunchPart, Undo
from claude_code.terminal import screen
from claude_code.transcript.layout import find_transcript
from common.errors import NotFound
from core import audit, changes, nodes
from node.holder import client as holder
from node.launches.places import Places
from sessions_app import locks
from sessions_app.launch.context import LaunchContext
from sessions_app.models import QueuedPrompt, Session
from sessions_app.queue import prompt_queue

State = Task.State

UNDO = "task"
NO_OWNER = "Polling is on, but only a persona with a task_owner is given tasks."


def launch_part(context: LaunchContext) -> LaunchPart:
    """Every launch gets the undo, since polling can be switched on later."""
    is_in_vain = context.options.polling and not readiness.owner_of(context.session)
    return LaunchPart(undo=[Undo(UNDO, str(context.launch_id))], warnings=[NO_OWNER] * bool(is_in_vain))


def take_back(launch_id: str) -> None:
    """A task that was never typed must not reach the next launch as well as whoever gets its retry."""
    taken = Task.objects.filter(launch_id=launch_id, state=State.RUNNING)
    QueuedPrompt.objects.filter(pk__in=taken.values("prompt"), state=QueuedPrompt.State.QUEUED).delete()


def hand_out() -> bool:
    """Returns whether an idle session may be ready for a task in a moment."""
    wanted = set(
        Task.objects.filter(state=State.QUEUED).order_by().values_list("project", "task_owner").distinct()
    )
    if not wanted:
        return False
    busy = Task.objects.filter(state=State.RUNNING, session__isnull=False).values("session")
    is_soon = False
    for idle in readiness.pollers().filter(activity=Session.Activity.IDLE).exclude(pk__in=busy):
        if (idle.project_id, readiness.owner_of(idle)) in wanted and not readiness.obstacle(idle):
            with contextlib.suppress(locks.Busy, NotFound), locks.holding(idle.pk, wait=False) as session:
                if session.is_running and session.polling and session.launch_id == idle.launch_id:
                    is_soon |= not _offer(session)
    return is_soon


def _offer(session: Session) -> bool:
    """False if it has only just gone idle, and its transcript may not have all of its last turn."""
    status = session.last_launch.cli_status()
    if status is None or status.activity != "idle":
        return True
    if time.time() - status.changed_at < progress.SETTLED_S:
        return False
    if _has_nothing_else(session) and not verdicts.judge(session):
        _take(session, meters.of(session).read(session).usd)
    return True


def _has_nothing_else(session: Session) -> bool:
    if session.prompts.filter(state__in=QueuedPrompt.UNSENT).exists():
        return False
    assert session.launch_id is not None
    try:
        shown = holder.Holder(Places(nodes.local().home, str(session.launch_id)).socket).screen()
    except (holder.HolderGone, holder.HolderTimeout):
        return False
    return screen.draft(shown.text, shown.bright) == ""


def _transcript_size(session: Session) -> int:
    path = find_transcript(Path(session.last_launch.config_dir), session.claude_session_id)
    return path.stat().st_size if path else 0


@transaction.atomic
def _take(session: Session, spent_usd: float) -> None:
    queued = Task.objects.filter(
        state=State.QUEUED, project=session.project_id, task_owner=readiness.owner_of(session)
    )
    if task := queued.select_for_update().first():
        task.prompt = prompt_queue.enqueue(actor=audit.SYSTEM, session=session, text=task.text)
        earlier_attempts = task.cost_usd or 0.0
        progress.begin(
            task, session, spent_usd=spent_usd - earlier_attempts, offset=_transcript_size(session)
        )
        audit.record(audit.SYSTEM, "task.take", task, session=session.pk)
        changes.announce(TASKS_TOPIC)
