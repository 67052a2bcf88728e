"""Answers the gate before an MCP tool, and holds the call while its server's connection is expired."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.db import connections

from claude_code.launching import mcp as cli
from common.errors import Refusal, Unavailable
from core import changes
from mcp.connections import leases, renewal, sdk
from mcp.models import TOPIC
from sessions_app.hook_server import HookCall
from sessions_app.models import Session

CANCEL_CHECK_S = 0.5


@dataclass(frozen=True, eq=False)
class WaitingCall:
    """A tool call that waits for a person to connect again."""

    session_id: int
    connection_id: int


waiting: set[WaitingCall] = set()


def borrower(session: Session) -> leases.Borrower:
    assert session.launch_id is not None
    return leases.Borrower(session.launch_id, session.owner, session.host_id)


def slug_of(call: HookCall) -> str:
    return str(call.payload.get("slug"))[:64]


def answer(call: HookCall) -> Mapping[str, Any]:
    """The gate first asks without waiting. If it gets no time, it asks again, and the CLI is answered."""
    if call.payload.get("is_given_up") is True:
        if lease := leases.find(borrower(call.session).launch_id, slug_of(call)):
            leases.note_lost_call(lease)
        return {}
    waits = call.payload.get("waits") is True
    try:
        tokens = _tokens(call, waits)
    except Refusal as refusal:
        return cli.refused(str(refusal)) if waits else {"good_until": 0}
    return {} if waits else {"good_until": leases.good_until(tokens, call.session.host_id)}


def _tokens(call: HookCall, waits: bool) -> sdk.Tokens:
    if call.payload.get("format") != leases.FORMAT:
        raise Refusal("This session is from another release of Commander. Stop and resume it.")
    who, slug = borrower(call.session), slug_of(call)
    changed = threading.Event()

    def on_change(topics: frozenset[str]) -> None:
        if topics & {TOPIC, changes.ACCESS}:
            changed.set()

    with changes.feed.listening(on_change):
        while lease := leases.find(who.launch_id, slug):
            connection = leases.connection_of(lease, who)
            try:
                tokens = renewal.current(connection)
            except sdk.SignInNeeded:
                leases.note_expiry(lease, connection)
                if not waits:
                    raise
            else:
                leases.admit(lease, connection)
                return tokens
            with _waiting(WaitingCall(call.session.pk, connection.pk)):
                connections.close_all()
                while not changed.wait(CANCEL_CHECK_S):
                    if call.is_cancelled():
                        raise Unavailable("The call was interrupted.")
                changed.clear()
    raise Refusal("This launch has no connection to that server.")


@contextlib.contextmanager
def _waiting(entry: WaitingCall) -> Iterator[None]:
    waiting.add(entry)
    try:
        changes.announce(leases.CALLS_TOPIC)
        yield
    finally:
        waiting.discard(entry)
        changes.announce(leases.CALLS_TOPIC)
