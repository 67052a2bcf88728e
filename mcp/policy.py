"""What a persona's bindings come to: which servers, which tools, and whether they ask first."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from claude_code.launching import mcp as cli
from claude_code.launching import tools
from claude_code.launching.tunables import Dropped
from core import people
from core.models import Pool
from mcp import credentials, host_listings, servers
from mcp.connections import store
from mcp.models import ALLOWED, ASKS, OFF, McpBinding, McpServer
from personas.models import Persona


@dataclass(frozen=True)
class Grant:
    """One server that a persona may reach, with the binding's limits."""

    server: McpServer
    binding: McpBinding

    @property
    def slug(self) -> str:
        return self.server.slug

    @property
    def tools(self) -> list[str] | None:
        """Those that it may call. None is every tool that is not `switched_off`."""
        listed = within(self.binding.tool_allow, self.server.entitled_tools)
        return listed and [name for name in listed if self.binding.tool_modes.get(name) != OFF]

    @property
    def switched_off(self) -> list[str]:
        return [name for name, mode in self.binding.tool_modes.items() if mode == OFF]

    def named(self, mode: str) -> list[str]:
        """The tools within its reach that the binding sets to this mode by name."""
        return (
            within([name for name, own in self.binding.tool_modes.items() if own == mode], self.tools) or []
        )

    def unnamed(self, names: Sequence[str]) -> list[str]:
        """Those of these tools that are within its reach, and have no mode of their own."""
        return within([name for name in names if name not in self.binding.tool_modes], self.tools) or []

    @property
    def follows_hints(self) -> bool:
        return self.binding.require_approval is None and self.server.trust == McpServer.Trust.TRUSTED

    @property
    def approval_reason(self) -> str:
        """Why any of the server's tools asks first, or nothing if none does."""
        asking = self.named(ASKS)
        return self.default_reason or (f"its binding has {', '.join(asking[:5])} ask" if asking else "")

    @property
    def default_reason(self) -> str:
        """Why the tools with no mode of their own ask first, or nothing if they do not."""
        if self.tools and not self.unnamed(self.tools):
            return ""
        if self.binding.require_approval is not None:
            return "its binding requires it" if self.binding.require_approval else ""
        if not self.follows_hints:
            return "it is untrusted"
        if self.server.listed_tools is None and self.server.problem:
            return "its tools could not be listed, so some may be destructive"
        destructive = self.unnamed([tool.name for tool in self.server.tools if tool.is_destructive])
        return f"{', '.join(destructive[:5])} may be destructive" if destructive else ""

    @property
    def require_approval(self) -> bool:
        return bool(self.approval_reason)

    @property
    def limits(self) -> cli.Limits:
        known = [tool.name for tool in self.server.tools]
        allowed, asking, asks = self.named(ALLOWED), self.named(ASKS), bool(self.default_reason)
        vouched: list[str] | None
        if asks:
            vouched, asking = allowed, [*asking, *self.unnamed(known)]
        elif self.follows_hints:  # hints speak only for the tools that were listed
            vouched = [*self.unnamed(known), *allowed]
        else:
            vouched = self.tools and [name for name in self.tools if name not in asking]
        return cli.Limits(self.slug, self.tools, known, asks, vouched, asking, self.switched_off)


