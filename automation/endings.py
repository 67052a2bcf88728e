"""The end of unattended work: its agent stops, an unchanged worktree goes, and a failure is told."""

import contextlib
from typing import Any

from django.db import transaction
from django.utils import timezone

from automation import costs, failures, leftovers, meters
from automation.launching import starting
from automation.models import TASKS_TOPIC, Run, Task, Work
from automation.unattended import ACTOR
from common.errors import NotFound
from core import changes
from node.observing.data import InputBox
from sessions_app import locks, services
from sessions_app.launch import ending, preparation
from sessions_app.models import Launch, Session
from sessions_app.monitoring import observations

State = Work.State


def put_away(work: Task | Run) -> None:
    """Finishes work whose outcome stands. After a crash, or if it has to wait, it is called again."""
    if isinstance(work, Task) and work.pk in starting.in_hand:
        preparation.cancel(actor=ACTOR, session_id=work.session_id or 0)
        return
    row = type(work).objects.filter(pk=work.pk, is_ending=True)
    current = row.first()
    if current is None:
        return
    finished: dict[str, Any] = {}
    is_taken_over = False
    with contextlib.suppress(NotFound), locks.holding(current.session_id or 0) as session:
        is_taken_over = _is_taken_over(current, session)
        if not is_taken_over:
            finished = _close(current, session)
    with transaction.atomic():
        if row.update(finished_at=timezone.now(), is_ending=False, **finished) and not is_taken_over:
            failures.tell(type(work).objects.get(pk=work.pk))
        changes.announce(TASKS_TOPIC)


def _is_taken_over(work: Task | Run, session: Session) -> bool:
    """Whether a person has resumed the session, or, for a task, has pressed Esc there or begun to type."""
    if work.launch_id not in (None, session.launch_id):
        return True
    if isinstance(work, Run) or not session.is_running:
        return False
    if work.launch_id is None:
        return session.last_launch.task != work.text
    turn, seen = session.last_turn, observations.latest(session.launch_id)
    if work.state == State.INTERRUPTED:
        return bool(turn and turn.origin_id == work.prompt_id and not turn.error)
    return work.state == State.DONE and bool(seen and seen.input_box == InputBox.DRAFT)


def _close(work: Task | Run, session: Session) -> dict[str, Any]:
    """Returns the work's last fields. A session that never launched has nothing to show, and goes."""
    meter = meters.of(session)
    ending.stop_with_children(actor=ACTOR, session_id=session.pk)
    fields: dict[str, Any] = {}
    has_launched = Launch.objects.filter(session=session).exists()
    if has_launched:
        fields["cost_usd"] = costs.of(work, session, meter.read_at_end(session), is_over=True)
    leftovers.remove_worktrees(ACTOR, session)
    if not has_launched and work.state != State.INTERRUPTED:
        services.delete(actor=ACTOR, session_id=session.pk)
    return fields
