"""The capability descriptor: what the CLI can be told, as data."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Command:
    name: str
    category: str
    summary: str
    startup_safe: bool = False
    startup_argument: str = ""  # what must follow it at startup; if empty, nothing may
    startup_advice: str = ""
    min_version: str | None = None
    interactive_only: bool = True


@dataclass(frozen=True)
class Tunable:
    key: str
    label: str
    help: str
    type: str  # enum, bool or list
    scopes: list[str]
    emit: dict[str, str]  # a flag, a setting or boot commands
    values: list[str] = field(default_factory=list)
    items: str = ""  # of a list: tool, directory or command
    dangerous: bool = False
    min_version: str | None = None


@dataclass(frozen=True)
class Descriptor:
    descriptor_version: int
    tested_version: str
    narrative: list[dict[str, Any]]
    models: list[dict[str, str]]
    commands: dict[str, Command]
    tunables: dict[str, Tunable]


def load(path: Path) -> Descriptor:
    raw = json.loads(path.read_bytes())
    raw["commands"] = {entry["name"]: Command(**entry) for entry in raw["commands"]}
    raw["tunables"] = {entry["key"]: Tunable(**entry) for entry in raw["tunables"]}
    return Descriptor(**raw)


def is_available(feature: Command | Tunable, version: str | None) -> bool:
    """Whether this version of the CLI has it. With no known version, nothing is held back."""
    if version is None or feature.min_version is None:
        return True
    return [*map(int, version.split("."))] >= [*map(int, feature.min_version.split("."))]
