"""What a task's agent still has to do after the task's own turn, and so is not stopped for."""

from review.models import CheckState
from sessions_app.models import QueuedPrompt, Session
from sessions_app.queue import prompt_queue

CHECKING = "The project's check is running, and a failure goes back to its agent."
WORKING = "Its agent is working on a later prompt."


def of(session_id: int) -> str:
    """A check's failure becomes a prompt, and its turn the next check, so the check is read on both sides."""
    return _check(session_id) or _later_prompt(session_id) or _check(session_id)


def _later_prompt(session_id: int) -> str:
    unsent = QueuedPrompt.objects.filter(session=session_id, state__in=QueuedPrompt.UNSENT).exists()
    session = Session.objects.select_related("launch__typed_prompt").get(pk=session_id)
    is_busy = session.activity in (Session.Activity.WORKING, Session.Activity.WAITING)
    is_due = prompt_queue.is_turn_due(session.last_launch) or (unsent and not session.is_queue_paused)
    return WORKING if is_busy or is_due else ""


def _check(session_id: int) -> str:
    with_rounds = CheckState.objects.filter(worktree__project__check_rounds__gt=0, worktree__removed_at=None)
    state = with_rounds.filter(
        worktree__baselines__session=session_id, worktree__baselines__session__paused_after=None
    ).first()
    if state is None or state.rounds >= state.worktree.project.check_rounds:
        return ""
    is_unsent = state.phase == CheckState.Phase.FAILED and not (state.sent_at or state.is_out_of_date)
    return CHECKING if state.due_turn_id or (state.turn_id and (state.is_active or is_unsent)) else ""
