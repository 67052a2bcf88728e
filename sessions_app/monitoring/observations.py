"""The latest observation of each running launch, as the node reported it. Reading one costs nothing."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Set
from uuid import UUID

from core import accounts, nodes
from core.background import Loop
from core.keys import KeyProblem
from node.observing.data import Observation, RequiredLogin, Target
from node.wire.data import HOST_FAILURES, HostUnreachable
from sessions_app.models import AGENT_MODES, Session, Turn

WAIT_S = 0.25  # how long the server's stop may have to wait for this loop
REMOTE_WAIT_S = 30.0  # closing the link ends the wait
REMOTE_GAP_S = 0.02  # so that a host cannot keep the server busy

Aspect = Callable[[Observation], object]

_latest: dict[str, Observation | None] = {}  # by the id of each launch that is observed
_hosts: dict[str, int | None] = {}
_session_ids: dict[str, int] = {}
_listeners: dict[Callable[[], None], Aspect] = {}
_lock = threading.Lock()


def target_of(session: Session) -> Target:
    """What the node must know to observe a session's launch, or to go on after a restart."""
    launch = session.last_launch
    turns = launch.turns.filter(conversation_id=session.claude_session_id)
    return Target(
        launch_id=str(launch.pk),
        pid=launch.pid or 0,
        config_dir=launch.config_dir,
        is_shell=session.is_shell,
        daemon_short=launch.daemon_short,
        started_at=launch.started_at.timestamp() if launch.started_at else 0.0,
        conversation_id=session.claude_session_id,
        read_until=turns.exclude(end_offset=None).values_list("end_offset", flat=True).last(),
        unanswered_prompt=_unanswered_prompt(session),
        was_ready=session.activity in (Session.Activity.IDLE, Session.Activity.WORKING) or turns.exists(),
        was_working=session.activity == Session.Activity.WORKING,
        cwd=launch.cwd,
    )


def _unanswered_prompt(session: Session) -> str:
    """The text of the prompt that Commander typed last, if the model may never have responded to it."""
    if typed := session.last_launch.typed_prompt:
        return "" if typed.is_command else typed.text
    silent = session.last_launch.turns.filter(
        pk=session.last_turn_id or 0, outcome=Turn.Outcome.INTERRUPTED, has_output=False
    )
    return silent.values_list("origin__text", flat=True).first() or ""


def login_of(session: Session) -> RequiredLogin | None:
    """The login that a session's first prompt must wait for, if it runs on one."""
    account = session.resolved_account
    if account and session.last_launch.mode in AGENT_MODES and not session.provider_override:
        with contextlib.suppress(KeyProblem):
            return RequiredLogin(account.on(session.host_id).config, accounts.variables(account))
    return None


def start(session: Session) -> None:
    with _lock:
        _latest.setdefault(str(session.launch_id), None)
        _hosts[str(session.launch_id)] = session.last_launch.host_id
        _session_ids[str(session.launch_id)] = session.pk
    session.last_launch.node.observing.start(target_of(session), login_of(session))


def stop(launch_id: UUID) -> None:
    with _lock:
        _latest.pop(str(launch_id), None)
        _session_ids.pop(str(launch_id), None)
        host_id = _hosts.pop(str(launch_id), None)
    with contextlib.suppress(*HOST_FAILURES):  # its observers ended with the link
        nodes.of(host_id).observing.stop(str(launch_id))


def latest(launch_id: UUID | None) -> Observation | None:
    return _latest.get(str(launch_id))


def launches_of(session_ids: Set[int]) -> dict[int | None, dict[int, str]]:
    """These sessions' observed launches, by host and then by session."""
    by_host: dict[int | None, dict[int, str]] = {}
    with _lock:
        for launch_id, session_id in _session_ids.items():
            if session_id in session_ids:
                by_host.setdefault(_hosts[launch_id], {})[session_id] = launch_id
    return by_host


@contextlib.contextmanager
def listening(wake: Callable[[], None], aspect: Aspect = lambda seen: seen) -> Iterator[None]:
    """Calls `wake`, which must not block, whenever that aspect of a launch changes."""
    _listeners[wake] = aspect
    try:
        yield
    finally:
        del _listeners[wake]


def receiver(host_id: int | None) -> Loop:
    return Loop("receiver of observations", functools.partial(_receive, host_id))


def _receive(host_id: int | None) -> float:
    try:
        changed = nodes.of(host_id).observing.changes(WAIT_S if host_id is None else REMOTE_WAIT_S)
    except HostUnreachable:
        return REMOTE_WAIT_S
    for seen in changed:
        with _lock:
            if seen.launch_id not in _latest or _hosts[seen.launch_id] != host_id:
                continue
            before, _latest[seen.launch_id] = _latest[seen.launch_id], seen
        for wake, aspect in _listeners.copy().items():
            if before is None or aspect(before) != aspect(seen):
                wake()
    return 0.0 if host_id is None else REMOTE_GAP_S
