"""The capability descriptor that ships with Commander."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping
from typing import Any

from django.conf import settings

from claude_code.launching import capability, tunables
from claude_code.launching.tunables import Dropped
from common.errors import Refusal
from core import cli_program


@functools.cache
def get() -> capability.Descriptor:
    return capability.load(settings.FIXTURES / "cc-capability.descriptor.json")


def served() -> dict[str, Any]:
    """The descriptor, with what the installed CLI supports marked so that no client compares versions.

    It is public.
    """
    descriptor, status = get(), cli_program.status()

    def marked(features: Iterable[capability.Command | capability.Tunable]) -> list[dict[str, Any]]:
        return [
            dataclasses.asdict(feature) | {"available": capability.is_available(feature, status.version)}
            for feature in features
        ]

    return {
        "descriptor_version": descriptor.descriptor_version,
        "tested_version": descriptor.tested_version,
        "cli_version": status.version,
        "detection_failed": status.problem is not None,
        "narrative": descriptor.narrative,
        "commands": marked(descriptor.commands.values()),
        "tunables": marked(descriptor.tunables.values()),
    }


def screened(layer: str, config: Mapping[str, Any]) -> tuple[dict[str, Any], list[Dropped]]:
    """The values of a layer that count, and those dropped.

    One that needs a newer CLI is kept for that day.
    """
    return tunables.screen(get(), layer, config)


def require_valid(layer: str, config: object) -> dict[str, Any]:
    if not isinstance(config, Mapping):
        raise Refusal("The Claude Code settings must be a map of tunables to values.")
    kept, dropped = screened(layer, {str(key): value for key, value in config.items()})
    if dropped:
        raise Refusal(" ".join(map(str, dropped)))
    return kept
