"""Lets a builtin persona follow the model that an account pins for its family.

Clouds and gateways have their own names for models. The factory's full ids would ignore those.
"""

from collections.abc import Mapping

from claude_code.launching import model_names
from claude_code.launching.routing import ModelPin
from personas import factory
from personas.models import Persona


def followed(persona: Persona | None, model: str, pins: Mapping[str, ModelPin]) -> ModelPin | None:
    """The pin that replaces `model`. A model that a person chose is never replaced."""
    name = model_names.parse(model)
    if name is None or name.family not in pins or persona is None or persona.source != Persona.Source.BUILTIN:
        return None
    builtins = factory.load().personas
    return pins[name.family] if builtins.get(persona.pk, {}).get("model") == model else None


def note(persona_name: str, pin: ModelPin) -> str:
    """A line for the launch's receipt."""
    return f"{persona_name} runs on {pin.model}, because the account pins it in {pin.variable}."
