"""The one command builder. A launch is the sum of its parts."""

import json
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SETTINGS_FILE = "settings.json"
PERMISSION_MODES = ("manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions")
# By how much an agent may do unasked. With dontAsk, what would be asked is denied.
MODES_STRICTEST_FIRST = ("plan", "dontAsk", "manual", "acceptEdits", "auto", "bypassPermissions")


class Executable(bytes):
    """The content of a runtime file that may be run."""


@dataclass(frozen=True)
class Undo:
    """Work owed when a launch ends. It is data, since the server may restart in between."""

    handler: str
    argument: Any = None


@dataclass(frozen=True)
class LaunchPart:
    """One app's contribution. Making one has no side effect."""

    flags: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, str | bytes] = field(default_factory=dict)  # by path in the runtime folder
    variables: Mapping[str, str] = field(default_factory=dict)
    commands: Sequence[str] = ()  # slash commands, typed before the boot prompt
    warnings: Sequence[str] = ()
    undo: Sequence[Undo] = ()
    receipt: Mapping[str, Any] = field(default_factory=dict)  # shown to people: no secrets
    can_pause: bool = False  # it has the hooks of a spend cap
    permission_mode: str = ""
    # The second phase, which only a real launch has. Each is given the sum of the parts, and returns it with
    # secrets in its files. It may have side effects, if `undo` takes them back.
    secret_steps: Sequence[Callable[["LaunchPart"], "LaunchPart"]] = ()


def merge(lower: Mapping[str, Any], higher: Mapping[str, Any]) -> dict[str, Any]:
    """Merges two sets of settings.

    Objects merge, lists join without repeats, and otherwise the higher value wins.
    """
    merged = dict(lower)
    for key, value in higher.items():
        held = merged.get(key)
        if isinstance(held, Mapping) and isinstance(value, Mapping):
            merged[key] = merge(held, value)
        elif isinstance(held, list) and isinstance(value, list):
            merged[key] = held + [item for item in value if item not in held]
        else:
            merged[key] = value
    return merged


def combine(parts: Iterable[LaunchPart]) -> LaunchPart:
    total = LaunchPart()
    for part in parts:
        total = LaunchPart(
            flags=(*total.flags, *part.flags),
            settings=merge(total.settings, part.settings),
            files={**total.files, **part.files},
            variables={**total.variables, **part.variables},
            commands=(*total.commands, *part.commands),
            warnings=(*total.warnings, *part.warnings),
            undo=(*total.undo, *part.undo),
            receipt=merge(total.receipt, part.receipt),
            can_pause=total.can_pause or part.can_pause,
            permission_mode=part.permission_mode or total.permission_mode,
            secret_steps=(*total.secret_steps, *part.secret_steps),
        )
    return total


def render_command(*, cwd: str, program: str, arguments: Sequence[str]) -> str:
    """The string that is previewed, and that /bin/sh runs."""
    return f"cd {shlex.quote(cwd)} && unset ANTHROPIC_API_KEY && exec {shlex.join([program, *arguments])}"


def settings_file(parts: LaunchPart, runtime_dir: Path) -> LaunchPart:
    """The part that hands the CLI all the settings of the others."""
    return LaunchPart(
        flags=("--settings", str(runtime_dir / SETTINGS_FILE)),
        files={SETTINGS_FILE: json.dumps(parts.settings, indent=2)},
    )


def house_rules() -> LaunchPart:
    """Turns off agent view (which escapes Stop), unrecorded model calls and transcript deletion."""
    return LaunchPart(
        settings={"disableAgentView": True, "cleanupPeriodDays": 36500},
        variables={"CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false"},
    )


def without_memory() -> LaunchPart:
    """Keeps the agent from reading and writing the CLI's automatic memory."""
    off = {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}
    return LaunchPart(settings={"autoMemoryEnabled": False, "env": off}, variables=off)


def without_background_work() -> LaunchPart:
    """Keeps sub-agents and commands within the turn, whose end does not otherwise wait for them."""
    off = {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}
    return LaunchPart(settings={"env": off}, variables=off)


def without_pushes() -> LaunchPart:
    """For where no sandbox applies, as to a command in the user's `excludedCommands`."""
    return LaunchPart(settings={"permissions": {"deny": ["Bash(git push:*)", "Bash(gh:*)"]}})


def without_mcp_servers() -> LaunchPart:
    return LaunchPart(flags=("--strict-mcp-config",))


def with_commands_unasked() -> LaunchPart:
    return LaunchPart(settings={"permissions": {"allow": ["Bash"]}})


def new_conversation(conversation_id: str) -> LaunchPart:
    return LaunchPart(flags=("--session-id", conversation_id))


def resumed_conversation(conversation_id: str) -> LaunchPart:
    return LaunchPart(flags=("--resume", conversation_id))


def forked_conversation(parent_id: str, conversation_id: str) -> LaunchPart:
    return LaunchPart(flags=("--resume", parent_id, "--fork-session", "--session-id", conversation_id))


def model(name: str) -> LaunchPart:
    return LaunchPart(flags=("--model", name), receipt={"model": name}) if name else LaunchPart()


def permission_mode(mode: str) -> LaunchPart:
    return LaunchPart(
        flags=("--permission-mode", mode), receipt={"permission_mode": mode}, permission_mode=mode
    )


def usual_name(mode: str) -> str:
    """A layer of settings may give manual under its former name."""
    return "manual" if mode == "default" else mode


def is_looser(mode: str, *, than: str) -> bool:
    """Whether one permission mode lets an agent do more unasked. False if either is unknown."""
    order, mode, than = MODES_STRICTEST_FIRST, usual_name(mode), usual_name(than)
    return mode in order and than in order and order.index(mode) > order.index(than)


def dangerous() -> LaunchPart:
    """The part that skips permission checks.

    The launcher has already asked, so the CLI's own warning dialog is left out.
    """
    return LaunchPart(
        flags=("--dangerously-skip-permissions",),
        settings={"skipDangerousModePermissionPrompt": True},
    )


def standing_instructions(text: str, runtime_dir: Path) -> LaunchPart:
    """Text that stays in the agent's context through /clear and compaction."""
    name = "system-prompt.md"
    return LaunchPart(flags=("--append-system-prompt-file", str(runtime_dir / name)), files={name: text})
