"""Tests a server by asking for its tools, and keeps the answer."""

import uuid
from typing import Any

from django.utils import timezone

from claude_code.transcript import masking
from common.errors import Refusal
from core import audit, changes, nodes, people
from mcp import credentials, host_listings, tokens
from mcp.models import TOPIC, McpServer
from mcp.options import TEST_TIMEOUT_MS
from node.mcp.data import GRACE_S
from node.wire.data import HostUnreachable
from vault.entries import printable

MAX_TEXT = 500
MAX_TOOLS = 2000


def check(
    *,
    actor: audit.Actor,
    server: McpServer,
    cwd: str | None = None,
    is_saved: bool = True,
    host_id: int | None = None,
    person: people.Someone = None,
) -> McpServer:
    """Lists a server's tools. A failure keeps the last list.

    A stdio server runs in `cwd`, or else in an empty folder.
    Without `is_saved`, `server` holds unsaved edits, so the outcome is not stored.
    A server that signs in is asked as `person`, who is the actor unless given.
    """
    trial_id, timeout_s = uuid.uuid4(), TEST_TIMEOUT_MS.get() / 1000
    outcome: dict[str, Any]
    try:
        connection = credentials.connect(
            actor=actor, server=server, launch_id=trial_id, host_id=host_id, person=person or actor
        )
        tokens.release_later(trial_id, timeout_s + GRACE_S)
        outcome = {"listed_tools": _list(connection, timeout_s, cwd, host_id), "problem": ""}
    except HostUnreachable:
        raise
    except credentials.NotConnected as refusal:  # not stored, since others may be connected
        server.problem = f"{server} cannot be asked: {refusal}."
        return server
    except Refusal as refusal:
        outcome = {"problem": str(refusal)}
    finally:
        tokens.release(trial_id)
    outcome["checked_at"] = timezone.now()
    if is_saved and host_id is None:  # and not if someone has pointed it elsewhere meanwhile
        McpServer.objects.filter(pk=server.pk, updated_at=server.updated_at).update(**outcome)
    for name, value in outcome.items():
        setattr(server, name, value)
    if host_id is not None:
        host_listings.keep(host_id, server)
    audit.record(actor, "mcp.test", server, ok=not server.problem, is_saved=is_saved)
    changes.announce(TOPIC)
    return server


def _list(
    connection: credentials.ServerConnection, timeout_s: float, cwd: str | None, host_id: int | None
) -> list[dict[str, str]]:
    def shown(text: str) -> str:
        # A server may echo what it was given.
        for secret in sorted(connection.secrets, key=len, reverse=True):
            text = text.replace(secret, masking.MASK)
        return printable(" ".join(masking.mask(text).split()))

    answer = nodes.of(host_id).mcp.list_tools(connection.entry, timeout_s, cwd)
    if answer.tools is None:
        said = f" It said: {shown(answer.last_words)[-MAX_TEXT:]}" if answer.last_words.strip() else ""
        raise Refusal(shown(answer.error)[:MAX_TEXT].rstrip(".") + "." + said)
    # Rules are made of the names, so one is not masked for containing a password such as "postgres".
    return [
        {
            "name": printable(tool.get("name", ""))[:MAX_TEXT],
            "description": shown(tool.get("description", ""))[:MAX_TEXT],
            "hint": tool.get("hint", "")[:MAX_TEXT],
        }
        for tool in answer.tools[:MAX_TOOLS]
    ]
