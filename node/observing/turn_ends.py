"""Decides when a turn is over, from the CLI's status, its transcript and its input box.

It reads no clock, file or socket. Times are seconds on any one steady clock.
"""

from claude_code.config_folder.status import Activity, Status
from claude_code.terminal import screen
from claude_code.transcript.turns import TranscriptTurn, TurnOutcome

TRANSCRIPT_LAG_S = 0.25  # a transcript trails the status file by up to 0.15 s
INTERRUPTION_S = 1.0  # sub-agents outlive Esc, and keep the CLI busy
SILENCE_S = 5.0  # after this long, a turn is over whatever its transcript lacks


class RestTimer:
    """Measures for how long neither the status nor the transcript's turn has changed."""

    def __init__(self) -> None:
        self._seen: object = None
        self._since = 0.0

    def rested_for(self, status: Status, turn: TranscriptTurn | None, now: float) -> float:
        """The status's own time shows a whole turn that passed between two looks."""
        seen = (status.activity, status.changed_at, turn and (turn.key, turn.ended_at))
        is_just_closed = turn is None and isinstance(self._seen, tuple) and self._seen[:2] == seen[:2]
        if seen != self._seen and not is_just_closed:
            self._since = now
        self._seen = seen
        return now - self._since


def is_over(turn: TranscriptTurn, activity: Activity, draft: str | None, rested_s: float) -> bool:
    if rested_s < TRANSCRIPT_LAG_S:
        return False
    if activity == Activity.WORKING:
        return turn.outcome == TurnOutcome.INTERRUPTED and rested_s >= INTERRUPTION_S
    if activity == Activity.WAITING:  # a failure may open a menu; any other dialog is a part of its turn
        return turn.outcome == TurnOutcome.FAILED
    return turn.outcome is not None or _has_returned(turn, draft) or rested_s >= SILENCE_S


def _has_returned(turn: TranscriptTurn, draft: str | None) -> bool:
    """Whether Esc came before any output. The CLI then records nothing, and puts the prompt back."""
    if not draft or not turn.prompts or turn.outcome is not None:
        return False
    return screen.shows_prompt(draft, turn.prompts[0])
