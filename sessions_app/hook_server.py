"""Answers the hook calls that the node passes on, once it has checked their token."""

import contextlib
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from django.db import connections
from django.utils.crypto import constant_time_compare

from claude_code.launching.launch import merge
from common.errors import Unavailable
from core import nodes
from node.launches.data import HookRefused, HookRequest
from sessions_app.models import Launch, Session


@dataclass(frozen=True)
class HookCall:
    """One event that a running session's agent has sent."""

    session: Session
    id: str  # the same when the script calls again after a restart
    event: str
    payload: Mapping[str, Any]
    is_cancelled: Callable[[], bool]  # whether the script has stopped waiting for the answer
    asked_at: float = 0.0  # when the script first called, in seconds since the epoch by the node's clock


Handler = Callable[[HookCall], Mapping[str, Any] | None]

# By event. What a handler returns is printed to the CLI. It has a thread of its own, and may block.
handlers: dict[str, list[Handler]] = {}


def running() -> contextlib.AbstractContextManager[None]:
    return nodes.local().launches.listen_for_hooks(functools.partial(answer, None))


def answer(host_id: int | None, request: HookRequest, is_cancelled: Callable[[], bool]) -> Mapping[str, Any]:
    """Answers a call that came from this host's node."""
    try:
        session = _caller(host_id, request)
        call = HookCall(
            session, request.call_id, request.event, request.payload, is_cancelled, request.asked_at
        )
        output: dict[str, Any] = {}
        for handler in handlers.get(call.event, []):
            output = merge(output, handler(call) or {})
        return output
    finally:
        connections.close_all()


def _caller(host_id: int | None, request: HookRequest) -> Session:
    running = Session.objects.filter(launch_id=request.launch_id, status=Session.Status.RUNNING)
    session = running.filter(launch__host=host_id).select_related("launch").first()
    offered = Launch.hash_of(request.token)
    if session is None or not constant_time_compare(session.last_launch.hook_token_hash, offered):
        raise HookRefused("Commander does not know this session, or it has ended.")
    if session.last_launch.stop_wanted_by:  # with no answer, a paused agent stays so until it is stopped
        raise Unavailable("This session is being stopped.")
    return session
