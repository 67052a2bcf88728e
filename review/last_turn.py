"""Finds the turn that a hand-off passes on: the last one that the agent still remembers."""

from dataclasses import dataclass, replace

from claude_code.terminal import paste
from claude_code.transcript import turns
from claude_code.transcript.messages import readable
from common.errors import NotFound
from review.models import HandOff
from sessions_app.models import QueuedPrompt, Session, Turn
from transcripts import conversations, stored_secrets
from transcripts.reading import rewinds

MAX_BYTES = 64 * 1024
CUT = "\n[The rest was too long to pass on.]"


@dataclass(frozen=True)
class LastTurn:
    """A turn's prompt and answer, as they are passed on."""

    turn_id: int | None  # None if it has no row
    outcome: str | None  # None if no turn has ended yet
    prompt: str
    answer: str = ""
    error: str = ""


def of(session: Session) -> LastTurn:
    """The session's last turn, with secrets masked. Before any has ended, it has only the launch's task."""
    found = _find(session) or LastTurn(None, None, _first_task(session))
    stored_secrets.load()
    return replace(
        found, prompt=_fitted(found.prompt), answer=_fitted(found.answer), error=_fitted(found.error)
    )


def _find(session: Session) -> LastTurn | None:
    try:
        transcript = conversations.transcript(session.claude_session_id)
    except NotFound:
        return _from_rows(session, rewinds.Rewound([]))
    rewound = rewinds.of(transcript)
    if found := _from_rows(session, rewound):
        return found
    # A conversation has no rows for the turns that it had outside this session.
    standing = [turn for turn in turns.split(transcript.chunks()) if turn.start_offset not in rewound]
    if session.activity in (Session.Activity.WORKING, Session.Activity.WAITING):
        standing = standing[:-1]
    return _from_transcript(session, standing[-1]) if standing else None


def _from_rows(session: Session, rewound: rewinds.Rewound) -> LastTurn | None:
    rows = session.turns.filter(conversation_id=session.claude_session_id).order_by("-id")
    for turn_id, offset in rows.values_list("id", "start_offset"):
        if offset is None or offset not in rewound:
            turn = Turn.objects.select_related("origin").get(pk=turn_id)
            is_first = turn.origin is not None and turn.origin.kind == QueuedPrompt.Kind.BOOT
            prompt = _first_task(session) if is_first else turn.prompt
            return LastTurn(turn.pk, turn.outcome, prompt, turn.answer, turn.error)
    return None


def _from_transcript(session: Session, turn: turns.TranscriptTurn) -> LastTurn:
    prompt = "\n\n".join(turn.prompts)
    boot = session.prompts.filter(kind=QueuedPrompt.Kind.BOOT).order_by("id").last()
    if boot and paste.arrived_as(boot.text, prompt):
        prompt = _first_task(session)
    return LastTurn(None, turn.outcome, prompt, turn.answer, turn.failure.message if turn.failure else "")


def _first_task(session: Session) -> str:
    """The task of the session's boot prompt, without the briefing of a persona or of a hand-off."""
    if handed := HandOff.objects.filter(pk=session.pk).first():
        return handed.task
    return session.launch.task if session.launch else ""


def _fitted(text: str) -> str:
    shown = readable(text, MAX_BYTES + 1).encode()
    return shown[:MAX_BYTES].decode(errors="ignore") + (CUT if len(shown) > MAX_BYTES else "")
