"""Follows one prompt through a transcript, until its turn is over and no sub-agent is left to report."""

from enum import Enum, auto
from typing import Any

from claude_code.config_folder.config import section
from claude_code.terminal import paste
from claude_code.transcript import refusals
from claude_code.transcript.messages import Message, MessageKind, Record, messages_of, text_at, written_at
from claude_code.transcript.records import ANY_RECORD, Chunk

CLOCK_SLACK_S = 0.002  # transcripts keep whole milliseconds
UNFINISHED = (None, "tool_use", "pause_turn")


class Ending(Enum):
    ANSWERED = auto()
    API_ERROR = auto()
    ACCOUNT_REFUSED = auto()  # at its limit, or logged out
    INTERRUPTED = auto()


class Turn:
    """An `ending` can be undone by a sub-agent's report, until the CLI is idle or the turn `is_followed`."""

    def __init__(self, prompt: str, *, typed_at: float, go_on: str = "") -> None:
        """The message `go_on` takes up a turn that was cut short."""
        self._go_on = go_on
        self._prompt = prompt
        self._typed_at = typed_at
        self._response_id: Any = None
        self._has_last_word = False
        self.has_begun = False
        self.is_followed = False  # a person has gone on to something else
        self.ending: Ending | None = None
        self.answer = ""
        self.error = ""

    def read(self, chunk: Chunk) -> None:
        for _, record in chunk.records(ANY_RECORD):
            if self.is_followed or record.get("isSidechain") or record.get("isCompactSummary"):
                continue
            if not self.has_begun:
                self.has_begun = self._is_the_prompt(record)
            elif record.get("type") == "assistant":
                self._note_response(record)
            elif record.get("subtype") == "turn_duration":
                self._note_rest(record)
            else:
                for message in messages_of(record):
                    self._note_input(message)

    def _is_the_prompt(self, record: Record) -> bool:
        moment = written_at(record)
        if moment is None or moment.timestamp() + CLOCK_SLACK_S < self._typed_at:
            return False
        content = section(record, "message").get("content") if record.get("type") == "user" else None
        if isinstance(content, str):  # whatever it looks like
            return paste.arrived_as(self._prompt, content)
        said = [message.text for message in messages_of(record) if message.kind == MessageKind.USER]
        return any(paste.arrived_as(self._prompt, text) for text in said)

    def _note_response(self, record: Record) -> None:
        response, messages = section(record, "message"), messages_of(record)
        if record.get("isApiErrorMessage"):
            self.ending = Ending.ACCOUNT_REFUSED if refusals.cause(record) else Ending.API_ERROR
            self._has_last_word = False
            self.error = "\n".join(message.text for message in messages) or "The API failed."
            return
        if text_at(response, "model") == "<synthetic>":  # the CLI's own filler, as on a resume
            return
        for message in messages:
            self._has_last_word = message.kind != MessageKind.TOOL_CALL
            if message.kind == MessageKind.ASSISTANT:
                goes_on = self.answer and response.get("id") == self._response_id
                self.answer = f"{self.answer}\n\n{message.text}" if goes_on else message.text
                self._response_id = response.get("id")
        self.ending = None if response.get("stop_reason") in UNFINISHED else Ending.ANSWERED

    def _note_rest(self, record: Record) -> None:
        """The CLI counts the agents and workflows that are still to report."""
        if any(name.startswith("pending") and count for name, count in record.items()):
            self.ending = None
        elif self._has_last_word:  # a gateway may give no stop reason
            self.ending = Ending.ANSWERED

    def _note_input(self, message: Message) -> None:
        if (
            self.ending != Ending.ANSWERED
            and message.kind == MessageKind.USER
            and message.text == self._go_on
        ):
            self.ending = None
        elif message.kind in (MessageKind.USER, MessageKind.COMMAND) and self.ending:
            self.is_followed = True
        elif message.kind == MessageKind.NOTICE and message.text.startswith("[Request interrupted"):
            self.ending, self._has_last_word = Ending.INTERRUPTED, False
        elif message.kind == MessageKind.TOOL_RESULT or message.is_report:
            self.ending, self._has_last_word = None, False
