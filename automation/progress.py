"""How far a task or a run has got, by its transcript and its status file.

No hook is involved, so whatever happened while the server was down is found afterwards.
"""

import contextlib
import time
from dataclasses import dataclass
from pathlib import Path

from django.utils import timezone

from accounts_app import stalls
from automation.caps import cap_cards, pauses
from automation.models import Run, Task, Work
from claude_code.config_folder.status import Status
from claude_code.transcript.layout import find_transcript
from claude_code.transcript.lines import GrowingFile
from claude_code.transcript.turns import Ending, Turn
from sessions_app.models import QueuedPrompt, Session

State = Work.State

SETTLED_S = 0.3  # the transcript trails the status file
SILENT_END_S = 10.0  # idle for this long, a turn is over whatever its transcript lacks
DIALOG_S = 1.0
REQUEST_S = 4.0  # a request that a hook answers shows as a dialog for a moment

NO_ANSWER = "The agent went idle without an answer. It was interrupted, or a hook stopped it."
BY_A_PERSON = "It was interrupted in the terminal."
UNCONFIRMED = "It was typed, but Claude Code did not confirm it. Look at the session before you retry."


@dataclass(frozen=True)
class Progress:
    state: str
    detail: str = ""
    answer: str = ""
    is_about_to_change: bool = False

    @property
    def is_final(self) -> bool:
        return self.state not in (State.RUNNING, State.WAITING, State.OVER_BUDGET)


def begin(work: Work, session: Session, *, spent_usd: float = 0.0, offset: int = 0) -> None:
    """Its turn will be found past `offset` in the session's transcript."""
    work.state, work.started_at, work.spent_before_usd = State.RUNNING, timezone.now(), spent_usd
    work.session, work.launch_id = session, session.launch_id
    work.claude_session_id, work.transcript_offset = session.claude_session_id, offset
    work.save()


class Tracker:
    def __init__(self, work: Work) -> None:
        self._start_over(work)

    def _start_over(self, work: Work) -> None:
        self._conversation_id, self._offset = work.claude_session_id, work.transcript_offset
        self._file: GrowingFile | None = None
        self._turn: Turn | None = None

    def look(self, session: Session, work: Task | Run) -> Progress:
        if _has_moved(session, work):
            work.launch_id = session.launch_id
            work.save(update_fields=["launch_id"])
            self._start_over(work)
        is_live = session.is_running and session.launch_id == work.launch_id
        # First, so that the transcript is no older.
        status = session.last_launch.cli_status() if is_live else None
        idle_s = time.time() - status.changed_at if status and status.activity == "idle" else -1.0
        turn = self._read(session, work.prompt)
        if not is_live:
            return _outcome(turn) or Progress(State.INTERRUPTED, _obituary(session, turn), turn.answer)
        if turn.has_begun and session.claude_session_id != self._conversation_id:
            return _outcome(turn) or Progress(State.INTERRUPTED, "The conversation was cleared.", turn.answer)
        if idle_s >= 0 and _will_go_on(session, work, turn, idle_s):
            return Progress(State.RUNNING, f"It goes on when its account allows. {turn.error}".strip())
        if (outcome := _outcome(turn)) and (turn.is_followed or idle_s >= SETTLED_S):
            return outcome
        return _without_outcome(session, work.prompt, turn, status, idle_s)

    def _read(self, session: Session, prompt: QueuedPrompt | None) -> Turn:
        if self._turn is None:
            if prompt is None or prompt.sent_at is None:  # until it is typed, a person may edit it
                return Turn("", typed_at=0.0)
            self._turn = Turn(prompt.text, typed_at=prompt.sent_at.timestamp(), go_on=stalls.GO_ON)
        self._feed(session, self._turn)
        if not self._turn.has_begun and session.claude_session_id != self._conversation_id:
            self._conversation_id, self._offset, self._file = session.claude_session_id, 0, None
            self._feed(session, self._turn)
        return self._turn

    def _feed(self, session: Session, turn: Turn) -> None:
        if self._file is None and (
            path := find_transcript(Path(session.last_launch.config_dir), self._conversation_id)
        ):
            self._file = GrowingFile(path, self._offset)
        with contextlib.suppress(OSError):
            for chunk in self._file.new_chunks() if self._file else ():
                turn.read(chunk)


def _has_moved(session: Session, work: Work) -> bool:
    """A move to another account resumes the conversation in a new launch, and tells the agent to go on."""
    if not (session.is_running and session.launch_id != work.launch_id and work.prompt and work.started_at):
        return False
    return session.prompts.filter(text=stalls.GO_ON, created_at__gt=work.started_at).exists()


def _will_go_on(session: Session, work: Work, turn: Turn, idle_s: float) -> bool:
    """A task outwaits its account's limit. A script that waits for a run is told of it at once."""
    if not turn.has_begun or turn.is_followed or turn.ending == Ending.ANSWERED:
        return False
    if isinstance(work, Task) and turn.ending == Ending.ACCOUNT_REFUSED:
        return idle_s < SILENT_END_S or stalls.current().filter(session=session).exists() or _is_told(session)
    return _is_told(session)


def _is_told(session: Session) -> bool:
    return session.prompts.filter(state__in=QueuedPrompt.UNSENT, text=stalls.GO_ON).exists()


def _outcome(turn: Turn) -> Progress | None:
    if turn.ending is None:
        return None
    if turn.ending == Ending.ANSWERED:
        return Progress(State.DONE, "", turn.answer)
    if turn.ending == Ending.INTERRUPTED:
        return Progress(State.INTERRUPTED, BY_A_PERSON, turn.answer)
    return Progress(State.FAILED, turn.error, turn.answer)


def _without_outcome(
    session: Session, prompt: QueuedPrompt | None, turn: Turn, status: Status | None, idle_s: float
) -> Progress:
    if not turn.has_begun and prompt is None:
        return Progress(State.CANCELLED, "Its prompt was removed from the session's queue.")
    if not turn.has_begun and prompt and prompt.state == QueuedPrompt.State.UNKNOWN:
        return Progress(State.INTERRUPTED, UNCONFIRMED)
    now, is_held = time.time(), pauses.is_holding(session.pk)
    has_arrived = turn.has_begun or bool(prompt and prompt.state == QueuedPrompt.State.CONFIRMED)
    sent_s = now - prompt.sent_at.timestamp() if prompt and prompt.sent_at else idle_s
    if has_arrived and min(idle_s, sent_s) >= SILENT_END_S and not is_held:
        return Progress(State.INTERRUPTED, NO_ANSWER, turn.answer)
    if (pause := pauses.pause_of(session.pk)) and (is_held or not has_arrived):
        return Progress(State.OVER_BUDGET, f"Paused at the spend cap. {pause.explanation}", turn.answer)
    if session.activity == Session.Activity.WAITING and session.waiting_for != cap_cards.HOLD:
        noticed_at = session.activity_since.timestamp() if session.activity_since else 0.0
        if now - max(noticed_at, status.changed_at if status else 0.0) >= (
            REQUEST_S if has_arrived else DIALOG_S
        ):
            return Progress(State.WAITING, f"It needs a person: {session.waiting_for}.", turn.answer)
    detail = prompt.detail if prompt and not has_arrived else ""
    return Progress(State.RUNNING, detail, is_about_to_change=turn.has_begun and 0 <= idle_s < 1)


def _obituary(session: Session, turn: Turn) -> str:
    when = "while it worked on this" if turn.has_begun else "before this reached it"
    return f"The session ended {when}. {session.last_launch.exit_message}".strip()
