"""What deleting an MCP server does, and what other deletions do to this app's rows."""

from operator import attrgetter

from django.db.models import Q

from core.deletion import Consequence, Declaration, Deletable, Dependants, Unlisted
from mcp.models import McpServer

DECLARATIONS: list[Declaration] = [
    Deletable(
        "mcp-server",
        McpServer,
        "Agents that are running keep it until they stop, unless it signs in. Its credential stays.",
        key="slug",
        visible=lambda user: McpServer.objects.filter(subscription=None),
    ),
    Dependants("mcp.McpServer.subscription", Consequence.DELETED, "MCP servers"),
    Dependants("mcp.McpBinding.persona", Consequence.DELETED, "Its bindings to MCP servers"),
    Dependants(
        "mcp.McpBinding.server_slug",
        Consequence.BROKEN,
        "Personas that are bound to the server",
        name=lambda binding: f"{binding.persona.name} ({binding.server_slug})",
        target=McpServer,
        matching=lambda servers: Q(server_slug__in=servers.values("slug")),
    ),
    Dependants("mcp.Connection.server", Consequence.DELETED, "Connections to it, which are revoked"),
    Dependants(
        "mcp.Connection.user",
        Consequence.DELETED,
        "Their connections to MCP servers, which are revoked",
        where=~Q(server=None),
        name=attrgetter("server_slug"),
    ),
    *(
        Dependants(
            f"mcp.McpServer_{kind}s.mcpserver",
            Consequence.CHANGED,
            f"{kind.title()}s that were granted it",
            name=attrgetter(f"{kind}.name"),
        )
        for kind in ("host", "pool")
    ),
    Unlisted(["mcp.McpServer_hosts.host", "mcp.McpServer_pools.pool"], because="only the grant goes"),
    Unlisted(["mcp.PendingSignIn.server", "mcp.PendingSignIn.user"], because="the sign-in only fails"),
    Unlisted(
        ["mcp.Connection.server_slug", "mcp.ConnectionLease.server", "mcp.ConnectionLease.server_slug"],
        because="the server's own line tells of it",
    ),
    Unlisted(
        ["mcp.McpServer.auth_ref", "mcp.McpServer.client_secret_entry"],
        because="a credential that is in use cannot be deleted",
    ),
    Unlisted(
        ["mcp.MintedToken.server_slug", "mcp.MintedToken.integration_id"], because="it is revoked as usual"
    ),
]
