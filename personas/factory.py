"""The builtin personas."""

import json
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction

from common.errors import Conflict
from core import audit
from personas import registry, sections
from personas.models import Persona

AUTHOR = "(factory)"


@dataclass(frozen=True)
class Builtins:
    version: int
    personas: dict[str, dict[str, Any]]  # every editable field, by the persona's id


def load() -> Builtins:
    factory = json.loads((settings.FIXTURES / "personas.factory.json").read_bytes())
    blank = Persona()
    defaults = {name: getattr(blank, name) for name in registry.EDITABLE}
    entries = {}
    for entry in factory["personas"]:
        persona_id = entry.pop("id")
        entries[persona_id] = defaults | entry | {registry.PROMPT: "\n".join(entry[registry.PROMPT])}
    return Builtins(factory["factory_version"], entries)


def seed() -> None:
    """Adds the missing builtins, and refreshes those that are behind and that nobody has edited."""
    builtins = load()
    version = builtins.version
    stored = Persona.objects.in_bulk(builtins.personas)
    note = f"factory version {version}"
    for persona_id, values in builtins.personas.items():
        persona = stored.get(persona_id)
        try:
            if persona is None:
                builtin = Persona.Source.BUILTIN
                registry.create(actor=AUTHOR, persona_id=persona_id, values=values, note=note, source=builtin)
            elif _is_due(persona, version):
                fresh = {name: value for name, value in values.items() if name not in registry.NARROWINGS}
                registry.change(
                    actor=AUTHOR, persona_id=persona_id, values=fresh, note=note, from_source=True
                )
            else:
                continue
        except ValidationError:
            continue  # PERSONA_MAX_PROMPT_BYTES is set below this one's size, which must not stop the server
        Persona.objects.filter(pk=persona_id).update(factory_version=version)


def _is_due(persona: Persona, version: int) -> bool:
    is_ours = persona.source == Persona.Source.BUILTIN and not persona.operator_modified
    return is_ours and persona.factory_version < version


@transaction.atomic
def reset(*, actor: audit.Actor, persona_id: str) -> Persona:
    """Restores the fields, empties every section and lets refreshes through again. History stays."""
    persona = registry.get(persona_id, lock=True)
    builtins = load()
    if persona.source != Persona.Source.BUILTIN or persona_id not in builtins.personas:
        raise Conflict(f"{persona} is not one of the factory's personas.", code="NOT_BUILTIN")
    values = builtins.personas[persona_id] | dict.fromkeys(sections.registered)
    registry.change(
        actor=actor, persona_id=persona_id, values=values, note="reset to factory", from_source=True
    )
    Persona.objects.filter(pk=persona_id).update(factory_version=builtins.version, operator_modified=False)
    audit.record(actor, "persona.reset", persona)
    return registry.get(persona_id)
