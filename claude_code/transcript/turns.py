"""Splits a transcript into turns.

A turn runs from a prompt to the moment when the agent has nothing left to do, so it includes the reports
of its sub-agents. No record marks that moment in every case. The last turn therefore stays open until
another begins, or until the caller, who can see that the CLI is at rest, closes it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from claude_code.config_folder.config import section
from claude_code.transcript import failures
from claude_code.transcript.failures import ApiFailure
from claude_code.transcript.messages import Message, MessageKind, Record, messages_of, text_at, written_at
from claude_code.transcript.records import ANY_RECORD, Chunk

MAX_ANSWER = 1_000_000
UNFINISHED = (None, "tool_use", "pause_turn")
INTERRUPTION = "[Request interrupted"
FILLER_MODEL = "<synthetic>"  # the CLI's own words, as on a resume
REPORT_JOINS_WITHIN_S = 1.0  # a report that was due during a turn is delivered just after it


class TurnOutcome(StrEnum):
    DONE = "done"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class TranscriptTurn:
    """One turn, as far as it has been read. Its times are the transcript's, in seconds since the epoch."""

    key: str  # the id of its first record
    start_offset: int
    end_offset: int
    started_at: float
    ended_at: float
    prompts: tuple[str, ...] = ()  # none if a report or the CLI began it; several if more were typed into it
    answer: str = ""
    responses: int = 0
    outcome: TurnOutcome | None = None  # in an open turn: how it would end if nothing followed
    failure: ApiFailure | None = None
    conversation_id: str = ""


