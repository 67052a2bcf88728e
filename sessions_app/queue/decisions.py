"""Decides what to do next with a session's queue, and which activity the session shows.

It reads no clock, row or socket.
"""

from dataclasses import dataclass
from enum import Enum, auto

from claude_code.config_folder.status import Activity
from node.observing.data import InputBox, Observation

SECOND_ENTER_AFTER_S = 1.5
TURN_STARTS_WITHIN_S = 5.0


class Step(Enum):
    NOTHING = auto()  # until the observation or a row changes
    WAIT = auto()  # time alone may change the answer
    TYPE = auto()
    CLEAR_THE_WAY = auto()
    REPORT_DRAFT = auto()
    SUBMIT_AGAIN = auto()
    CONFIRM = auto()
    GIVE_UP_PROMPT = auto()
    GIVE_UP_TURN = auto()


@dataclass(frozen=True)
class NextPrompt:
    """The prompt at the head of the queue."""

    is_being_edited: bool = False
    passes_pause: bool = False  # it belongs to the launch, or takes up the last turn


@dataclass(frozen=True)
class Queue:
    """A session's queue, at a moment when no prompt is on its way."""

    next: NextPrompt | None = None
    is_held: bool = False  # by a card or an account's trouble
    is_paused: bool = False
    has_unknown_prompt: bool = False  # the last one typed was never confirmed, which a person must look at
    turn_due_for_s: float | None = None  # a prompt has arrived, and its turn has not ended


@dataclass(frozen=True)
class Sending:
    """A prompt that has been typed and is not confirmed yet."""

    typed_s_ago: float
    is_command: bool = False
    settle_s: float = 0.3
    timeout_s: float = 15.0


def shown_activity(seen: Observation, *, hold: str, is_turn_due: bool) -> tuple[str, str]:
    """A session's `activity` and `waiting_for`."""
    if seen.activity == Activity.WAITING:
        return seen.activity, seen.waiting_for
    if hold:
        return Activity.WAITING, hold
    return Activity.WORKING if seen.activity == Activity.IDLE and is_turn_due else seen.activity, ""


def next_step(seen: Observation, queue: Queue) -> Step:
    if not seen.is_at_rest or queue.is_held:
        return Step.NOTHING
    if queue.turn_due_for_s is not None:
        return Step.GIVE_UP_TURN if queue.turn_due_for_s >= TURN_STARTS_WITHIN_S else Step.WAIT
    if queue.is_paused and not (queue.next and queue.next.passes_pause):
        return Step.NOTHING
    if seen.input_box == InputBox.RETURNED_PROMPT and not queue.has_unknown_prompt:
        return Step.CLEAR_THE_WAY  # even with nothing queued, or Enter would run a retried task twice
    if queue.next is None or seen.input_box == InputBox.ABSENT:
        return Step.NOTHING
    if queue.next.is_being_edited:
        return Step.WAIT
    if seen.input_box == InputBox.LIMIT_MENU:
        return Step.CLEAR_THE_WAY
    return Step.TYPE if seen.input_box == InputBox.EMPTY else Step.REPORT_DRAFT


def follow_up(seen: Observation, sending: Sending) -> Step:
    """A message is confirmed by a hook or by the transcript. Nothing reports a command."""
    has_taken_it = seen.activity in (Activity.WORKING, Activity.WAITING) or seen.input_box == InputBox.EMPTY
    if sending.is_command and sending.typed_s_ago >= sending.settle_s and has_taken_it:
        return Step.CONFIRM
    if sending.typed_s_ago > sending.timeout_s:
        return Step.GIVE_UP_PROMPT
    if sending.typed_s_ago > SECOND_ENTER_AFTER_S and seen.is_at_rest and seen.input_box == InputBox.DRAFT:
        return Step.SUBMIT_AGAIN
    return Step.WAIT
