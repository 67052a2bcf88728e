"""What a running launch may ask for: the access token of a server that it began with, and nothing else."""

import json
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from django.utils import timezone

from claude_code.hooks import hook_settings
from claude_code.launching import mcp as cli
from claude_code.launching.launch import LaunchPart
from common.errors import Conflict, Forbidden, Refusal
from core import audit, changes, nodes, people
from mcp.connections import renewal, sdk, store
from mcp.models import Connection, ConnectionLease, McpServer
from vault import grants

FORMAT = 1
SCRIPT_FILE = "mcp-gate.py"
GATE_EVENT = "McpGate"
CALLS_TOPIC = "mcp-calls"  # a call has begun or ceased to wait, or was lost
CALL_FRESH_FOR = timedelta(minutes=1)
SWITCHING = (
    "This session is changing to the shared connection to {}. "
    "End your turn, and Commander will tell you when to repeat the call."
)
ASSUMED_LIFE_S = 3600  # of a token that came with no expires_in


@dataclass(frozen=True)
class Borrower:
    """A running launch, with what decides which connection it may use."""

    launch_id: UUID
    owner: people.Someone
    host_id: int | None


def gate(slug: str, scripts: hook_settings.Scripts) -> LaunchPart:
    """Runs `gate_script.py` around each tool of a server."""
    script = Path(__file__).with_name("gate_script.py").read_bytes()
    before, failed = (scripts.command(SCRIPT_FILE, slug, step) for step in ("before", "failed"))
    hooks = cli.around_each_tool(slug, before=before, after_failure=failed)
    return LaunchPart(settings=hooks, files={SCRIPT_FILE: script})


def renewing(entry: cli.Entry, slug: str, scripts: hook_settings.Scripts) -> cli.Entry:
    """A server entry whose tokens come through the gate."""
    return cli.with_helper(entry, scripts.command(SCRIPT_FILE, slug, "headers"))


def good_until(tokens: sdk.Tokens, host_id: int | None) -> float:
    """Until when calls go on while Commander is down, by the clock of the agent's machine."""
    return (renewal.renew_at(tokens) or timezone.now().timestamp() + ASSUMED_LIFE_S) + nodes.clock_lead_s(
        host_id
    )


def grant(*, actor: audit.Actor, borrower: Borrower, server: McpServer, tokens: sdk.Tokens) -> dict[str, str]:
    """Lets a launch renew these tokens. Returns the file in which its gate notes how long they last."""
    used = store.used_by(server, borrower.owner)
    ConnectionLease.objects.update_or_create(
        launch_id=borrower.launch_id,
        server_slug=server.slug,
        defaults={"server": server, "audience": server.audience, **_holding(used)},
    )
    audit.record(actor, "mcp.connection.use", used or server, launch=str(borrower.launch_id))
    return {f"mcp-gate-{server.slug}.json": json.dumps(good_until(tokens, borrower.host_id))}


def _holding(connection: Connection | None) -> dict[str, Any]:
    is_personal = connection is not None and not connection.is_shared
    return {"held_from": connection and connection.pk, "is_personal": is_personal}


def find(launch_id: UUID, slug: str) -> ConnectionLease | None:
    return (
        ConnectionLease.objects.select_related("server").filter(launch_id=launch_id, server_slug=slug).first()
    )


def connection_of(lease: ConnectionLease, borrower: Borrower) -> Connection:
    """The connection that a launch uses now, which may have expired. Raises a Refusal if it may use none."""
    server = lease.server
    if server is None or not (server.enabled and server.signs_in) or server.audience != lease.audience:
        raise Forbidden("The server was changed, disabled or deleted. Stop and resume the session.")
    grants.require(server, borrower.host_id)
    connection = store.used_by(server, borrower.owner)
    if connection is None:
        raise Conflict(f"{server} cannot be used: {store.lack(server, borrower.owner)}.")
    return connection


def hand_over(lease: ConnectionLease, borrower: Borrower) -> sdk.Tokens:
    """The tokens for a CLI that asks for headers. If it has the present ones, they may have been refused."""
    rows = ConnectionLease.objects.filter(pk=lease.pk)
    try:
        connection = connection_of(lease, borrower)
        tokens = renewal.current(connection, doubted=lease.handed)
    except Refusal:
        rows.update(is_cut_off=True)
        rows.filter(called_at__gte=timezone.now() - CALL_FRESH_FOR).update(has_lost_call=True)
        changes.announce(CALLS_TOPIC)
        raise
    rows.update(handed=renewal.mark(tokens), is_cut_off=False, has_lost_call=False, **_holding(connection))
    return tokens


def admit(lease: ConnectionLease, connection: Connection) -> None:
    """Lets a call pass the gate, unless the CLI would make it as a person whose connection is no longer used.

    The call will fail if the CLI has given the server up.
    """
    if lease.is_personal and connection.is_shared:
        note_lost_call(lease)
        raise Conflict(SWITCHING.format(lease.server_slug))
    rows = ConnectionLease.objects.filter(pk=lease.pk)
    rows.update(called_at=timezone.now())
    if rows.filter(is_cut_off=True).update(has_lost_call=True):
        changes.announce(CALLS_TOPIC)


def note_lost_call(lease: ConnectionLease) -> None:
    ConnectionLease.objects.filter(pk=lease.pk).update(is_cut_off=True, has_lost_call=True)
    changes.announce(CALLS_TOPIC)


def note_expiry(lease: ConnectionLease, connection: Connection) -> None:
    """The server will refuse that connection's token, so the CLI will ask for another by itself."""
    ConnectionLease.objects.filter(pk=lease.pk, held_from=connection.pk).update(**_holding(None))


def release(launch_id: UUID | str) -> None:
    ConnectionLease.objects.filter(launch_id=launch_id).delete()
