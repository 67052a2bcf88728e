"""The parts of a persona that live in other tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core import audit
from personas.models import Persona


@dataclass(frozen=True)
class Section:
    """A part of a persona that is included in every save, export, import, clone and reset.

    `read` gives plain JSON with no secret. `write` replaces the whole section with such a value, or empties
    it when given None, and raises a Refusal or a ValidationError for a bad one. It runs inside
    `registry.change`, which locks, audits and announces. `notes` tells an importer what will not work here.

    One that is not `is_recipe` reaches no launch and no manifest, and its `write` keeps it when given None.
    """

    key: str
    read: Callable[[Persona], Any]
    write: Callable[[audit.Actor, Persona, Any], None]
    notes: Callable[[Persona], list[str]] = lambda persona: []
    is_recipe: bool = True


registered: dict[str, Section] = {}  # set in commander_site.wiring


def read_all(persona: Persona) -> dict[str, Any]:
    return {key: section.read(persona) for key, section in registered.items()}


def outside_recipe() -> set[str]:
    return {key for key, section in registered.items() if not section.is_recipe}
