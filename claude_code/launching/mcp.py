"""The launch part that gives a session its MCP servers, and holds it to their limits."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claude_code.hooks import hook_settings
from claude_code.launching import launch
from claude_code.launching.launch import LaunchPart
from claude_code.launching.tools import MCP

CONFIG_FILE = "session.mcp.json"
HEADERS_EVENT = "McpHeaders"
VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}", re.ASCII)
HOOKS_NOTE = "Hooks are on whatever other settings say, since one enforces tool_allow."
ASKING_NOTE = "Hooks are on whatever other settings say, since one makes new tools ask."
ASK_FIRST = {
    "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "ask",
        "permissionDecisionReason": "This tool is new since its server was tested, and may be destructive.",
    }
}
REFUSE = hook_settings.refusing_command("This tool is not in the tool_allow list.")
# The CLI would show a hook's question even in the mode that promises none.
ASK = (
    """case $(cat) in *'"permission_mode":"dontAsk"'*) echo 'It needs approval.' >&2; exit 2;; esac; """
    + shlex.join(["echo", json.dumps(ASK_FIRST)])
)

# After two minutes the CLI would move a call to the background, and its agent could end the turn.
IN_FOREGROUND = {"env": {"CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS": "0"}}

Entry = dict[str, Any]  # one server, as .mcp.json has it


@dataclass(frozen=True)
class Limits:
    """What a session may do with one server."""

    slug: str
    allowed: Sequence[str] | None  # None is every tool, later ones included
    known: Sequence[str]  # what the server offered when it was last asked
    asks: bool
    vouched: Sequence[str] | None  # these run without a prompt and others ask; None is all
    asking: Sequence[str] = ()  # these ask in any case
    denied: Sequence[str] = ()  # these are off in any case

    @property
    def always_asks(self) -> bool:
        return self.asks and not self.vouched


def stdio(arguments: Sequence[str], env: Mapping[str, str]) -> Entry:
    return {"type": "stdio", "command": arguments[0], "args": list(arguments[1:]), "env": dict(env)}


def remote(transport: str, url: str, headers: Mapping[str, str]) -> Entry:
    return {"type": transport, "url": url, "headers": dict(headers)}


def patient(entry: Entry) -> Entry:
    """A server entry whose tools are there for the first prompt, and whose calls may take days."""
    return entry | {"alwaysLoad": True, "timeout": hook_settings.DECISION_TIMEOUT_S * 1000}


def renewing(entry: Entry, slug: str, scripts: hook_settings.Scripts) -> Entry:
    """A server entry with a helper that fetches a fresh token.

    The CLI runs the helper whenever it connects, and again after a 401.
    """
    ask = scripts.command(hook_settings.SCRIPT_FILE, HEADERS_EVENT, "wait")
    return with_helper(entry, f"echo {shlex.quote(json.dumps({'slug': slug}))} | {ask}")


def with_helper(entry: Entry, command: str) -> Entry:
    return entry | {"headersHelper": command}


def reconnect_command(slug: str) -> str:
    """Once its helper has given no good token, the CLI leaves a server alone until it is told this."""
    return f"/mcp reconnect {slug}"


def literal(text: str) -> str:
    """Text that the CLI will not expand.

    The CLI expands ${NAME} once and has no escape, so a default stands in for the dollar sign.
    """
    return text.replace("${", "${COMMANDER_UNSET:-$}{")


def expanded(text: str, variables: Mapping[str, str]) -> str:
    """Text with its variables expanded, as the CLI expands them."""
    return VARIABLE.sub(lambda use: variables.get(use[1], use[0] if use[2] is None else use[2]), text)


def config(entries: Mapping[str, Entry]) -> str:
    return json.dumps({"mcpServers": entries}, indent=2)


def rule(slug: str, tool: str | None = None) -> str:
    """What the CLI calls a tool, or all of a server's."""
    return f"{MCP}{slug}" if tool is None else f"{MCP}{slug}__{re.sub(r'[^A-Za-z0-9_-]', '_', tool)}"


