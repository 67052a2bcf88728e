"""The time before a launch's program starts, in which a worktree is set up or a brief is written.

The launch's row exists from the beginning, and Stop deletes it. Whoever changes that row first wins, so
neither side waits for the session's lock.
"""

import contextlib
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from common.errors import Conflict, Refusal
from common.locks import KeyedLocks
from core import audit, changes, nodes
from core.models import Host
from node.wire.data import HostUnreachable
from sessions_app.launch import undoing, working_folder
from sessions_app.launch.context import LaunchContext
from sessions_app.models import SESSIONS_TOPIC, Launch, Session

SET_UP_ENDS_WITHIN_S = 5

_in_hand: list[uuid.UUID] = []  # the launches that a thread of this server is working on
_folder_locks = KeyedLocks()  # by launch, held while its folder is made ready


class LaunchStopped(Conflict):
    code = "LAUNCH_STOPPED"

    def __init__(self) -> None:
        super().__init__("The session was stopped while its launch was being prepared, so nothing started.")


@contextlib.contextmanager
def of(context: LaunchContext) -> Iterator[None]:
    """Shows the launch as preparing. If it does not get as far as starting, its row goes again."""
    _in_hand.append(context.launch_id)
    try:
        session = context.session
        Launch.objects.create(
            id=context.launch_id,
            session=session,
            host_id=context.host_id,
            mode=context.options.mode,
            created_at=_next_moment(session),
        )
        changes.announce(SESSIONS_TOPIC)
        yield
    except Refusal:
        require_not_stopped(context)  # whatever a stop made fail, the stop is the reason
        raise
    finally:
        try:
            if unstarted := row_of(context).first():
                _discard(unstarted)
        finally:
            _in_hand.remove(context.launch_id)


def _next_moment(session: Session) -> datetime:
    """Now, unless the clock has been set back. The order of launches decides which one a resume repeats."""
    now, latest = timezone.now(), session.launches.last()
    return max(now, latest.created_at + timedelta(microseconds=1)) if latest else now


def require_none(session: Session) -> None:
    if session.is_preparing():
        raise Conflict(
            "This session's launch is being prepared. Wait for it to start, or stop it.", code="PREPARING"
        )


def row_of(context: LaunchContext) -> QuerySet[Launch]:
    """The launch's row, for as long as it has been neither stopped nor started."""
    return Launch.objects.filter(Launch.UNSTARTED, pk=context.launch_id)


def require_not_stopped(context: LaunchContext) -> None:
    if not Launch.objects.filter(pk=context.launch_id).exists():
        raise LaunchStopped


def make_folder_ready(actor: audit.Actor, context: LaunchContext) -> LaunchContext:
    with _folder_locks[context.launch_id]:
        require_not_stopped(context)
        context = working_folder.prepare(actor, context)
    require_not_stopped(context)
    return context


def cancel(*, actor: audit.Actor, session_id: int) -> None:
    """Ends the session's launch if it is preparing, and returns once its set-up command has gone."""
    launch = Launch.objects.filter(Launch.UNSTARTED, session=session_id).select_related("session").first()
    if launch is None or not _discard(launch, is_id_spent=True):
        return
    audit.record(actor, "session.stop", launch.session)
    with contextlib.suppress(HostUnreachable):  # it is ended when the host is back
        launch.node.git.cancel(str(launch.pk))
    if (lock := _folder_locks[launch.pk]).acquire(timeout=SET_UP_ENDS_WITHIN_S):
        lock.release()


def abandoned() -> list[Launch]:
    """The preparing launches that nothing is working on: the server died, or lost a link or its database."""
    preparing = list(Launch.objects.filter(state=Launch.State.PREPARING))
    return [launch for launch in preparing if launch.pk not in _in_hand]


def discard_abandoned(launch: Launch) -> None:
    """Removes an unstarted launch, and whatever its set-up command left running."""
    if launch.host and launch.host.state == Host.State.LOST:  # as is a pool's that was never reached
        _discard(launch, is_id_spent=True)
    elif nodes.is_online(launch.host_id) and _discard(launch, is_id_spent=True):
        launch.node.steps.forget(str(launch.pk))
        launch.node.git.end_leftovers(str(launch.pk))


def _discard(launch: Launch, *, is_id_spent: bool = False) -> bool:
    """Deletes a launch's row, unless it has started. A spent id may still be in use by its thread."""
    with transaction.atomic():
        unstarted = Launch.objects.filter(Launch.UNSTARTED, pk=launch.pk, created_at=launch.created_at)
        if not unstarted.update(state=Launch.State.ENDED):
            return False
        Launch.objects.filter(pk=launch.pk).delete()
        if is_id_spent:
            Session.objects.filter(pk=launch.session_id).update(next_launch_id=uuid.uuid4())
        changes.announce(SESSIONS_TOPIC)
    undoing.run(launch.undo)
    return True
