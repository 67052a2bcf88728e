"""Commander's side of `relay_script.py`: how it is started, and what it is told of a token."""

import json
from pathlib import Path
from typing import Any

from claude_code.hooks import hook_settings
from claude_code.launching import mcp as cli
from core import nodes
from mcp.tokens import HeldToken

FORMAT = 1
SCRIPT_FILE = "mcp-relay.py"
TOKEN_EVENT, IN_USE_EVENT = "McpToken", "McpTokenInUse"
ASSUMED_LIFE_S = 3600  # of a token that came with no expires_in
RENEW_AFTER, SPENT_AFTER = 0.5, 0.9  # of its life


def files() -> dict[str, bytes]:
    return {SCRIPT_FILE: Path(__file__).with_name("relay_script.py").read_bytes()}


def around(
    entry: cli.Entry, slug: str, held: HeldToken, scripts: hook_settings.Scripts, host_id: int | None
) -> cli.Entry:
    """Wraps a server's entry in the relay.

    The first token stays in the entry's variables, so the server starts even if Commander is down.
    """
    plan = json.dumps({"slug": slug, "lease": _lease(held, host_id)})
    relay = scripts.arguments(SCRIPT_FILE, plan, entry["command"], *entry["args"])
    return cli.stdio(relay, entry["env"])


def answer(held: HeldToken, host_id: int | None = None) -> dict[str, Any]:
    return {"lease": _lease(held, host_id), "variables": held.presented}


def _lease(held: HeldToken, host_id: int | None) -> dict[str, float]:
    """Its times are by the clock of the machine that the relay runs on."""
    born = held.minted_at.timestamp() + nodes.clock_lead_s(host_id)
    life_s = held.minted.lifetime_s or ASSUMED_LIFE_S
    return {
        "serial": held.serial,
        "renew_at": born + life_s * RENEW_AFTER,
        "spent_at": born + life_s * SPENT_AFTER,
    }
