"""Takes up the launches that no thread is working on, since their link was cut or the server died."""

import contextlib
import functools
import uuid

from common.errors import NotFound
from core import changes, nodes
from core.background import Loop
from core.lanes import Lanes
from node.launches.data import LaunchFailed, LaunchOrder
from node.wire.data import HOST_FAILURES, HostUnreachable
from sessions_app import locks
from sessions_app.launch import ending, preparation
from sessions_app.models import SESSIONS_TOPIC, Launch, Session

SWEEP_S = 30.0

_unanswered: dict[uuid.UUID, LaunchOrder] = {}  # they hold secrets, so they are not stored
_lanes = Lanes("sweep of a host's abandoned launches")


def start_program(session: Session, order: LaunchOrder) -> None:
    """Starts a recorded launch. If its link is cut, the order is sent again later, and is carried out once.

    The caller holds the session's lock.
    """
    launch = session.last_launch
    try:
        pid = launch.node.launches.start(order)
    except LaunchFailed as error:
        ending.finish(session, str(error))
        raise
    except HostUnreachable:
        _unanswered[launch.pk] = order
    else:
        _note_running(launch, pid)


def _note_running(launch: Launch, pid: int) -> None:
    Launch.objects.filter(pk=launch.pk).update(state=Launch.State.RUNNING, pid=pid)
    launch.refresh_from_db()
    _unanswered.pop(launch.pk, None)
    changes.announce(SESSIONS_TOPIC)


def _sweep() -> float:
    for launch_id in list(_unanswered):
        if not Launch.objects.filter(pk=launch_id, state=Launch.State.PREPARING).exists():
            _unanswered.pop(launch_id, None)
    for launch in preparation.abandoned():
        _lanes.run(launch.host_id, launch.pk, functools.partial(_take_up, launch))
    return SWEEP_S


def _take_up(launch: Launch) -> None:
    with contextlib.suppress(NotFound, LaunchFailed, *HOST_FAILURES):
        if launch.started_at is None:
            preparation.discard_abandoned(launch)
        elif nodes.is_online(launch.host_id):
            with locks.holding(launch.session_id) as session:
                if session.launch_id == launch.pk and session.last_launch.state == Launch.State.PREPARING:
                    _settle(session)


def _settle(session: Session) -> None:
    launch = session.last_launch
    if launch.stop_wanted_by:
        ending.carry_out_stop(session, by=launch.stop_wanted_by)
    elif order := _unanswered.get(launch.pk):
        start_program(session, order)
    elif launch.host_id and (pid := launch.node.launches.started_pid(str(launch.pk))):
        _note_running(launch, pid)
    else:
        ending.abandon(session)


sweeper = Loop("sweep of abandoned launches", _sweep)
