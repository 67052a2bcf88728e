"""The end of a launch, whether it was asked for or not."""

import logging
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils import timezone

from core import audit, changes
from sessions_app import conversations, locks, prompt_queue
from sessions_app.holder import client as holder
from sessions_app.models import SESSIONS_TOPIC, Session
from sessions_app.places import Places

logger = logging.getLogger(__name__)

LAST_LINES = 6
MAX_LAST_WORDS = 600
VANISHED = "The terminal is gone, as happens when the machine restarts. Resume the session to go on."

_undo_handlers: dict[str, Callable[[Any], None]] = {}


def register_undo(name: str, handler: Callable[[Any], None]) -> None:
    """For a launch part's `Undo(name, argument)`. After a crash it may run twice."""
    _undo_handlers[name] = handler


def stop(*, actor: audit.Actor, session_id: int) -> None:
    """Ends the whole process tree. A session that is not running stays as it is."""
    with locks.holding(session_id) as session:
        if not session.is_running or session.launch_id is None:
            return
        audit.record(actor, "session.stop", session)
        places = Places(session.launch_id)
        try:
            holder.Holder(places.socket).stop()
        except (holder.HolderGone, holder.HolderTimeout):
            holder.sweep(places.terminal)
        finish(session, f"Stopped by {actor}.")


def finish(session: Session, message: str = "") -> None:
    """Tidies up after a launch whose holder has ended. The caller holds the session's lock."""
    assert session.launch_id is not None
    places = Places(session.launch_id)
    ending = holder.read_ending(places.terminal)
    if ending is None:
        holder.sweep(places.terminal)
    if not session.is_shell:
        conversations.Follower().read(session)
    for step in session.undo:
        try:
            _undo_handlers[step["handler"]](step["argument"])
        except Exception:
            logger.exception("Could not undo %s of session %s", step["handler"], session.pk)
    places.remove_runtime()
    # A program that was told to stop exits with the signal's code, which is no failure.
    exit_code = ending.exit_code if ending and not ending.stopped else None
    with transaction.atomic():
        message = message or _explain(session, ending)
        if undelivered := prompt_queue.settle(session):
            message += f"\nNot delivered: {'; '.join(undelivered[:5])}"
        Session.objects.filter(pk=session.pk).update(
            status=Session.Status.STOPPED,
            activity="",
            waiting_for="",
            activity_since=None,
            pid=None,
            holder_pid=None,
            undo=[],
            stopped_at=timezone.now(),
            exit_code=exit_code,
            exit_message=message,
        )
        changes.announce(SESSIONS_TOPIC)


def _explain(session: Session, ending: holder.Ending | None) -> str:
    if ending is None:
        return VANISHED
    program = "The shell" if session.is_shell else "Claude Code"
    if ending.stopped or ending.signal is not None:
        cause = f"signal {ending.signal}" if ending.signal else "a signal"
        return f"{program} was ended from outside Commander, by {cause}. Resume the session to go on."
    if session.is_shell or (ending.exit_code == 0 and session.activity != Session.Activity.STARTING):
        return f"{program} exited with code {ending.exit_code}."
    lines = [line.strip() for line in ending.text.splitlines() if any(map(str.isalnum, line))]
    last_words = "\n".join(lines[-LAST_LINES:])[-MAX_LAST_WORDS:]
    said = f"It said:\n{last_words}" if last_words else "It printed nothing."
    return f"{program} exited with code {ending.exit_code}. {said}\nMend the cause, then launch the session again."
