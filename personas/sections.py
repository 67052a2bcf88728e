"""The parts of a persona that live in other tables. Apps above this one add theirs with `register`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core import audit
from personas.models import Persona


@dataclass(frozen=True)
class Section:
    """Registering one makes it part of every save, export, import, clone and reset.

    `read` gives plain JSON with no secret. `write` replaces the whole section with such a value, or empties
    it when given None, and raises a Refusal or a ValidationError for a bad one. It runs inside
    `registry.change`, which locks, audits and announces. `notes` tells an importer what will not work here.
    """

    key: str
    read: Callable[[Persona], Any]
    write: Callable[[audit.Actor, Persona, Any], None]
    notes: Callable[[Persona], list[str]] = lambda persona: []


registered: dict[str, Section] = {}


def register(section: Section) -> None:
    registered[section.key] = section


def read_all(persona: Persona) -> dict[str, Any]:
    return {key: section.read(persona) for key, section in registered.items()}
