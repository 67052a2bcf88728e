"""What an agent may do, and the rule that a child may do no more than its parent. It reads nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from claude_code.launching import launch, tools
from common.errors import Conflict
from mcp.policy import Reach

BYPASS = "bypassPermissions"


@dataclass(frozen=True)
class Confinement:
    """What a launch's agent may do. Its place and its sandbox also decide what it gets from the vault."""

    permission_mode: str = "manual"
    sandbox: bool = False
    sandbox_auto_allow: bool = False
    host_id: int | None = None  # in a pool, its project's
    pool_id: int | None = None
    tools: list[str] | None = None  # None is every tool
    denied_tools: list[str] = field(default_factory=list)
    unasked_tools: list[str] = field(default_factory=list)
    other_folders: list[str] = field(default_factory=list)
    servers: dict[str, Reach] | None = None  # of the catalogue, by slug; None is the user's own instead
    format: int = 1

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> "Confinement":
        return msgspec.convert(stored, cls)

    @property
    def stored(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))


def within(wanted: Confinement, ceiling: Confinement) -> Confinement:
    """What is wanted, less all that the ceiling lacks. A place cannot be narrowed, so it is refused."""
    if obstacle := _obstacle_to_place(wanted, ceiling):
        raise Conflict(f"A child is never less confined than its parent. {obstacle}", code="LESS_CONFINED")
    return within_rights(wanted, ceiling)


def within_rights(wanted: Confinement, ceiling: Confinement) -> Confinement:
    """The same as `within`, wherever the two run."""
    asks_nothing = ceiling.permission_mode == BYPASS
    may_auto_allow = ceiling.sandbox_auto_allow or asks_nothing
    return replace(
        wanted,
        permission_mode=stricter_mode(wanted.permission_mode, ceiling.permission_mode),
        sandbox=wanted.sandbox or ceiling.sandbox,
        sandbox_auto_allow=wanted.sandbox_auto_allow and may_auto_allow,
        tools=_common_rules(wanted.tools, ceiling.tools),
        denied_tools=list(dict.fromkeys([*wanted.denied_tools, *ceiling.denied_tools])),
        unasked_tools=_common_rules(wanted.unasked_tools, None if asks_nothing else ceiling.unasked_tools)
        or [],
        other_folders=[folder for folder in wanted.other_folders if folder in ceiling.other_folders],
        servers=_common_servers(wanted.servers, ceiling.servers),
    )


def stricter_mode(first: str, second: str) -> str:
    """A mode under any other name counts as manual, so that it neither passes a ceiling nor lifts one."""
    order = launch.MODES_STRICTEST_FIRST
    return min((mode if mode in order else "manual" for mode in (first, second)), key=order.index)


def _obstacle_to_place(wanted: Confinement, ceiling: Confinement) -> str:
    if wanted.host_id != ceiling.host_id:
        return "It must run on the same host."
    if wanted.pool_id == ceiling.pool_id:
        return ""
    if ceiling.pool_id is not None:
        return "It must run in the same pool."
    if ceiling.sandbox:
        return "Its parent is in the sandbox, which cannot run in a pool."
    # The server's own machine has every secret, so only there can a pool add none.
    return "" if ceiling.host_id is None else "A pool may be granted secrets that its parent's host is not."


def _common_rules(wanted: list[str] | None, ceiling: list[str] | None) -> list[str] | None:
    if wanted is None or ceiling is None:
        return ceiling if wanted is None else wanted
    kept = [rule for rule in wanted if any(tools.covers(wide, rule) for wide in ceiling)]
    cut = [wide for wide in wanted if wide not in kept]
    parts = [rule for rule in ceiling if any(tools.covers(wide, rule) for wide in cut)]
    return list(dict.fromkeys([*kept, *parts]))


def _common_servers(
    wanted: dict[str, Reach] | None, ceiling: dict[str, Reach] | None
) -> dict[str, Reach] | None:
    if wanted is None or ceiling is None:
        return None if wanted is ceiling else {}
    return {
        slug: reach.within(ceiling[slug])
        for slug, reach in wanted.items()
        if slug in ceiling and reach.server_id == ceiling[slug].server_id
    }
