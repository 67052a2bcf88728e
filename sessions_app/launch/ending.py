"""The end of a launch, whether it was asked for or not."""

import contextlib

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from common.errors import NotFound
from core import audit, changes, nodes
from node.launches.data import Presence, ProgramExit
from node.wire.data import HOST_FAILURES, HostUnreachable
from sessions_app import locks, turns
from sessions_app.launch import preparation, undoing
from sessions_app.models import SESSIONS_TOPIC, Launch, Session
from sessions_app.monitoring import recording
from sessions_app.queue import prompt_queue

LAST_LINES = 6
MAX_LAST_WORDS = 600
VANISHED = "The terminal is gone, as happens when the machine restarts. Resume the session to go on."
STOP_WAITS = "The session's host is offline. The session is stopped as soon as the host is back."
PARKED = "Parked, because it was archived and quiet. Resume the session to go on."


class StopWaits(HostUnreachable):
    """The stop is stored, and is carried out when the host is back."""


def stop(*, actor: audit.Actor, session_id: int) -> None:
    """Ends a session's whole process tree, or its preparation. Any other session stays as it is."""
    preparation.cancel(actor=actor, session_id=session_id)  # its launcher may hold the lock throughout
    with locks.holding(session_id) as session:
        preparation.cancel(actor=actor, session_id=session_id)  # one that was accepted during the wait
        if not session.is_running or session.launch_id is None:
            return
        if not session.last_launch.stop_wanted_by:
            audit.record(actor, "session.stop", session)
        try:
            carry_out_stop(session, by=audit.name_of(actor))
        except HostUnreachable as error:
            unasked = Launch.objects.filter(pk=session.launch_id, stop_wanted_by="")
            if unasked.update(stop_wanted_by=audit.name_of(actor)):
                changes.announce(SESSIONS_TOPIC)
            raise StopWaits(STOP_WAITS) from error


def stop_with_children(*, actor: audit.Actor, session_id: int) -> None:
    """Stops a session, and all below it. Each goes before its children, so that it starts no more."""
    waits, due = None, [session_id]
    for member_id in due:
        try:
            stop(actor=actor, session_id=member_id)
        except StopWaits as error:
            waits = error
        except NotFound:
            if member_id == session_id:
                raise
        due.extend(Session.objects.filter(parent=member_id).values_list("pk", flat=True))
    if waits:
        raise waits


def stop_owned_by(actor: audit.Actor, owner: User) -> None:
    """Stores a stop for each of a person's sessions, which the monitor carries out. It waits for no host."""
    unended = Launch.objects.filter(session__owner=owner, stop_wanted_by="").exclude(state=Launch.State.ENDED)
    for launch in unended.select_related("session"):
        audit.record(actor, "session.stop", launch.session)
    if unended.update(stop_wanted_by=audit.name_of(actor)):
        changes.announce(SESSIONS_TOPIC)


def carry_out_stop(session: Session, *, by: str) -> None:
    """The caller holds the lock of a running session."""
    _end_processes(session)
    if session.is_attached:
        ends_it = f"`claude stop {session.last_launch.daemon_short}` ends it"
        finish(session, f"Detached by {by}. The agent goes on in the background; {ends_it}.")
    else:
        finish(session, f"Stopped by {by}.")


def park(session: Session) -> None:
    """Ends a quiet, archived session. The caller holds the lock of a running session."""
    audit.record(audit.SYSTEM, "session.park", session)
    _end_processes(session)
    finish(session, PARKED, status=Session.Status.PARKED)


def refuse(session: Session, reason: str) -> None:
    """Ends a launch that turned out to be unsafe. The caller holds the lock of a running session."""
    audit.record(audit.SYSTEM, "session.stop", session)
    _end_processes(session)
    finish(session, reason)


def _end_processes(session: Session) -> None:
    recording.catch_up(session)  # a resume must know of a Shift+Tab that came just before
    session.last_launch.node.launches.stop(str(session.launch_id))


