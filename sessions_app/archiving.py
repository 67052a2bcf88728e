"""Putting sessions away: archived ones leave the list, and quiet archived ones give up their process."""

import contextlib
import functools
import math
import time
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from common.errors import NotFound, Refusal, Unavailable
from core import audit, changes, kept_queries, options, roles
from core.lanes import Lanes
from node.wire.data import HOST_FAILURES
from sessions_app import locks
from sessions_app.launch import ending, preparation
from sessions_app.models import SESSIONS_TOPIC, Launch, QueuedPrompt, Session
from sessions_app.options import PARK_ENABLED, PARK_IDLE_MINUTES

RECHECK_S = 3600.0  # nothing is due, and a change wakes it
SHORTEST_WAIT_S = 1.0


def change(
    *, actor: audit.Actor, session_id: int, archived: bool | None = None, dismissed: bool | None = None
) -> None:
    """Archives or dismisses a session, or takes that back.

    Dismissing archives too, and un-archiving clears a dismissal.
    """
    if archived is False and dismissed:
        raise Refusal("Only an archived session can be dismissed. Leave out one of the two.")
    with locks.holding(session_id) as session, transaction.atomic():
        now = timezone.now()
        if archived is False:
            unarchive(actor, session)
        elif archived or dismissed:
            preparation.require_none(session)  # its start would take this back
            session.archived, session.archived_at = True, session.archived_at or now
            session.interrupted = False
        if dismissed is not None:
            session.dismissed_at = (session.dismissed_at or now) if dismissed else None
        session.save(update_fields=["archived", "archived_at", "dismissed_at", "interrupted"])
        is_dismissed = session.dismissed_at is not None
        audit.record(actor, "session.archive", session, archived=session.archived, dismissed=is_dismissed)
        changes.announce(SESSIONS_TOPIC)


def unarchive(actor: audit.Actor, session: Session) -> None:
    """Brings a session back from the archive. The caller saves the row."""
    if session.archived:
        roles.require(actor, roles.REJOIN, "bring an archived session back")
    session.archived, session.archived_at, session.dismissed_at = False, None, None


class SessionParker(changes.Reactor):
    """Ends archived sessions that have been idle and quiet. It asks the node only when one is due."""

    topics = {SESSIONS_TOPIC, options.TOPIC}

    def __init__(self) -> None:
        super().__init__("parking", self._park_due, gather_s=1.0)
        self._stirred_at: dict[UUID, float] = {}  # when each launch was last known to draw or work
        self._lanes = Lanes("parking on a host")

    def _park_due(self) -> float:
        candidates = list(_parkable()) if _any_parkable() and PARK_ENABLED.get() else []
        for launch_id in self._stirred_at.copy().keys() - {session.launch_id for session in candidates}:
            del self._stirred_at[launch_id]
        return min([RECHECK_S, *map(self._park_if_due, candidates)])

    def _park_if_due(self, session: Session) -> float:
        """Returns the seconds until the session is next due."""
        launch, needed_s = session.last_launch, PARK_IDLE_MINUTES.get() * 60
        assert session.activity_since is not None
        idle_s = (timezone.now() - session.activity_since).total_seconds()
        quiet_s = min(idle_s, time.monotonic() - self._stirred_at.get(launch.pk, -math.inf))
        if quiet_s < max(needed_s, SHORTEST_WAIT_S):
            return max(needed_s, SHORTEST_WAIT_S) - quiet_s
        self._lanes.run(launch.host_id, launch.pk, functools.partial(self._park_if_quiet, session, needed_s))
        return SHORTEST_WAIT_S  # by then, the node has said when it is next due

    def _park_if_quiet(self, session: Session, needed_s: float) -> None:
        launch = session.last_launch
        assert launch.pid is not None
        config_dir = None if session.is_shell or session.is_attached else launch.config_dir
        try:
            quiet_s = launch.node.launches.quiet_s(str(launch.pk), pid=launch.pid, config_dir=config_dir)
        except HOST_FAILURES:
            quiet_s = 0.0
        self._stirred_at[launch.pk] = time.monotonic() - quiet_s
        if quiet_s > needed_s:
            with (
                contextlib.suppress(locks.Busy, NotFound, Unavailable),
                locks.holding(session.pk, wait=False) as row,
            ):
                if _parkable().filter(launch=launch).exists():
                    ending.park(row)


def _parkable() -> QuerySet[Session]:
    idle = Session.objects.filter(
        archived=True,
        activity=Session.Activity.IDLE,
        launch__state=Launch.State.RUNNING,
        launch__is_reachable=True,
    )
    return idle.exclude(prompts__state__in=QueuedPrompt.UNSENT).select_related("launch")


_any_parkable = kept_queries.any_of(_parkable)
