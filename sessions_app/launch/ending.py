"""The end of a launch, whether it was asked for or not."""

import contextlib
import logging
import signal
from collections.abc import Callable
from typing import Any

import psutil
from django.db import transaction
from django.utils import timezone

from common.errors import NotFound
from core import audit, changes
from node.holder import client as holder
from sessions_app import checkpoints, conversations, locks
from sessions_app.models import SESSIONS_TOPIC, Launch, Session
from sessions_app.places import Places
from sessions_app.queue import prompt_queue

logger = logging.getLogger(__name__)

LAST_LINES = 6
MAX_LAST_WORDS = 600
VANISHED = "The terminal is gone, as happens when the machine restarts. Resume the session to go on."
PARKED = "Parked, because it was archived and quiet. Resume the session to go on."
SIGNAL_EXITS = {128 + number for number in (signal.SIGHUP, signal.SIGKILL, signal.SIGTERM)}

# By the name in a launch part's `Undo(name, argument)`. After a crash one may run twice.
undo_handlers: dict[str, Callable[[Any], None]] = {}  # set in commander_site.wiring


def stop(*, actor: audit.Actor, session_id: int) -> None:
    """Ends the whole process tree. A session that is not running stays as it is."""
    with locks.holding(session_id) as session:
        if not session.is_running or session.launch_id is None:
            return
        audit.record(actor, "session.stop", session)
        _end_processes(session)
        if session.is_attached:
            ends_it = f"`claude stop {session.last_launch.daemon_short}` ends it"
            finish(session, f"Detached by {actor}. The agent goes on in the background; {ends_it}.")
        else:
            finish(session, f"Stopped by {actor}.")


def park(session: Session) -> None:
    """The caller holds the lock of a running session."""
    audit.record(audit.SYSTEM, "session.park", session)
    _end_processes(session)
    finish(session, PARKED, status=Session.Status.PARKED)


def refuse(session: Session, reason: str) -> None:
    """Ends a launch that turned out to be unsafe. The caller holds the lock of a running session."""
    audit.record(audit.SYSTEM, "session.stop", session)
    _end_processes(session)
    finish(session, reason)


def _end_processes(session: Session) -> None:
    assert session.launch_id is not None
    places = Places(session.launch_id)
    seen = None if session.is_shell else checkpoints.take(places)
    try:
        holder.Holder(places.socket).stop()
    except (holder.HolderGone, holder.HolderTimeout):
        holder.sweep(places.terminal)
    checkpoints.keep_as_last(places, seen)


def notice_vanished() -> None:
    """Ends the launches whose holder has gone, without waiting for the supervisor to come to them."""
    for session_id in list(
        Session.objects.filter(status=Session.Status.RUNNING).values_list("pk", flat=True)
    ):
        with contextlib.suppress(NotFound), locks.holding(session_id) as session:
            try:
                if session.is_running and session.launch_id:
                    holder.Holder(Places(session.launch_id).socket).has_typed("")
            except (holder.HolderTimeout, holder.HolderIncompatible):
                pass
            except holder.HolderGone:
                finish(session)


def finish(session: Session, message: str = "", *, status: str = Session.Status.STOPPED) -> None:
    """Tidies up after a launch whose holder has ended. The caller holds the session's lock."""
    assert session.launch_id is not None
    places = Places(session.launch_id)
    ending = holder.read_ending(places.terminal)
    if ending is None:
        holder.sweep(places.terminal)
    if not session.is_shell:
        conversations.Follower().read(session)
        if _exit_code(ending) in (None, 0, *SIGNAL_EXITS):  # after an error, its last words matter more
            checkpoints.keep_as_last(places, holder.read_ending(places.checkpoint))
    for step in session.last_launch.undo:
        try:
            undo_handlers[step["handler"]](step["argument"])
        except Exception:
            logger.exception("Could not undo %s of session %s", step["handler"], session.pk)
    places.remove_runtime()
    interrupted = not message and not session.archived and _was_interrupted(session, ending)
    with transaction.atomic():
        message = message or _explain(session, ending)
        if undelivered := prompt_queue.settle(session):
            message += f"\nNot delivered: {'; '.join(undelivered[:5])}"
        Session.objects.filter(pk=session.pk).update(
            status=status, interrupted=interrupted, activity="", waiting_for="", activity_since=None
        )
        Launch.objects.filter(pk=session.launch_id).update(
            state=Launch.State.ENDED,
            is_reachable=True,
            pid=None,
            undo=[],
            ended_at=timezone.now(),
            exit_code=_exit_code(ending),
            exit_message=message,
        )
        changes.announce(SESSIONS_TOPIC)


def _exit_code(ending: holder.Ending | None) -> int | None:
    """As a shell reports it. A program that was told to stop has none, since that is no failure."""
    if ending is None or ending.stopped:
        return None
    return 128 + ending.signal if ending.signal else ending.exit_code


def _was_interrupted(session: Session, ending: holder.Ending | None) -> bool:
    """A shutdown signals every process at once, so the program may seem to have left by itself."""
    if ending is None or ending.stopped or ending.signal is not None or ending.exit_code in SIGNAL_EXITS:
        return True
    return (
        session.last_launch.started_at is not None
        and session.last_launch.started_at.timestamp() < psutil.boot_time()
    )


def _explain(session: Session, ending: holder.Ending | None) -> str:
    if ending is None:
        return VANISHED
    program = "The shell" if session.is_shell else "Claude Code"
    code = _exit_code(ending)
    if code is None or ending.signal or code in SIGNAL_EXITS:
        cause = f"signal {code - 128}" if code else "a signal"
        step = "Restart" if session.is_shell else "Resume"
        return f"{program} was ended from outside Commander, by {cause}. {step} the session to go on."
    if session.is_shell or (ending.exit_code == 0 and session.activity != Session.Activity.STARTING):
        return f"{program} exited with code {ending.exit_code}."
    lines = [line.strip() for line in ending.text.splitlines() if any(map(str.isalnum, line))]
    last_words = "\n".join(lines[-LAST_LINES:])[-MAX_LAST_WORDS:]
    said = f"It said:\n{last_words}" if last_words else "It printed nothing."
    advice = "Mend the cause, then resume the session."
    return f"{program} exited with code {ending.exit_code}. {said}\n{advice}"
