"""Decides how far a task or a run has got, from the turn of its prompt. It reads no clock or row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from automation.models import Work
from sessions_app.models import QueuedPrompt, Turn

State = Work.State

NO_ANSWER = "The agent went idle, and its transcript has no answer."
BY_A_PERSON = "It was interrupted in the terminal, or a hook stopped it."
UNCONFIRMED = "It was typed, but Claude Code did not confirm it. Look at the session before you retry."


@dataclass(frozen=True)
class Progress:
    state: str
    detail: str = ""
    answer: str = ""

    @property
    def is_final(self) -> bool:
        return self.state not in (State.RUNNING, State.WAITING, State.OVER_BUDGET)


@dataclass(frozen=True)
class Facts:
    """What is known of a task's or a run's prompt, and of its session."""

    prompt: QueuedPrompt | None  # None if it was removed
    turn: Turn | None = None  # the latest that worked on the prompt
    is_under_way: bool = False  # the prompt, or one that takes it up, has a turn still to come
    answer_so_far: str = ""
    exit_message: str | None = None  # of a session that has ended
    outwaits_account: bool = False  # its turn goes on when the account's limit or login allows
    cap_pause: str = ""  # why the spend cap holds it
    needs_person_for: str = ""
    follow_up: str = ""  # what the agent of a task that launched still does after the task's own turn


def of(facts: Facts) -> Progress:
    turn = facts.turn
    if facts.exit_message is not None:
        if turn and turn.outcome != Turn.Outcome.INTERRUPTED:
            return _outcome(turn)
        when = "while it worked on this" if turn else "before this reached it"
        detail = f"The session ended {when}. {facts.exit_message}".strip()
        return Progress(State.INTERRUPTED, detail, turn.answer if turn else "")
    if facts.is_under_way:
        return _under_way(facts)
    if turn and facts.outwaits_account and turn.outcome != Turn.Outcome.DONE:
        return Progress(State.RUNNING, f"It goes on when its account allows. {turn.error}".strip())
    if turn and facts.follow_up:
        return _under_way(facts) if facts.needs_person_for else Progress(State.RUNNING, facts.follow_up)
    if turn:
        return _outcome(turn)
    if facts.prompt is None:
        return Progress(State.CANCELLED, "Its prompt was removed from the session's queue.")
    is_unknown = facts.prompt.state == QueuedPrompt.State.UNKNOWN
    return Progress(State.INTERRUPTED, UNCONFIRMED if is_unknown else NO_ANSWER)


def _under_way(facts: Facts) -> Progress:
    if facts.cap_pause:
        return Progress(State.OVER_BUDGET, f"Paused at the spend cap. {facts.cap_pause}", facts.answer_so_far)
    if facts.needs_person_for:
        return Progress(State.WAITING, f"It needs a person: {facts.needs_person_for}.", facts.answer_so_far)
    return Progress(State.RUNNING, facts.prompt.detail if facts.prompt else "")


def _outcome(turn: Turn) -> Progress:
    if turn.outcome == Turn.Outcome.DONE:
        return Progress(State.DONE, "", turn.answer)
    if turn.outcome == Turn.Outcome.INTERRUPTED:
        return Progress(State.INTERRUPTED, turn.error or BY_A_PERSON, turn.answer)
    return Progress(State.FAILED, turn.error, turn.answer)


def of_unattended(seen: Progress, *, waits: bool, is_late: bool) -> Progress:
    """Unattended work ends with any state but running. With `waits`, what needs a person is no end."""
    if waits and not seen.is_final:
        seen = Progress(State.RUNNING, seen.detail, seen.answer)
    if is_late and seen.state == State.RUNNING:
        return Progress(State.TIMED_OUT, "It ran out of time.", seen.answer)
    return seen


def with_denials(seen: Progress, denied: Sequence[Mapping[str, str]]) -> Progress:
    if seen.state != State.DONE or not denied:
        return seen
    tools = ", ".join(sorted({denial["tool"] for denial in denied})[:5])
    count = "1 request was" if len(denied) == 1 else f"{len(denied)} requests were"
    return Progress(State.DENIED, f"{count} denied ({tools}), so it may not be done.", seen.answer)
