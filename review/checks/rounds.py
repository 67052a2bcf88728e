"""Checks a worktree after each turn that changed its files, and sends failures back for some rounds."""

import contextlib
from collections.abc import Callable

from django.db import transaction
from django.db.models import F

from claude_code.terminal import paste
from claude_code.transcript.failures import ApiFailure
from common.errors import Conflict, Refusal
from core import audit, changes
from review.checks import services
from review.models import CheckState
from sessions_app.models import Session, Turn
from worktrees.models import REVIEW_TOPIC, Worktree

# Each says whether something else, such as a workflow, checks this worktree and sends its failures back.
leaders: list[Callable[[int], bool]] = []  # set in commander_site.wiring


def on_turn_ended(session: Session, turn: Turn, failure: ApiFailure | None) -> None:
    """Only notes the turn, since this runs in its transaction. The monitor then calls `look_after_turn`."""
    wanted = Worktree.objects.filter(
        baselines__session=session, removed_at=None, project__check_after_turn=True
    ).exclude(project__check_command="")
    worktree_id = wanted.values_list("pk", flat=True).first()
    if worktree_id and not any(leads(worktree_id) for leads in leaders):
        row = services.row_of(worktree_id)
        row.update(due_turn=turn)
        if _is_new_request(turn, row.get()):
            row.update(rounds=0)
        changes.announce(REVIEW_TOPIC)


def _is_new_request(turn: Turn, state: CheckState) -> bool:
    """Whether the turn was asked for by something else than the check's last failure."""
    if not turn.prompt or state.prompt is None:
        return bool(turn.prompt)
    return turn.origin_id != state.prompt.pk and not paste.arrived_as(state.prompt.text, turn.prompt)


def look_after_turn(state: CheckState) -> None:
    """Asks for a check, unless the turn changed nothing, or its files already have a result."""
    worktree, turn = state.worktree, state.due_turn
    try:
        files = services.look(worktree)
    except Refusal:  # the check meets the same refusal, and shows it
        tree, has_changed = "", True
    else:
        tree = files.tree
        has_changed = tree != state.turn_tree if state.turn_tree else not files.is_untouched
    with transaction.atomic():
        row = services.states().filter(pk=state.pk)
        if not row.filter(due_turn=turn).update(due_turn=None, turn_tree=tree):
            return  # a later turn has ended meanwhile
        state = row.get()
        is_known = state.is_active or (tree and state.has_result and not state.is_out_of_date)
        if has_changed and is_known:
            row.update(turn=turn)
        elif has_changed:
            services.enqueue(actor=audit.SYSTEM, worktree=worktree, turn=turn)
        follow(row.get())


def follow(state: CheckState) -> None:
    """Acts on a result: a pass ends the rounds, and a failure after a turn begins the next one."""
    if not state.has_result or state.is_out_of_date:
        return
    row = CheckState.objects.filter(pk=state.pk)
    if state.phase == CheckState.Phase.PASSED:
        row.update(rounds=0)
        services.withdraw_failure(state)
    elif state.rounds >= state.worktree.project.check_rounds:
        row.update(turn=None)  # it is now a person's to send, even once a new request has reset the rounds
    elif state.turn and not state.sent_at:
        session = state.turn.session
        # A new prompt would end the pause after a failed turn, or after a person's Esc.
        if session.is_running and not session.paused_after_id and not state.due_turn_id:
            with contextlib.suppress(Conflict):  # the queue is full, or a person has just sent it
                services.send(actor=audit.SYSTEM, state=state, session=session)
                row.update(rounds=F("rounds") + 1)
