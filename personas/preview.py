"""What a persona would launch as. The launch belongs to an app above this one, which registers itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from personas.models import Persona


@dataclass(frozen=True)
class Preview:
    command: str
    warnings: list[str]
    receipt: dict[str, Any]


_makers: list[Callable[[Persona], Preview]] = []


def register(maker: Callable[[Persona], Preview]) -> None:
    _makers.append(maker)


def of(persona: Persona) -> Preview:
    return _makers[-1](persona)
