"""The MCP servers of a manifest. They name their credentials, which each subscriber holds for itself."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from rest_framework import serializers

from core import audit, changes
from mcp import bindings, oauth_block, policy, servers
from mcp.api.serializers import McpServerWriteSerializer, McpToolSerializer
from mcp.connections import store
from mcp.models import TOPIC, McpServer
from personas.governance.models import Subscription
from personas.governance.sections import ManifestSection, naming
from personas.models import Persona

MAX_SERVERS = 1000


class EntitlementSerializer(McpServerWriteSerializer):
    entitled_tools = bindings.tool_names()
    listed_tools = McpToolSerializer(many=True, allow_null=True)

    class Meta(McpServerWriteSerializer.Meta):
        fields = [*servers.EDITABLE, "oauth", "entitled_tools", "listed_tools"]


def _publish(personas: Sequence[Persona]) -> list[dict[str, Any]]:
    """The servers' part of a manifest. Each server grants the tools that any published persona may use."""
    catalogue = servers.available()
    granted = defaultdict(list)
    for persona in personas:
        for binding in persona.mcp_bindings.filter(enabled=True, server_slug__in=catalogue):
            granted[binding.server_slug].append(policy.Grant(catalogue[binding.server_slug], binding).tools)
    return [_described(catalogue[slug], granted[slug]) for slug in sorted(granted)]


def _described(server: McpServer, lists: list[list[str] | None]) -> dict[str, Any]:
    return {name: getattr(server, name) for name in servers.EDITABLE} | {
        **({"oauth": oauth_block.of(server)} if server.signs_in else {}),
        "entitled_tools": None
        if None in lists
        else sorted({name for names in lists for name in names or []}),
        "listed_tools": server.listed_tools and [dataclasses.asdict(tool) for tool in server.tools],
    }


def _apply(subscription: Subscription, published: Any) -> None:
    shape = serializers.ListSerializer[Any](child=EntitlementSerializer(), max_length=MAX_SERVERS)
    entries = {entry["slug"]: dict(entry) for entry in shape.run_validation(published or [])}
    held = {server.slug: server for server in subscription.mcp_servers.all()}
    actor = f"(manifest of {subscription})"
    for slug in held.keys() - entries.keys():
        audit.record(actor, "mcp.delete", held[slug])
        held[slug].delete()
    for slug, entry in entries.items():
        server = held.get(slug) or McpServer(subscription=subscription)
        listed, entitled = entry.pop("listed_tools"), entry.pop("entitled_tools")
        with naming(f"The MCP server {slug}"):
            changed = servers.assign(server, {"oauth": None, **entry})
        if server.entitled_tools != entitled:
            changed.append("entitled_tools")
        server.entitled_tools = entitled
        if server.checked_at is None:  # a test made here knows better
            server.listed_tools = listed
        server.save(update_fields=None if changed else ["listed_tools"])
        if changed:
            store.drop_outdated(actor=actor, server=server)
            audit.record(actor, "mcp.change" if slug in held else "mcp.register", server, fields=changed)
    changes.announce(TOPIC)


SECTION = ManifestSection("mcp_servers", _publish, _apply)
