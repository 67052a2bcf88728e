"""Stores the turns that the node reports, links each to its prompt, and pauses the queue after a bad one."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

from django.db import transaction
from django.utils import timezone

from claude_code.terminal import paste
from claude_code.transcript.failures import ApiFailure, Cause
from claude_code.transcript.messages import readable
from claude_code.transcript.records import storable
from claude_code.transcript.turns import TranscriptTurn, TurnOutcome
from core import changes
from node.observing.data import Observation
from sessions_app import unread
from sessions_app.models import SESSIONS_TOPIC, Launch, QueuedPrompt, Session, Turn
from sessions_app.queue import pausing, prompt_queue
from sessions_app.terminal import typists

MAX_SUMMARY = 300
ESC_WITHIN_S = 15
NEVER_BEGAN = "Claude Code took the prompt, and began no turn. A hook may have stopped it."
LAUNCH_ENDED = "The session ended during it."

# Each is told of a turn that no later prompt has overtaken, in the transaction that stores it and
# after the queue has been paused for it.
listeners: list[Callable[[Session, Turn, ApiFailure | None], None]] = []  # set in commander_site.wiring
# Each is told of every turn as it is stored, with the queued prompt that began it and its prompts' sources.
recorders: list[Callable[[Session, Turn, QueuedPrompt | None, list[str]], None]] = []  # set there too


def store(session: Session, seen: Observation, *, has_launch_ended: bool) -> None:
    """Stores an observation's ended turns, each once. The caller has locked the session's row."""
    known = set(
        session.turns.filter(key__in=[one.key for one in seen.ended_turns]).values_list("key", flat=True)
    )
    new = list({one.key: one for one in seen.ended_turns if one.key not in known}.values())
    session.model = storable(seen.model) or session.model  # for the recorders; the caller stores it
    typed = session.last_launch.typed_prompt
    # Of several with the same words, only the latest can be the one that was typed last.
    candidates = [*new, *filter(None, [seen.open_turn])]
    own = next((one for one in reversed(candidates) if typed and _has_prompt(one, typed.text)), None)
    # What came before the latest prompt has been dealt with by whoever sent that.
    latest_prompt = max((number for number, one in enumerate(candidates) if one.prompts), default=0)
    for number, read in enumerate(new):
        was_cut_off = has_launch_ended and read is new[-1] and read.outcome == TurnOutcome.INTERRUPTED
        turn = _row(session, read, error=LAUNCH_ENDED if was_cut_off else "")
        _add(session, turn, typed if read is own else None, prompts=len(read.prompts))
        if number >= latest_prompt and not was_cut_off:
            _conclude(session, turn, read.failure, was_asked_for=bool(read.prompts))
    if has_launch_ended and own is None and _is_confirmed(typed):
        _add(session, _unrecorded(session, LAUNCH_ENDED), typed)


@transaction.atomic
def give_up_due_turn(session: Session, *, has_transcript: bool) -> None:
    """Stops waiting for the turn of a prompt that arrived. Without a transcript, no turn can be known."""
    running = Session.objects.filter(pk=session.pk, launch=session.launch_id, status=Session.Status.RUNNING)
    current = running.select_for_update(no_key=True).first()
    if current is None or not _is_confirmed(typed := current.last_launch.typed_prompt):
        return
    if has_transcript:
        turn = _unrecorded(current, NEVER_BEGAN)
        _add(current, turn, typed)
        _conclude(current, turn, None, was_asked_for=True)
    Launch.objects.filter(pk=current.last_launch.pk).update(typed_prompt=None)
    changes.announce(SESSIONS_TOPIC)


def report_cut_off(session: Session) -> None:
    """Makes news of the turn that a launch was in, when the launch has ended without a stop."""
    if session.is_evaluation:
        return
    cut_off = session.turns.filter(launch=session.last_launch.pk, error=LAUNCH_ENDED, news_at=None)
    cut_off.update(news_at=timezone.now(), awaits_notifying=True)


def _is_confirmed(prompt: QueuedPrompt | None) -> bool:
    return prompt is not None and prompt.state == QueuedPrompt.State.CONFIRMED and not prompt.is_command


def _has_prompt(read: TranscriptTurn, text: str) -> bool:
    return any(paste.arrived_as(text, prompt) for prompt in read.prompts)


def _row(session: Session, read: TranscriptTurn, *, error: str) -> Turn:
    return Turn(
        session=session,
        launch_id=session.launch_id,
        key=storable(read.key),
        conversation_id=read.conversation_id,
        start_offset=read.start_offset,
        end_offset=read.end_offset,
        prompt=storable("\n\n".join(read.prompts)),
        answer=storable(read.answer),
        has_output=read.responses > 0,
        outcome=read.outcome or Turn.Outcome.INTERRUPTED,
        error=readable(read.failure.message, len(read.failure.message)) if read.failure else error,
        cause=read.failure.cause if read.failure else "",
        started_at=datetime.fromtimestamp(read.started_at, UTC),
        ended_at=datetime.fromtimestamp(read.ended_at, UTC),
    )


def _unrecorded(session: Session, error: str) -> Turn:
    """A turn of which the transcript has nothing."""
    typed, now = session.last_launch.typed_prompt, timezone.now()
    assert typed is not None
    return Turn(
        session=session,
        launch_id=session.launch_id,
        key=f"prompt {typed.typing_key}",
        conversation_id=session.claude_session_id,
        prompt=typed.text,
        outcome=Turn.Outcome.INTERRUPTED,
        error=error,
        started_at=now,
        ended_at=now,
    )


def _add(session: Session, turn: Turn, typed: QueuedPrompt | None, *, prompts: int = 1) -> None:
    """Saves a turn as the session's last. `typed` is the queued prompt that began it, if one did."""
    previous = session.last_turn
    sources: list[str] = [typed.source] if typed else []
    sources += [QueuedPrompt.Source.PERSON] * (prompts - len(sources))  # those typed in the terminal
    if typed:
        prompt_queue.confirm(session.last_launch, [typed.text])
        Launch.objects.filter(pk=session.last_launch.pk).update(typed_prompt=None)
        turn.origin_id = typed.continues_id or typed.pk
        if typed.kind == QueuedPrompt.Kind.BOOT:
            turn.prompt = session.last_launch.task
    if previous and _takes_up(previous, turn, typed):
        turn.prompt, turn.origin_id = previous.prompt, previous.origin_id
        turn.has_output |= previous.has_output
    elif previous and not typed and not turn.prompt and previous.conversation_id == turn.conversation_id:
        # It answers a background job's report. It shows the agent's last prompt, which is not to be repeated.
        turn.prompt, turn.has_output = previous.prompt, True
    turn.summary = readable(turn.answer, MAX_SUMMARY)
    if _is_news(turn) and not session.is_evaluation:
        turn.news_at, turn.awaits_notifying = timezone.now(), True
    turn.save()
    session.last_turn = turn
    session.save(update_fields=["last_turn"])
    for recorder in recorders:
        recorder(session, turn, typed, sources)


