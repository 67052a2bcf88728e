"""The status line: the one place where the CLI tells its quota and its use of context."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from claude_code.config_folder.config import Config, section
from claude_code.hooks import hook_settings
from claude_code.launching.launch import LaunchPart

EVENT = "StatusLine"  # our own name for it, on the hook socket
WINDOWS = ("five_hour", "seven_day")
LATEST_TIME = 2**33


@dataclass(frozen=True)
class Window:
    pct: float
    resets_at: float


@dataclass(frozen=True)
class Reading:
    """All of it is as of the agent's last response."""

    context_tokens: int
    context_size: int
    windows: dict[str, Window]  # only a subscription has any


def part(config: Config, scripts: hook_settings.Scripts) -> LaunchPart:
    """Ours replaces the user's own, so it runs theirs, and does not make it wait."""
    own: dict[str, Any] = {}
    for settings in (config.settings, *config.project_settings.values()):
        own |= section(settings, "statusLine")
    command = scripts.command(hook_settings.SCRIPT_FILE, EVENT) + " >/dev/null 2>&1"
    if isinstance(theirs := own.get("command"), str) and theirs.strip():
        feed = 'printf "%s\\n" "$commander_status"'
        command = f"commander_status=$(cat); {feed} | {command} & {feed} | eval {shlex.quote(theirs)}"
    # One bad value would make the CLI discard all of our settings.
    looks = {
        name: own[name]
        for name, least in (("padding", 0), ("refreshInterval", 1))
        if _number(own.get(name), -1) >= least
    }
    if own.get("hideVimModeIndicator") is True:
        looks["hideVimModeIndicator"] = True
    return LaunchPart(settings={"statusLine": {"type": "command", "command": command, **looks}})


def _number(value: object, otherwise: float = 0) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return otherwise
    return value if 0 <= value < LATEST_TIME else otherwise


def read(payload: Mapping[str, Any]) -> Reading:
    context, limits = section(dict(payload), "context_window"), section(dict(payload), "rate_limits")
    usage = section(context, "current_usage")
    parts = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    windows = {}
    for name in WINDOWS:
        window = section(limits, name)
        pct, resets_at = _number(window.get("used_percentage"), -1), _number(window.get("resets_at"))
        if pct >= 0 and resets_at:
            windows[name] = Window(round(min(pct, 100), 1), resets_at)
    tokens = sum(int(_number(usage.get(name))) for name in parts)
    return Reading(tokens, int(_number(context.get("context_window_size"))), windows)


def total_cost(payload: Mapping[str, Any]) -> float | None:
    """What the conversation has cost by the CLI's own count and prices, side requests included."""
    usd = _number(section(dict(payload), "cost").get("total_cost_usd"), -1)
    return usd if usd >= 0 else None