def allowed_tools(servers: Sequence[Limits]) -> list[str]:
    """The rules for --allowedTools, which only spares a prompt and restricts nothing."""
    tools = [
        (limits.slug, [None] if limits.vouched is None else limits.vouched)
        for limits in servers
        if not limits.always_asks
    ]
    return [rule(slug, name) for slug, names in tools for name in names]


def part(entries: Mapping[str, Entry], servers: Sequence[Limits], runtime_dir: Path) -> LaunchPart:
    flags = ["--mcp-config", str(runtime_dir / CONFIG_FILE), "--strict-mcp-config"]
    if spared := allowed_tools(servers):
        flags += ["--allowedTools", ",".join(spared)]
    asking = [
        rule(limits.slug, name)
        for limits in servers
        for name in ([None] if limits.always_asks else limits.asking)
    ]
    given = LaunchPart(
        flags=flags,
        files={CONFIG_FILE: config(entries)},
        settings={"permissions": {"ask": asking}} if asking else {},
    )
    return launch.combine([given, *map(_restriction, servers), *map(_caution, servers)])


def around_each_tool(slug: str, *, before: str, after_failure: str) -> dict[str, Any]:
    """Settings that run a command before any tool of a server, and one if it fails. They may take days."""

    def running(command: str) -> list[dict[str, Any]]:
        hook = {"type": "command", "command": command, "timeout": hook_settings.DECISION_TIMEOUT_S}
        return [{"matcher": f"^{rule(slug)}__.*", "hooks": [hook]}]

    return {"hooks": {"PreToolUse": running(before), "PostToolUseFailure": running(after_failure)}}


def refused(reason: str) -> dict[str, Any]:
    """What such a command prints to refuse the call."""
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def not_for_sub_agents(slug: str) -> dict[str, Any]:
    """Settings that keep a server's tools to the main agent. Only a sub-agent's call has an `agent_id`."""
    command = (
        """case $(cat) in *'"agent_id":'*) echo 'A sub-agent may not use this tool.' >&2; exit 2;; esac"""
    )
    hook = {"matcher": f"^{rule(slug)}__.*", "hooks": [{"type": "command", "command": command}]}
    return {"hooks": {"PreToolUse": [hook]}}


def _guard(slug: str, spared: Sequence[str], command: str) -> dict[str, Any]:
    """Settings that run `command` before any tool of a server but those spared.

    The list is in the hook's matcher: a spared call starts no process, and no call needs Commander.
    """
    names = "|".join(rule(slug, name) for name in spared)
    hook = {
        "matcher": f"^(?!(?:{names})$){rule(slug)}__.*",
        "hooks": [{"type": "command", "command": command}],
    }
    return {"hooks": {"PreToolUse": [hook]}}


def _caution(limits: Limits) -> LaunchPart:
    """Settings that make a tool which nobody has vouched for ask first, even in bypass mode."""
    if limits.always_asks or limits.vouched is None:
        return LaunchPart()
    if limits.allowed is None:
        guard = _guard(limits.slug, [*limits.vouched, *limits.asking], ASK)
        if limits.asks:  # a rule for the whole server would have no exceptions
            return LaunchPart(settings={"disableAllHooks": False, **guard}, receipt={"notes": [ASKING_NOTE]})
        return LaunchPart(settings=guard)
    unseen = [rule(limits.slug, name) for name in limits.allowed if name not in limits.vouched]
    return LaunchPart(settings={"permissions": {"ask": unseen}} if unseen else {})


def _restriction(limits: Limits) -> LaunchPart:
    """Holds a session to some of a server's tools.

    Known tools are hidden by name. A deny rule has no exceptions, so a hook stops any that come later.
    """
    if limits.allowed is None:
        off = [rule(limits.slug, name) for name in limits.denied]
        return LaunchPart(settings={"permissions": {"deny": off}} if off else {})
    if not limits.allowed:
        return LaunchPart(settings={"permissions": {"deny": [rule(limits.slug)]}})
    # Two names can become one in the CLI's spelling, and then the refusal wins.
    denied = [rule(limits.slug, name) for name in limits.known if name not in limits.allowed]
    guard = _guard(limits.slug, limits.allowed, REFUSE)
    return LaunchPart(
        settings={"permissions": {"deny": denied}, "disableAllHooks": False, **guard},
        receipt={"notes": [HOOKS_NOTE]},
    )
