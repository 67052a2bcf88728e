"""What a persona would launch as. The launch belongs to an app above this one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core import SET_BY_WIRING
from personas.models import Persona


@dataclass(frozen=True)
class Preview:
    command: str
    warnings: list[str]
    receipt: dict[str, Any]


of: Callable[[Persona], Preview] = SET_BY_WIRING
