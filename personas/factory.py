"""The builtin personas."""

import json

from django.conf import settings

from core import changes
from personas.models import Persona

TOPIC = "personas"


def seed() -> None:
    """Adds the missing ones, and refreshes those that are behind and that nobody has edited."""
    factory = json.loads((settings.FIXTURES / "personas.factory.json").read_bytes())
    version = factory["factory_version"]
    stored = Persona.objects.in_bulk([entry["id"] for entry in factory["personas"]])
    for entry in factory["personas"]:
        persona = stored.get(entry["id"]) or Persona(source=Persona.Source.BUILTIN)
        is_ours = persona.source == Persona.Source.BUILTIN and not persona.operator_modified
        if is_ours and persona.factory_version < version:
            fields = {
                **entry,
                "current_prompt": "\n".join(entry["current_prompt"]),
                "factory_version": version,
            }
            for name, value in fields.items():
                setattr(persona, name, value)
            persona.save()
            changes.announce(TOPIC)
