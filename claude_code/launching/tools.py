"""Lists of the CLI's tools, and the launch part that holds a session to one."""

import os
import re
from collections.abc import Sequence

from claude_code.hooks import hook_settings
from claude_code.launching.launch import LaunchPart, combine

RULE = re.compile(r"[A-Za-z][\w.*-]*(\([^\0-\x1f]*\))?", re.ASCII)
ENTRY = re.compile(r"(?:\([^()]*\)|[^,\s])+")
MAX_RULES = 500
MAX_RULE_LENGTH = 500
MCP = "mcp__"
EVERY_SERVER = f"{MCP}*"


def spawners() -> list[str]:
    """The tools that start agents."""
    return list(dict.fromkeys([os.environ.get("CC_SPAWN_TOOL_NAME") or "Agent", "Workflow"]))


def name_of(rule: str) -> str:
    name = rule.partition("(")[0]
    return spawners()[0] if name == "Task" else name  # its former name, which still works


def is_rule(rule: object) -> bool:
    return isinstance(rule, str) and len(rule) <= MAX_RULE_LENGTH and RULE.fullmatch(rule) is not None


def parse(value: object) -> list[str]:
    """Reads tool names.

    From a list, or from a string of names between commas or spaces. Raises ValueError.
    """
    items = [] if value is None else [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError("Give a list of tool names, such as Read, Grep, Bash.")
    rules = list(dict.fromkeys(rule for item in items for rule in ENTRY.findall(item)))
    if len(rules) > MAX_RULES:
        raise ValueError(f"It has {len(rules)} tools, and the limit is {MAX_RULES}.")
    for rule in rules:
        if not is_rule(rule):
            raise ValueError(f"{rule[:80]!r} is not a tool's name. Write it as Read, or as Bash(git log:*).")
    return rules


def narrowed(first: Sequence[str] | None, second: Sequence[str] | None) -> list[str] | None:
    """What both allowlists allow. None allows everything."""
    if first is None or second is None:
        either = second if first is None else first
        return None if either is None else list(either)
    covered = [rule for rule in first if rule in second or name_of(rule) in second]
    return list(dict.fromkeys([*covered, *(rule for rule in second if name_of(rule) in first)]))


def covers(wide: str, rule: str) -> bool:
    """Whether all that `rule` names is surely named by `wide` too."""
    if wide.startswith(MCP) and "(" not in wide:
        return f"{rule}__".startswith(wide[:-1] if wide.endswith("*") else f"{wide}__")
    return wide in (rule, name_of(rule))


def permits(name: str, allowed: Sequence[str] | None, denied: Sequence[str]) -> bool:
    def whole(rules: Sequence[str]) -> set[str]:
        return {name_of(rule) for rule in rules if "(" not in rule}

    return name not in whole(denied) and (allowed is None or name in whole(allowed))


def restriction(
    allowed: Sequence[str] | None, denied: Sequence[str], *, spared: Sequence[str] = ()
) -> LaunchPart:
    """The part that holds a session to a list of tools.

    `allowed` holds whole tools only: the CLI cannot offer part of one. The MCP servers in `spared` stay,
    unless `denied` names them.
    """
    denied = list(denied)
    if not permits(spawners()[0], allowed, denied):
        denied = list(dict.fromkeys([*denied, *spawners()]))
    served = None if allowed is None else [*(rule for rule in allowed if rule.startswith(MCP)), *spared]
    if spared and EVERY_SERVER in denied:
        denied, served = [rule for rule in denied if rule != EVERY_SERVER], list(spared)
    if served == []:
        denied.append(EVERY_SERVER)
    builtin = [name_of(rule) for rule in allowed or [] if not rule.startswith(MCP)]
    listed = LaunchPart(
        flags=() if allowed is None else ("--tools", ",".join(builtin)),
        settings={"permissions": {"deny": denied}} if denied or allowed is not None else {},
    )
    return combine([listed, _only_served(served)]) if served else listed


def _only_served(rules: Sequence[str]) -> LaunchPart:
    """--tools leaves MCP tools alone, and a deny rule has no exceptions, so a hook stops unlisted ones."""
    patterns = "|".join(re.escape(rule).replace(r"\*", ".*") for rule in rules)
    refusal = {
        "type": "command",
        "command": hook_settings.refusing_command("This persona may not use that tool."),
    }
    guard = {"matcher": f"^(?!(?:{patterns})(?:__.*)?$){MCP}.*", "hooks": [refusal]}
    return LaunchPart(
        settings={"hooks": {"PreToolUse": [guard]}, "disableAllHooks": False},
        receipt={
            "notes": ["Hooks are on whatever other settings say, since one enforces the persona's tools."]
        },
    )
