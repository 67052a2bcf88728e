"""The local servers as a .mcp.json that another Commander can import. It names secrets, and holds none."""

import shlex
from typing import Any

from mcp import oauth_block
from mcp.models import McpServer


def document() -> dict[str, Any]:
    return {"mcpServers": {row.slug: entry(row) for row in McpServer.objects.filter(subscription=None)}}


def entry(server: McpServer) -> dict[str, Any]:
    program, *arguments = shlex.split(server.command) or [""]
    given = {
        "type": server.transport,
        "command": program,
        "args": arguments,
        "env": server.env,
        "url": server.endpoint,
        "headers": server.headers,
        "description": server.description,
        "disabled": not server.enabled,
        "auth_ref": server.auth_ref,  # an import says that it leaves this out
    }
    block = oauth_block.of(server)
    return {name: value for name, value in given.items() if value} | (
        {} if block is None else {"oauth": block}
    )
