"""Gathers what `progress` decides by."""

from typing import Protocol
from uuid import UUID

from django.db.models import F, Q

from accounts_app import stalls
from automation.caps import cap_cards, pauses
from automation.launching import follow_ups
from automation.models import Task
from automation.progress import Facts
from claude_code.terminal import screen
from inbox import cards, connection_cards
from sessions_app.models import QueuedPrompt, Session, Turn
from sessions_app.monitoring import observations


class Prompted(Protocol):
    """Work that is one prompt in one launch: a task, a run, or a step of a higher app's."""

    @property
    def prompt_id(self) -> int | None: ...

    @property
    def launch_id(self) -> UUID | None: ...


def of(work: Prompted, session: Session) -> Facts:
    """The caller holds the session's lock, so no launch starts or ends meanwhile."""
    if work.prompt_id is None:
        return Facts(None, exit_message=_exit_message(work, session))
    # A prompt stops being typed in the transaction that stores its turn, so the turn is read last.
    seen = observations.latest(session.launch_id)
    own = session.prompts.filter(Q(pk=work.prompt_id) | Q(continues=work.prompt_id))
    is_typed = Q(state=QueuedPrompt.State.CONFIRMED, session__launch__typed_prompt=F("pk"))
    coming = own.filter(Q(state__in=QueuedPrompt.UNSENT) | is_typed).defer("text").last()
    is_stalled = stalls.current().filter(session=session).exists()
    turn = Turn.objects.filter(origin=work.prompt_id).defer("prompt").last()
    open_turn = seen.open_turn if seen else None
    restarted_itself = bool(turn and turn.pk == session.last_turn_id and open_turn and not open_turn.prompts)
    is_unfinished = turn is not None and turn.outcome != Turn.Outcome.DONE
    has_arrived = coming is None or coming.state == QueuedPrompt.State.CONFIRMED
    pause = pauses.pause_of(session.pk)
    is_done = turn is not None and not is_unfinished and session.is_running
    return Facts(
        follow_up=follow_ups.of(session.pk) if is_done and isinstance(work, Task) and work.launches else "",
        prompt=own.filter(pk=work.prompt_id).defer("text").first(),
        turn=turn,
        is_under_way=coming is not None or (restarted_itself and is_unfinished),
        answer_so_far=open_turn.answer if open_turn and has_arrived else "",
        exit_message=_exit_message(work, session),
        # A script that waits for a run is told of a limit at once.
        outwaits_account=isinstance(work, Task) and is_stalled,
        cap_pause=pause.explanation if pause and (pauses.is_holding(session.pk) or not has_arrived) else "",
        needs_person_for=session.waiting_for if _needs_person(session, is_stalled) else "",
    )


def _exit_message(work: Prompted, session: Session) -> str | None:
    """None while the work's launch runs, or a later one that was told to take the work up."""
    is_taken_up = work.prompt_id and session.prompts.filter(continues=work.prompt_id).exists()
    if session.is_running and (session.launch_id == work.launch_id or is_taken_up):
        return None
    return session.last_launch.exit_message


def _needs_person(session: Session, is_stalled: bool) -> bool:
    """A card tells a real wait from a request that a hook is about to answer."""
    if session.activity != Session.Activity.WAITING or session.waiting_for == cap_cards.HOLD:
        return False
    has_card = cards.pending().filter(session=session).exclude(kind=cap_cards.KIND).exists()
    return has_card or is_stalled or session.waiting_for in (screen.LOGIN, connection_cards.HOLD)
