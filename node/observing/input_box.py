"""Tells a person's draft from a prompt of Commander's that the CLI has put back in its input box.

The CLI does that after an Esc that comes before any output, and when a hook blocks the prompt.
"""

from claude_code.config_folder.status import Status
from claude_code.terminal import screen
from claude_code.transcript.turns import TranscriptTurn
from node.observing.data import InputBox


class DraftTracker:
    def __init__(self, unanswered_prompt: str) -> None:
        self._prompt = unanswered_prompt  # what may come back
        self._typed_at_status: Status | None = None
        self._returned: str | None = None

    def note_typed(self, prompt: str, status: Status | None) -> None:
        self._prompt, self._typed_at_status = prompt, status

    def note_turn(self, turn: TranscriptTurn) -> None:
        if turn.responses or turn.outcome:
            self._prompt = ""

    def input_box(self, draft: str | None, resting: Status | None) -> InputBox:
        """`resting` is the status of a CLI that is at rest. Only its first rest after a prompt counts."""
        if draft is None:
            return InputBox.ABSENT
        before = self._typed_at_status
        if self._prompt and resting and not (before and before.changed_at == resting.changed_at):
            self._returned = draft if screen.shows_prompt(draft, self._prompt) else None
            self._prompt = ""
        if draft == self._returned:
            return InputBox.RETURNED_PROMPT
        self._returned = None
        return InputBox.DRAFT if draft else InputBox.EMPTY