def notice_vanished() -> None:
    """Ends the launches that the node says have ended, without waiting for their observers or a slow host."""
    running = Session.objects.filter(status=Session.Status.RUNNING)
    rows = list(running.values_list("pk", "launch", "launch__host"))

    def ended_on(host_id: int | None) -> list[int]:
        presence = nodes.of(host_id).launches.presence
        own = {pk: str(launch_id) for pk, launch_id, its_host in rows if its_host == host_id}
        return [pk for pk, launch_id in own.items() if presence(launch_id) is Presence.ENDED]

    for ended in nodes.ask_each((host_id for _, _, host_id in rows), ended_on).values():
        for session_id in ended:
            with contextlib.suppress(NotFound, *HOST_FAILURES), locks.holding(session_id) as session:
                if (
                    session.is_running
                    and session.last_launch.node.launches.presence(str(session.launch_id)) is Presence.ENDED
                ):
                    finish(session)


def abandon(session: Session) -> None:
    """Ends a launch that was never known to start. The caller holds the lock of a running session."""
    _end_processes(session)
    finish(session)


def finish(session: Session, message: str = "", *, status: str = Session.Status.STOPPED) -> None:
    """Records the end of a launch that the node says has ended. The caller holds the session's lock.

    If the node cannot look, this raises Unavailable and changes nothing.
    """
    launches = session.last_launch.node.launches
    ending = launches.conclude(str(session.launch_id), is_agent=not session.is_shell)
    if not session.is_shell:
        recording.record_last_turns(session)
    undoing.run(session.last_launch.undo)
    launches.release(str(session.launch_id))
    _record_end(session, ending, message, status)


def give_up(session: Session, message: str) -> None:
    """Records an end that the node cannot confirm, since its host is lost. The caller holds the lock."""
    undoing.run(session.last_launch.undo)
    _record_end(session, None, message, Session.Status.STOPPED)


def remove_screens(launch: Launch) -> None:
    with contextlib.suppress(*HOST_FAILURES):
        launch.node.launches.remove_screens(str(launch.pk))


def _record_end(session: Session, ending: ProgramExit | None, message: str, status: str) -> None:
    was_cut_off = ending is None or ending.is_from_outside or ending.is_before_boot
    interrupted = was_cut_off and not (message or session.archived or session.is_evaluation)
    with transaction.atomic():
        if not message:
            message = _explain(session, ending)
            turns.report_cut_off(session)
        if undelivered := prompt_queue.settle(session):
            message += f"\nNot delivered: {'; '.join(undelivered[:5])}"
        Session.objects.filter(pk=session.pk).update(
            status=status, interrupted=interrupted, activity="", waiting_for="", activity_since=None
        )
        Launch.objects.filter(pk=session.last_launch.pk).update(
            state=Launch.State.ENDED,
            is_reachable=True,
            pid=None,
            stop_wanted_by="",
            undo=[],
            ended_at=timezone.now(),
            exit_code=ending.code if ending else None,
            exit_message=message,
        )
        changes.announce(SESSIONS_TOPIC)


def _explain(session: Session, ending: ProgramExit | None) -> str:
    if ending is None:
        return VANISHED
    program = "The shell" if session.is_shell else "Claude Code"
    code = ending.code
    if ending.is_from_outside:
        cause = f"signal {code - 128}" if code else "a signal"
        step = "Restart" if session.is_shell else "Resume"
        return f"{program} was ended from outside Commander, by {cause}. {step} the session to go on."
    if session.is_shell or (code == 0 and session.activity != Session.Activity.STARTING):
        return f"{program} exited with code {code}."
    lines = [line.strip() for line in ending.text.splitlines() if any(map(str.isalnum, line))]
    last_words = "\n".join(lines[-LAST_LINES:])[-MAX_LAST_WORDS:]
    said = f"It said:\n{last_words}" if last_words else "It printed nothing."
    advice = "Fix the cause, then resume the session."
    return f"{program} exited with code {code}. {said}\n{advice}"
