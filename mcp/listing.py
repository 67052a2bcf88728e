"""Tests a server by asking for its tools, and keeps the answer."""

import json
import sys
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.utils import timezone

from claude_code.launching import mcp as cli
from claude_code.launching import routing
from claude_code.transcript import masking
from common import processes
from common.errors import Refusal
from core import audit, changes, nodes
from mcp import credentials, tokens
from mcp.models import TOPIC, McpServer
from mcp.options import TEST_TIMEOUT_MS
from vault.entries import printable

SCRIPT = Path(__file__).with_name("listing_script.py")
GRACE_S = 20  # for the SDK to load, and to end the server
MAX_TEXT = 500
LAST_WORDS_BYTES = 1 << 17


def check(
    *, actor: audit.Actor, server: McpServer, cwd: str | None = None, is_saved: bool = True
) -> McpServer:
    """A failure keeps the last list of tools. A stdio server runs in `cwd`, or else in an empty folder.

    Without `is_saved`, `server` holds unsaved edits, so the outcome is not stored.
    """
    trial_id, timeout_s = uuid.uuid4(), TEST_TIMEOUT_MS.get() / 1000
    outcome: dict[str, Any]
    try:
        connection = credentials.connect(actor=actor, server=server, launch_id=trial_id)
        tokens.release_later(trial_id, timeout_s + GRACE_S)
        outcome = {"listed_tools": _list(connection, timeout_s, cwd), "problem": ""}
    except Refusal as refusal:
        outcome = {"problem": str(refusal)}
    finally:
        tokens.release(trial_id)
    outcome["checked_at"] = timezone.now()
    if is_saved:  # and not if someone has pointed it elsewhere meanwhile
        McpServer.objects.filter(pk=server.pk, updated_at=server.updated_at).update(**outcome)
    for name, value in outcome.items():
        setattr(server, name, value)
    audit.record(actor, "mcp.test", server, ok=not server.problem, is_saved=is_saved)
    changes.announce(TOPIC)
    return server


def _list(connection: credentials.Connection, timeout_s: float, cwd: str | None) -> list[dict[str, str]]:
    def shown(text: str) -> str:
        # A server may echo what it was given.
        for secret in sorted(connection.secrets, key=len, reverse=True):
            text = text.replace(secret, masking.MASK)
        return printable(" ".join(masking.mask(text).split()))

    variables = routing.without_routing(nodes.local().shell.login().variables)
    entry = _expanded(connection.entry, variables)
    if "env" in entry:
        entry["env"] = {**variables, **entry["env"]}
    answer, last_words = _run(json.dumps({"entry": entry, "timeout_s": timeout_s}), timeout_s, variables, cwd)
    if "tools" not in answer:
        said = f" It said: {shown(last_words)[-MAX_TEXT:]}" if last_words.strip() else ""
        raise Refusal(shown(answer["error"])[:MAX_TEXT].rstrip(".") + "." + said)
    # Rules are made of the names, so one is not masked for containing a password such as "postgres".
    return [
        tool
        | {"name": printable(tool["name"])[:MAX_TEXT], "description": shown(tool["description"])[:MAX_TEXT]}
        for tool in answer["tools"]
    ]


def _expanded(value: Any, variables: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _expanded(item, variables) for name, item in value.items()}
    if isinstance(value, list):
        return [_expanded(item, variables) for item in value]
    return cli.expanded(value, variables)


def _run(request: str, timeout_s: float, variables: Mapping[str, str], cwd: str | None) -> tuple[Any, str]:
    """The script's answer, and the end of what the server wrote to standard error."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        outcome = processes.run(
            [sys.executable, "-I", str(SCRIPT)],
            env=variables,
            cwd=cwd or empty,
            stdin=request.encode(),
            timeout_s=timeout_s + GRACE_S,
        )
    has_answered = outcome.output and not outcome.cut_short
    answer = json.loads(outcome.output) if has_answered else {"error": "The test did not finish."}
    return answer, outcome.errors[-LAST_WORDS_BYTES:].decode(errors="replace")
