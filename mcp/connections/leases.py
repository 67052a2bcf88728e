"""What a running launch may ask for: the access token of a server that it began with, and nothing else."""

import json
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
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
ASSUMED_LIFE_S = 3600  # of a token that came with no expires_in


@dataclass(frozen=True)
class Borrower:
    """A running launch, with what decides which connection it may use."""

    launch_id: UUID
    owner: people.Someone
    host_id: int | None


def gate(slug: str, scripts: hook_settings.Scripts) -> LaunchPart:
    """Runs `gate_script.py` before each tool of a server."""
    script = Path(__file__).with_name("gate_script.py").read_bytes()
    hook = cli.before_each_tool(slug, scripts.command(SCRIPT_FILE, slug))
    return LaunchPart(settings=hook, files={SCRIPT_FILE: script})


def good_until(tokens: sdk.Tokens, host_id: int | None) -> float:
    """Until when calls go on while Commander is down, by the clock of the agent's machine."""
    return (renewal.renew_at(tokens) or timezone.now().timestamp() + ASSUMED_LIFE_S) + nodes.clock_lead_s(
        host_id
    )


def grant(*, actor: audit.Actor, borrower: Borrower, server: McpServer, tokens: sdk.Tokens) -> dict[str, str]:
    """Lets a launch renew these tokens. Returns the file in which its gate notes how long they last."""
    ConnectionLease.objects.update_or_create(
        launch_id=borrower.launch_id,
        server_slug=server.slug,
        defaults={"server": server, "audience": server.audience},
    )
    used = store.used_by(server, borrower.owner)
    audit.record(actor, "mcp.connection.use", used or server, launch=str(borrower.launch_id))
    return {f"mcp-gate-{server.slug}.json": json.dumps(good_until(tokens, borrower.host_id))}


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
        tokens = renewal.current(connection_of(lease, borrower), doubted=lease.handed)
    except Refusal:
        rows.update(is_cut_off=True)
        rows.filter(called_at__gte=timezone.now() - CALL_FRESH_FOR).update(has_lost_call=True)
        raise
    rows.update(handed=renewal.mark(tokens), is_cut_off=False, has_lost_call=False)
    return tokens


def note_call(lease: ConnectionLease) -> None:
    """Notes a call that has passed the gate. It will fail if the CLI has given the server up."""
    rows = ConnectionLease.objects.filter(pk=lease.pk)
    rows.update(called_at=timezone.now())
    if rows.filter(is_cut_off=True).update(has_lost_call=True):
        changes.announce(CALLS_TOPIC)


def release(launch_id: UUID | str) -> None:
    ConnectionLease.objects.filter(launch_id=launch_id).delete()
