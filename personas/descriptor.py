"""The capability descriptor that ships with Commander, and the names of models to suggest."""

import dataclasses
import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.conf import settings

from claude_code.launching import capability
from core import cli_program
from vault.integrations import health


@dataclass(frozen=True)
class ModelName:
    id: str
    name: str
    source: str


ModelSource = Callable[[], Iterable[ModelName]]


@functools.cache
def get() -> capability.Descriptor:
    return capability.load(settings.FIXTURES / "cc-capability.descriptor.json")


def served() -> dict[str, Any]:
    """With what the installed CLI supports marked, so that no client compares versions. It is public."""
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


_model_sources: list[ModelSource] = [
    lambda: (ModelName(**entry, source="descriptor") for entry in get().models),
    lambda: (ModelName(**entry, source="anthropic") for entry in health.anthropic_models()),
]


_registered: list[ModelSource] = []


def register_models(source: ModelSource) -> None:
    """`source` runs whenever the editor opens, so it is quick and never raises. It only adds ids."""
    _registered.append(source)


def models() -> list[ModelName]:
    """A later source's entry replaces an earlier one with the same id."""
    named = {model.id: model for source in _model_sources for model in source()}
    others = {model.id: model for source in _registered for model in source() if model.id not in named}
    return [*named.values(), *others.values()]
