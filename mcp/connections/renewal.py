"""Keeps a connection's tokens fresh, and revokes those of one that was given up.

A refresh token may work only once. So each connection has a file, which is locked while its tokens are in
use. The process that refreshes inherits the lock, and leaves its answer there. If Commander dies
meanwhile, whoever takes the lock next stores that answer.
"""

import contextlib
import fcntl
import hashlib
import logging
import os
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Min
from django.utils import timezone

from common.errors import Refusal, Unavailable
from core import audit, changes
from mcp.connections import sdk, store
from mcp.models import TOPIC, Connection, McpServer
from vault.integrations import calls

logger = logging.getLogger(__name__)

FOLDER = "mcp-refreshes"
MARGIN_S = 60  # a token is renewed this long before its end, or after half of a shorter life
YOUNG_S = 30
PROBE_S = 3
FIRST_RETRY_S, LONGEST_RETRY_S, MAX_ATTEMPTS = 2, 900, 100
IDLE_S = 3600

_failures: dict[int, tuple[float, str]] = {}  # by connection: when its last refresh failed, and why


def mark(tokens: sdk.Tokens) -> str:
    """Tells one access token from the next, and reveals neither."""
    return hashlib.sha256(tokens.access_token.encode()).hexdigest()


def renew_at(tokens: sdk.Tokens) -> float | None:
    if tokens.expires_at is None or not tokens.can_refresh:
        return tokens.expires_at
    return tokens.expires_at - min(MARGIN_S, (tokens.expires_at - tokens.issued_at) / 2)


def current(connection: Connection, *, doubted: str = "", is_probed: bool = False) -> sdk.Tokens:
    """Tokens that should work now. Raises SignInNeeded, or another Refusal if that may pass.

    `doubted` is the mark of a token that the server may have refused. `is_probed` asks the server.
    """
    asked_at = time.monotonic()
    with _locked(connection.pk) as descriptor:
        row = store.live().select_related("server").filter(pk=connection.pk).first()
        if row is None or row.server is None or row.server.audience != row.audience:
            raise Unavailable("Its connection has just been changed. Try again.")
        if row.expired_because:
            raise sdk.SignInNeeded(row.expired_because)
        held = _recovered(row, descriptor)
        tokens, now = held.tokens, time.time()
        is_doubted = doubted == mark(tokens)
        is_dead = tokens.expires_at is not None and now >= tokens.expires_at
        is_due = is_dead or now >= (renew_at(tokens) or float("inf"))
        # Some servers refuse nothing but a tool call, so a probe does not clear a doubted token for long.
        is_due = is_due or (is_doubted and tokens.can_refresh and now - tokens.issued_at > YOUNG_S)
        if not is_due and (is_doubted or is_probed):
            is_due = is_dead = _is_refused(row.server, held)
        if not is_due:
            return tokens
        try:
            return _refreshed(row, row.server, tokens, descriptor, asked_at)
        except sdk.SignInNeeded as refusal:
            _expire(row, str(refusal))
            raise
        except Refusal:
            if is_dead:
                raise
            return tokens


def _is_refused(server: McpServer, held: store.Contents) -> bool:
    headers = {**calls.bearer(held.tokens.access_token), "Accept": "application/json, text/event-stream"}
    caller = calls.ServiceCaller(timeout_s=PROBE_S)
    try:
        if server.transport == McpServer.Transport.SSE:  # a stream that opens would not end
            return caller.request("HEAD", held.setup.address, headers=headers).status == 401
        ping = {"jsonrpc": "2.0", "id": 0, "method": "ping"}
        return caller.request("POST", held.setup.address, headers=headers, json=ping).status == 401
    except calls.CallFailed:
        return False


def _refreshed(
    row: Connection, server: McpServer, tokens: sdk.Tokens, descriptor: int, asked_at: float
) -> sdk.Tokens:
    if not tokens.can_refresh:
        raise sdk.SignInNeeded("Its token has ended, and the server gave no way to renew it.")
    failed_at, cause = _failures.get(row.pk, (0.0, ""))
    if failed_at > asked_at:  # those who waited for one attempt do not each make another
        raise Unavailable(cause)
    setup = sdk.Setup.of(server)
    try:
        fresh = sdk.Tokens(**sdk.run_into(descriptor, _key(tokens), "refresh", setup, record=tokens.record))
    except Refusal as refusal:
        _failures[row.pk] = (time.monotonic(), str(refusal))
        raise
    store.keep(row, store.Contents(setup, fresh))
    os.ftruncate(descriptor, 0)
    return fresh


def _expire(row: Connection, cause: str) -> None:
    if store.live().filter(pk=row.pk).update(expired_because=cause[:500]):
        audit.record(audit.SYSTEM, "mcp.connection.expire", row, cause=cause)
        changes.announce(TOPIC)


def _key(tokens: sdk.Tokens) -> bytes:
    """The key of a refresh's answer. Only the tokens that it replaces give it, and they are sealed."""
    return hashlib.sha256(b"refresh 1\n" + tokens.record.encode()).digest()


def _recovered(row: Connection, descriptor: int) -> store.Contents:
    """A connection's contents, after storing the answer of a refresh that Commander did not live to see."""
    held = store.opened(row)
    if result := sdk.answer_in(descriptor, _key(held.tokens)).get("result"):
        held = store.Contents(held.setup, sdk.Tokens(**result))
        store.keep(row, held)
    os.ftruncate(descriptor, 0)
    return held


@contextlib.contextmanager
def _locked(connection_id: int) -> Iterator[int]:
    path = Path(settings.HOME, FOLDER, str(connection_id))
    path.parent.mkdir(mode=0o700, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)


class ConnectionRevoker(changes.Reactor):
    topics = {TOPIC, changes.ACCESS}

    def __init__(self) -> None:
        super().__init__("connection revoker", revoke_due)


def revoke_due() -> float:
    given_up = Connection.objects.filter(store.GIVEN_UP)
    for connection_id in given_up.filter(revoke_at__lte=timezone.now()).values_list("pk", flat=True):
        with _locked(connection_id) as descriptor:
            for row in given_up.filter(pk=connection_id):
                _revoke(row, descriptor)
    due = given_up.aggregate(first=Min("revoke_at"))["first"]
    return float(max((due - timezone.now()).total_seconds(), 0)) if due else IDLE_S


def _revoke(row: Connection, descriptor: int) -> None:
    rows = Connection.objects.filter(pk=row.pk)
    try:
        held = _recovered(row, descriptor)
        if not row.expired_because and sdk.run("revoke", held.setup, record=held.tokens.record)["is_revoked"]:
            audit.record(audit.SYSTEM, "mcp.connection.revoke", row)
    except Refusal as refusal:
        if row.attempts == 0:
            logger.warning("A connection to the MCP server %s is not revoked. %s", row.server_slug, refusal)
            audit.record(audit.SYSTEM, "mcp.connection.revoke_failed", row, cause=str(refusal))
        if isinstance(refusal, Unavailable) and row.attempts < MAX_ATTEMPTS:
            pause = timedelta(seconds=min(FIRST_RETRY_S * 2**row.attempts, LONGEST_RETRY_S))
            rows.update(attempts=row.attempts + 1, revoke_at=timezone.now() + pause)
            return
    rows.delete()
    _failures.pop(row.pk, None)
    Path(settings.HOME, FOLDER, str(row.pk)).unlink(missing_ok=True)
