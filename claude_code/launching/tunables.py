"""Merges layers of tunables, and turns the result into flags, settings and startup commands."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from claude_code.launching import tools
from claude_code.launching.capability import Command, Descriptor, Tunable, is_available
from claude_code.launching.launch import LaunchPart, combine

LAYERS = ("instance", "account", "persona", "session")
MAX_ITEMS = 100
MAX_COMMAND_LENGTH = 500  # the CLI takes a longer paste for text
MAX_PATH_LENGTH = 1024
INVALID = "invalid value"

Layers = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Dropped:
    """Something that was asked for and does not reach the launch."""

    key: str
    reason: str
    layer: str = "persona"
    kind: str = "config"
    detail: str = ""

    def __str__(self) -> str:
        subject = "" if self.reason.startswith(f"{self.key}.") else f"{self.key}: "  # a file names itself
        return f"{subject}{self.reason.rstrip('.')}. {self.detail}".strip()


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    value: Any
    layer: str
    overrides: list[str]  # the lower layers that also set it


@dataclass(frozen=True)
class Resolution:
    enabled: bool = True
    choices: dict[str, Choice] = field(default_factory=dict)  # in the descriptor's order
    dropped: list[Dropped] = field(default_factory=list)

    def value(self, key: str) -> Any:
        return self.choices[key].value if key in self.choices else None


def screen(
    descriptor: Descriptor, layer: str, config: Mapping[str, Any], version: str | None = None
) -> tuple[dict[str, Any], list[Dropped]]:
    """What counts of one layer, and what does not. Null means that the layer has no opinion."""
    kept, dropped = {}, []
    for key, value in config.items():
        tunable = descriptor.tunables.get(key)
        if tunable is None:
            known = f"The tunables are {', '.join(descriptor.tunables)}."
            dropped.append(Dropped(_shown(key), "unknown tunable", layer, detail=known))
        elif value is None:
            continue
        elif problem := _problem(tunable, layer, value, version):
            dropped.append(Dropped(key, problem[0], layer, detail=problem[1]))
        elif tunable.items == "command":
            problems = {line: _command_problem(descriptor, line, version) for line in value}
            dropped += [Dropped(key, bad[0], layer, detail=bad[1]) for bad in problems.values() if bad]
            lines = [line.strip() for line in value if not problems[line]]
            if lines or not value:
                kept[key] = lines
        else:
            kept[key] = value
    return kept, dropped


def _shown(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text[:120])


def _too_old(feature: Command | Tunable, version: str | None) -> str:
    return f"requires CC {feature.min_version}+ (have {version})"


def _problem(tunable: Tunable, layer: str, value: Any, version: str | None) -> tuple[str, str] | None:
    if layer not in tunable.scopes:
        return "scope not permitted", f"Set it on the {' or '.join(tunable.scopes)}."
    if tunable.type == "enum" and value not in tunable.values:
        return INVALID, f"Choose one of {', '.join(tunable.values)}."
    if tunable.type == "bool" and not isinstance(value, bool):
        return INVALID, "Give true or false."
    if tunable.type == "list" and (advice := _list_problem(tunable, value)):
        return INVALID, advice
    return None if is_available(tunable, version) else (_too_old(tunable, version), "Update Claude Code.")


def _list_problem(tunable: Tunable, value: Any) -> str | None:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        return "Give a list of strings."
    if len(value) > MAX_ITEMS:
        return f"It has {len(value)} items, and the limit is {MAX_ITEMS}."
    for item in value:
        if tunable.items == "tool" and not (item.isprintable() and tools.is_rule(item)):
            return f"“{_shown(item)}” is not one tool. Write it as Read, or as Bash(git log:*)."
        if tunable.items == "directory" and not (item.isprintable() and 0 < len(item) <= MAX_PATH_LENGTH):
            return f"“{_shown(item)}” is not a folder's path."
    return None


def _command_problem(descriptor: Descriptor, line: str, version: str | None) -> tuple[str, str] | None:
    line = line.strip()
    name, _, argument = line.partition(" ")
    command = descriptor.commands.get(name)
    if command is None:
        return f"not a known /command: {_shown(line)}", ""
    if not line.isprintable() or len(line) > MAX_COMMAND_LENGTH:
        return INVALID, f"A command is one line of at most {MAX_COMMAND_LENGTH} characters."
    unsafe = f"not safe at startup: {_shown(line)}"
    if not command.startup_safe:
        safe = ", ".join(other.name for other in descriptor.commands.values() if other.startup_safe)
        return unsafe, command.startup_advice or f"Those that are safe: {safe}."
    if bool(argument) != bool(command.startup_argument):
        return unsafe, f"Write it as {f'{name} {command.startup_argument}'.strip()}."
    return None if is_available(command, version) else (_too_old(command, version), f"It is for {name}.")


def resolve(descriptor: Descriptor, layers: Layers, version: str | None) -> Resolution:
    """Merges the layers. The highest layer with a valid value wins it whole. Lists do not add up."""
    screened = {layer: screen(descriptor, layer, layers.get(layer, {}), version) for layer in LAYERS}
    choices = {}
    for key, tunable in descriptor.tunables.items():
        if setters := [layer for layer in LAYERS if key in screened[layer][0]]:
            *lower, winner = setters
            choices[key] = Choice(key, tunable.label, screened[winner][0][key], winner, lower)
    return Resolution(choices=choices, dropped=[item for _, dropped in screened.values() for item in dropped])


def emit(descriptor: Descriptor, resolution: Resolution, *, without: str = "") -> LaunchPart:
    choices = [choice for choice in resolution.choices.values() if choice.key != without]
    return combine(_emitted(descriptor.tunables[choice.key].emit, choice.value) for choice in choices)


def _emitted(how: Mapping[str, str], value: Any) -> LaunchPart:
    if value == []:
        return LaunchPart()
    if "flag" in how:
        return LaunchPart(flags=(how["flag"], ",".join(value) if isinstance(value, list) else value))
    if "setting" in how:
        for name in reversed(how["setting"].split(".")):
            value = {name: value}
        return LaunchPart(settings=value)
    return LaunchPart(commands=value)
