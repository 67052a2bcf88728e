"""What each host has said of a server's tools. It is kept apart, since it decides which tools ask first."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from mcp.models import McpServer

MAX_KEPT = 5000

_outcomes: dict[tuple[int, int, datetime], Mapping[str, Any]] = {}


def keep(host_id: int, server: McpServer) -> None:
    if len(_outcomes) >= MAX_KEPT:
        _outcomes.clear()  # a launch lists again
    outcome = {name: getattr(server, name) for name in ("listed_tools", "problem", "checked_at")}
    _outcomes[host_id, server.pk, server.updated_at] = outcome


def apply(host_id: int, server: McpServer) -> None:
    """Gives `server` the host's last outcome in place of the stored one. It must then not be saved."""
    untested = {"problem": "", "checked_at": None}
    for name, value in _outcomes.get((host_id, server.pk, server.updated_at), untested).items():
        setattr(server, name, value)
