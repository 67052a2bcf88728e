"""Putting sessions away: archived ones leave the list, and quiet archived ones give up their process."""

import contextlib
from datetime import timedelta
from pathlib import Path

import psutil
from django.db import transaction
from django.utils import timezone

from claude_code.config_folder.status import find_status
from common.errors import NotFound, Refusal
from core import audit, changes, options, roles
from sessions_app import checkpoints, locks
from sessions_app.launch import ending
from sessions_app.models import SESSIONS_TOPIC, QueuedPrompt, Session
from sessions_app.options import PARK_ENABLED, PARK_IDLE_MINUTES

FLUSH_S = 30.0


def change(
    *, actor: audit.Actor, session_id: int, archived: bool | None = None, dismissed: bool | None = None
) -> None:
    """Dismissing archives too, and un-archiving clears a dismissal."""
    if archived is False and dismissed:
        raise Refusal("Only an archived session can be dismissed. Leave out one of the two.")
    with locks.holding(session_id) as session, transaction.atomic():
        now = timezone.now()
        if archived is False:
            unarchive(actor, session)
        elif archived or dismissed:
            session.archived, session.archived_at = True, session.archived_at or now
            session.interrupted = False
        if dismissed is not None:
            session.dismissed_at = (session.dismissed_at or now) if dismissed else None
        session.save(update_fields=["archived", "archived_at", "dismissed_at", "interrupted"])
        is_dismissed = session.dismissed_at is not None
        audit.record(actor, "session.archive", session, archived=session.archived, dismissed=is_dismissed)
        changes.announce(SESSIONS_TOPIC)


def unarchive(actor: audit.Actor, session: Session) -> None:
    """The caller saves the row."""
    if session.archived:
        roles.require(actor, roles.REJOIN, "bring an archived session back")
    session.archived, session.archived_at, session.dismissed_at = False, None, None


class Parking(changes.Reactor):
    topics = {SESSIONS_TOPIC, options.TOPIC}

    def __init__(self) -> None:
        super().__init__("parking", self._flush)

    def _flush(self) -> float:
        pause = FLUSH_S
        idle = Session.objects.filter(archived=True, activity=Session.Activity.IDLE)
        for session_id in list(idle.values_list("pk", flat=True)):
            with contextlib.suppress(locks.Busy, NotFound), locks.holding(session_id, wait=False) as session:
                left = _seconds_until_parked(session)
                if left <= 0:
                    ending.park(session)
                else:
                    pause = min(pause, left)
        return pause


def _seconds_until_parked(session: Session) -> float:
    is_idle = session.is_running and session.activity == Session.Activity.IDLE
    if not (session.archived and is_idle and session.activity_since and PARK_ENABLED.get()):
        return FLUSH_S
    if session.prompts.filter(state__in=QueuedPrompt.UNSENT).exists() or _has_jobs(session):
        return FLUSH_S
    quiet_since = max(session.activity_since, checkpoints.changed_at(session) or session.activity_since)
    return (quiet_since + timedelta(minutes=PARK_IDLE_MINUTES.get()) - timezone.now()).total_seconds()


def _has_jobs(session: Session) -> bool:
    if session.last_launch.pid and not session.is_shell:
        status = find_status(Path(session.last_launch.config_dir), session.last_launch.pid, since=0)
        return bool(status and status.has_jobs)
    try:
        return session.is_shell and (
            session.last_launch.pid is None or bool(psutil.Process(session.last_launch.pid).children())
        )
    except psutil.Error:
        return False
