from mcp.models.catalogue import (
    ALLOWED,
    ASKS,
    AUTHORIZATION,
    DEFAULT_VARIABLE,
    OFF,
    TOOL_MODES,
    TOPIC,
    McpBinding,
    McpServer,
    Tool,
    server_slug,
)
from mcp.models.tokens import Connection, ConnectionLease, MintedToken, PendingSignIn

__all__ = [
    "ALLOWED",
    "ASKS",
    "AUTHORIZATION",
    "DEFAULT_VARIABLE",
    "OFF",
    "TOOL_MODES",
    "TOPIC",
    "Connection",
    "ConnectionLease",
    "McpBinding",
    "McpServer",
    "MintedToken",
    "PendingSignIn",
    "Tool",
    "server_slug",
]