class TurnSplitter:
    """Takes a transcript's chunks in order, and collects the turns that have `ended`."""

    def __init__(self, *, since: float = 0.0) -> None:
        self.open: TranscriptTurn | None = None
        self.ended: list[TranscriptTurn] = []
        self.model = ""  # the one that last answered
        self.since = since  # until the first turn, older records are an earlier launch's or a fork's copies
        self._unanswered: TranscriptTurn | None = (
            None  # a command or a report, which is a turn only if it is answered
        )
        self._response_id: object = None
        self._has_last_word = False
        self._awaits_reports = False

    def read(self, chunk: Chunk) -> None:
        for offset, record in chunk.records(ANY_RECORD):
            moment = written_at(record)
            if moment is None or moment.timestamp() < self.since:
                continue
            if not record.get("isSidechain") and not record.get("isCompactSummary"):
                at = moment.timestamp()
                key = text_at(record, "uuid")[:64] or f"{at}:{offset}"
                self._note(record, TranscriptTurn(key, offset, offset, started_at=at, ended_at=at))
            if self.open:
                self.since = 0.0
        self._update(end_offset=chunk.end)

    def close(self) -> None:
        """Ends the open turn. One that has no outcome by now was cut short."""
        if self.open:
            self.ended.append(replace(self.open, outcome=self.open.outcome or TurnOutcome.INTERRUPTED))
        self.open = self._unanswered = None
        self._has_last_word = self._awaits_reports = False

    def _note(self, record: Record, here: TranscriptTurn) -> None:
        """`here` is the turn that would begin with this record."""
        if record.get("type") == "assistant":
            self._note_response(record, here)
        elif record.get("subtype") == "turn_duration":
            self._note_rest(record, here)
        else:
            for message in _inputs_of(record):
                self._note_input(message, record, here)

    def _note_input(self, message: Message, record: Record, here: TranscriptTurn) -> None:
        turn = self.open
        is_under_way = bool(turn and turn.outcome is None)
        if message.kind == MessageKind.USER and not message.attached:
            joins = is_under_way and (self._awaits_reports or record.get("type") == "attachment")
            if turn and joins:
                self._update(prompts=(*turn.prompts, message.text))
            else:
                self._begin(replace(here, prompts=(message.text,)))
        elif message.kind == MessageKind.COMMAND and not (is_under_way and turn and turn.responses):
            self._close_before(here)
            self._unanswered = replace(here, prompts=(message.text,))
        elif message.is_report:
            self._note_report(here)
        elif message.kind == MessageKind.NOTICE and message.text.startswith(INTERRUPTION):
            self._has_last_word = False
            self._update(outcome=TurnOutcome.INTERRUPTED, ended_at=here.ended_at)
        elif message.kind == MessageKind.TOOL_RESULT and turn and turn.outcome != TurnOutcome.INTERRUPTED:
            self._go_on(here)

    def _note_report(self, here: TranscriptTurn) -> None:
        """The model does not answer every report. On a resume, for one, the CLI only notes the lost jobs."""
        turn = self.open
        was_due = turn is not None and here.started_at - turn.ended_at < REPORT_JOINS_WITHIN_S
        if turn and turn.outcome is None:
            self._go_on(here)
        elif not (turn and turn.outcome == TurnOutcome.DONE and was_due):
            self._close_before(here)
            self._unanswered = here

    def _note_response(self, record: Record, here: TranscriptTurn) -> None:
        response = section(record, "message")
        is_error = bool(record.get("isApiErrorMessage"))
        if text_at(response, "model") == FILLER_MODEL and not is_error:
            return
        turn = self.open or self._unanswered or here
        self.open, self._unanswered = turn, None
        if turn.outcome == TurnOutcome.INTERRUPTED:  # the rest of a response that Esc cut off
            return
        if is_error:
            self._has_last_word = False
            self._update(outcome=TurnOutcome.FAILED, failure=failures.parse(record), ended_at=here.ended_at)
            return
        self.model = text_at(response, "model")[:200] or self.model
        answer = turn.answer
        for message in messages_of(record):
            self._has_last_word = message.kind != MessageKind.TOOL_CALL
            if message.kind == MessageKind.ASSISTANT:
                goes_on = answer and response.get("id") == self._response_id
                answer = f"{answer}\n\n{message.text}" if goes_on else message.text
                self._response_id = response.get("id")
        self._update(
            answer=answer[:MAX_ANSWER],
            responses=turn.responses + 1,
            outcome=None if response.get("stop_reason") in UNFINISHED else TurnOutcome.DONE,
            failure=None,
            ended_at=here.ended_at,
        )

    def _note_rest(self, record: Record, here: TranscriptTurn) -> None:
        """In this record the CLI counts the agents and workflows that are still to report."""
        if self.open is None:
            return
        self._awaits_reports = any(name.startswith("pending") and count for name, count in record.items())
        if self.open.outcome in (TurnOutcome.FAILED, TurnOutcome.INTERRUPTED):
            if self._awaits_reports:  # the CLI will stay busy for them, but this turn is over
                self._close_before(here)
        elif self._awaits_reports:
            self._update(outcome=None)
        elif self._has_last_word:  # a gateway may give no stop reason
            self._update(outcome=TurnOutcome.DONE, ended_at=here.ended_at)

    def _begin(self, turn: TranscriptTurn) -> None:
        self._close_before(turn)
        self.open = turn

    def _close_before(self, here: TranscriptTurn) -> None:
        self._update(end_offset=here.start_offset)
        self.close()

    def _go_on(self, here: TranscriptTurn) -> None:
        self._has_last_word = False
        self._update(outcome=None, ended_at=here.ended_at)

    def _update(self, **fields: Any) -> None:
        if self.open:
            self.open = replace(self.open, **fields)


def _inputs_of(record: Record) -> list[Message]:
    """A person's message is a prompt, even if it begins like one of the CLI's own notes."""
    messages, content = messages_of(record), section(record, "message").get("content")
    if section(record, "origin").get("kind") != "human" or not isinstance(content, str):
        return messages
    is_command = any(one.kind == MessageKind.COMMAND and one.text.startswith("/") for one in messages)
    if any(one.kind == MessageKind.USER for one in messages) or (is_command and content.endswith(">")):
        return messages
    return [Message(MessageKind.USER, content)]


def split(chunks: Iterable[Chunk]) -> list[TranscriptTurn]:
    """The turns of a transcript that is no longer written to."""
    splitter = TurnSplitter()
    for chunk in chunks:
        splitter.read(chunk)
    splitter.close()
    return splitter.ended
