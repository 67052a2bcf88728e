"""A governed persona's fields in words, since its page has no inputs for them."""

from django.utils.text import capfirst

from personas import registry
from personas.admin.forms import TRI_STATES, PersonaForm
from personas.models import Persona

WHEN_EMPTY = {
    "model": "The account's default",
    "default_budget_usd": "No cap",
    "tools": "Every tool",
    **dict.fromkeys(TRI_STATES, "Ask the launcher"),
}


def facts(persona: Persona) -> dict[str, str]:
    """Each field that the source sets, apart from the prompt, under the editor's label for it."""
    names = [name for name in registry.EDITABLE if name not in (*registry.NARROWINGS, registry.PROMPT)]
    if not persona.requires_pool:
        names.remove("requires_pool")
    return {_label(name): _in_words(name, getattr(persona, name)) for name in names}


def _label(name: str) -> str:
    if name in PersonaForm.declared_fields:
        return str(PersonaForm.declared_fields[name].label)
    return PersonaForm.Meta.labels.get(name) or str(capfirst(name.replace("_", " ")))


def _in_words(name: str, value: object) -> str:
    if value is None or value == "":
        return WHEN_EMPTY.get(name, "None")
    if isinstance(value, bool):
        return "On" if value else "Off"
    if isinstance(value, list):
        return ", ".join(value) or "None"
    return str(value)