def _is_news(turn: Turn) -> bool:
    """Nobody waits for the answer to a boot prompt with no task, or for a turn that a stop cut off."""
    if turn.outcome == Turn.Outcome.DONE:
        return bool(turn.prompt) or turn.origin is None or turn.origin.kind != QueuedPrompt.Kind.BOOT
    return turn.error != LAUNCH_ENDED


def _takes_up(previous: Turn, turn: Turn, typed: QueuedPrompt | None) -> bool:
    """Whether a turn goes on with an unfinished one: when told to, at a limit's reset, or when sent again."""
    if previous.outcome == Turn.Outcome.DONE:
        return False
    if typed:
        return typed.kind == QueuedPrompt.Kind.GO_ON
    if not turn.prompt:
        return previous.cause == Cause.LIMIT
    asked = previous.origin.text if previous.origin else previous.prompt
    return paste.skeleton(asked) == paste.skeleton(turn.prompt)


def _conclude(session: Session, turn: Turn, failure: ApiFailure | None, *, was_asked_for: bool) -> None:
    """A turn that only took in a background job's report does not end a pause."""
    if turn.outcome != Turn.Outcome.DONE:
        Session.objects.filter(pk=session.pk).update(paused_after=turn)
    elif was_asked_for:
        pausing.lift(session)
    if turn.outcome == Turn.Outcome.INTERRUPTED and not turn.error:
        pressed_esc = typists.since(session.pk, time.monotonic() - ESC_WITHIN_S)
        unread.mark_read_by_name(pressed_esc or "", session, turn.pk)
    for listener in listeners:
        listener(session, turn, failure)
