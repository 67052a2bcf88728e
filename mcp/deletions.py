"""What deleting an MCP server does, and what other deletions do to this app's rows."""

from django.db.models import Q

from core.deletion import Consequence, Declaration, Deletable, Dependants, Unlisted
from mcp.models import McpServer

DECLARATIONS: list[Declaration] = [
    Deletable(
        "mcp-server",
        McpServer,
        "Agents that are running keep it until they stop. Its credential stays.",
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
    Unlisted(["mcp.McpServer.auth_ref"], because="a credential that is in use cannot be deleted"),
    Unlisted(
        ["mcp.MintedToken.server_slug", "mcp.MintedToken.integration_id"], because="it is revoked as usual"
    ),
]
