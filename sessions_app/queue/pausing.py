"""Pauses a session's queue, and lets it go on.

A person pauses it until they resume it. A turn that fails or is interrupted pauses it too, until someone
resumes it, sends a prompt or types one.
"""

from django.db import transaction

from core import audit, changes
from sessions_app import privacy
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, Session, Turn

REASONS: dict[str, str] = {
    Turn.Outcome.FAILED: "A turn failed.",
    Turn.Outcome.INTERRUPTED: "A turn was interrupted.",
}


def reason(session: Session) -> str | None:
    """Why the queue is paused, or None if it is not."""
    if session.paused_by:
        return f"Paused by {session.paused_by}."
    if turn := session.paused_after:
        return f"{REASONS[turn.outcome]} {turn.error_summary}".strip()
    return None


@transaction.atomic
def pause(*, actor: audit.Actor, session: Session) -> None:
    """A prompt that has been typed is not taken back."""
    if Session.objects.filter(pk=session.pk, paused_by="").update(paused_by=audit.name_of(actor)):
        audit.record(actor, "queue.pause", session)
        changes.announce(SESSIONS_TOPIC, PROMPTS_TOPIC)


@transaction.atomic
def resume(*, actor: audit.Actor, session: Session) -> None:
    privacy.require_may_prompt(actor, session)
    paused = Session.objects.filter(pk=session.pk).exclude(paused_by="", paused_after=None)
    if paused.update(paused_by="", paused_after=None):
        audit.record(actor, "queue.resume", session)
        changes.announce(SESSIONS_TOPIC, PROMPTS_TOPIC)


def lift(session: Session) -> bool:
    """Ends the pause that a turn began, and leaves a person's. Returns whether there was one."""
    session.paused_after = None
    if Session.objects.filter(pk=session.pk).exclude(paused_after=None).update(paused_after=None):
        changes.announce(SESSIONS_TOPIC, PROMPTS_TOPIC)
        return True
    return False