@dataclass(frozen=True)
class Access:
    """All that a persona may reach, and the bindings that had to be left out."""

    is_strict: bool = False  # the user's own servers are left out
    grants: list[Grant] = field(default_factory=list)  # most important first
    dropped: list[Dropped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def asking(self) -> list[Grant]:
        return [grant for grant in self.grants if grant.require_approval]


@dataclass(frozen=True)
class Reach:
    """A binding's limits, as a child inherits them."""

    tools: list[str] | None = None  # None is every tool
    require_approval: bool | None = None  # None follows the server's trust and hints
    server_id: int | None = None  # a governed persona's slug may name another server
    tool_modes: dict[str, str] = field(default_factory=dict)

    def within(self, ceiling: "Reach") -> "Reach":
        approval = max(self.require_approval, ceiling.require_approval, key=[False, None, True].index)
        stricter = {
            name: max(self._mode(name), ceiling._mode(name), key=[ALLOWED, None, ASKS, OFF].index)
            for name in self.tool_modes | ceiling.tool_modes
        }
        modes = {name: mode for name, mode in stricter.items() if mode}
        return Reach(within(self.tools, ceiling.tools), approval, self.server_id, modes)

    def _mode(self, name: str) -> str | None:
        """None if the server's trust and hints decide."""
        return self.tool_modes.get(name) or {True: ASKS, False: ALLOWED, None: None}[self.require_approval]


def reach_of(persona: Persona | None) -> dict[str, Reach] | None:
    """The limits of a persona's bindings, by slug. None if it has none, and so has the user's own servers."""
    bindings = list(persona.mcp_bindings.all()) if persona else []
    if persona is None or not bindings:
        return None
    catalogue = servers.available(persona)
    return {
        one.server_slug: Reach(
            one.tool_allow, one.require_approval, catalogue[one.server_slug].pk, one.tool_modes
        )
        for one in bindings
        if one.enabled and one.server_slug in catalogue
    }


def narrowed(access: Access, held_to: Mapping[str, Reach]) -> Access:
    """A child's access: only these servers, with these limits in place of its bindings' own."""
    grants, dropped = [], list(access.dropped)
    for grant in access.grants:
        if reach := held_to.get(grant.slug):
            binding = copy.copy(grant.binding)
            binding.tool_allow, binding.require_approval = reach.tools, reach.require_approval
            binding.tool_modes = reach.tool_modes
            grants.append(Grant(grant.server, binding))
        else:
            dropped.append(left_out(grant.slug, "the session that started this one does not have it"))
    return replace(access, is_strict=True, grants=grants, dropped=dropped)


def connected(access: Access, owner: people.Someone) -> Access:
    """The access of a session with this owner: less each server for which it has no connection that works."""
    grants, dropped = [], list(access.dropped)
    for grant in access.grants:
        if grant.server.signs_in and (reason := store.lack(grant.server, owner)):
            dropped.append(left_out(grant.slug, reason))
        else:
            grants.append(grant)
    return replace(access, grants=grants, dropped=dropped)


def within(wanted: Sequence[str] | None, granted: Sequence[str] | None) -> list[str] | None:
    """The wanted tools that are also granted. None is every tool."""
    if wanted is None:
        return None if granted is None else list(granted)
    return [name for name in wanted if granted is None or name in granted]


def left_out(slug: str, reason: str) -> Dropped:
    return Dropped(slug, reason.rstrip("."), kind="mcp")


def of(persona: Persona | None, host_id: int | None = None, pool: Pool | None = None) -> Access:
    bindings = list(persona.mcp_bindings.all()) if persona else []
    if persona is None or not bindings:
        return Access()
    catalogue, access = servers.available(persona), Access(is_strict=True)
    for binding in filter(lambda binding: binding.enabled, bindings):
        server = catalogue.get(binding.server_slug)
        if server is None or not server.enabled:
            access.dropped.append(left_out(binding.server_slug, "this MCP server is no longer available"))
        elif problem := credentials.problem(server, host_id, pool):
            access.dropped.append(left_out(server.slug, problem))
        else:
            if host_id is not None:
                host_listings.apply(host_id, server)
            access.grants.append(Grant(server, binding))
            access.warnings.extend(_warnings(persona, access.grants[-1]))
    return access


def _warnings(persona: Persona, grant: Grant) -> list[str]:
    server, found = grant.server, []
    wanted = list(dict.fromkeys([*(grant.binding.tool_allow or []), *grant.binding.tool_modes]))
    known, entitled = {tool.name for tool in server.tools}, within(wanted, server.entitled_tools) or []
    if beyond := [name for name in wanted if name not in [*entitled, *grant.switched_off]]:
        found.append(f"The entitlement to {server} does not grant {', '.join(beyond)}.")
    if server.listed_tools is not None and (unknown := [name for name in wanted if name not in known]):
        found.append(f"{server} did not offer {', '.join(unknown)} when it was last tested.")
    if server.problem:
        found.append(f"{server} failed its last test. {server.problem}")
    elif grant.follows_hints and server.listed_tools is None:
        found.append(f"{server} has not been tested. The launch lists its tools, and they may need approval.")
    reaching = (cli.rule(server.slug) + "__", f"{tools.MCP}*")
    if persona.tools is not None and not any(f"{rule}__".startswith(reaching) for rule in persona.tools):
        found.append(f"The persona's tools leave out {server}. Add {cli.rule(server.slug)} to them.")
    return found
