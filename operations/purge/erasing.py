"""The part of a purge that reaches beyond the transcript's own files."""

from core import audit
from operations.purge import places, scope
from sessions_app.launch import ending
from sessions_app.models import LaunchMode, Session
from transcripts.models import PendingPurge


def stop_sessions(actor: audit.Actor, conversation_id: str) -> None:
    """Stops the sessions that have the conversation open.

    An agent that ran on would keep the words on its screen, and write them to its transcript again.
    """
    running = Session.in_use().filter(claude_session_id=conversation_id)
    for session_id in list(running.exclude(launch__mode=LaunchMode.SHELL).values_list("pk", flat=True)):
        ending.stop(actor=actor, session_id=session_id)


def erase(pending: PendingPurge) -> None:
    found = scope.of(pending)
    for place in places.WITH_WORDS:
        place.erase(found)


def is_an_agent_busy() -> bool:
    running = Session.objects.filter(status=Session.Status.RUNNING)
    return running.filter(activity__in=[Session.Activity.STARTING, Session.Activity.WORKING]).exists()
