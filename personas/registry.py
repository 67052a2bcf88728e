"""The one write path for personas: admin, the API, imports and the factory all come through here."""

import itertools
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.text import normalize_newlines

from common.errors import Conflict, Forbidden, NotFound
from core import audit, changes, deletion
from personas import sections, validators
from personas.models import TOPIC, Persona, PromptVersion

STALE = "Persona changed since you loaded it — reload and reapply."
PROMPT = "current_prompt"
# What a governed persona's own Commander may still decide.
NARROWINGS = ("enabled", "subagent_eligible", "can_use_subagents")
ADMIN_ONLY = ("sort_order", "publish_to_registry")
EDITABLE = (
    *("name", "role", "description", "emoji", "color", "bg_color", "shortcut", "model"),
    *("default_sandbox", "default_dangerous", "default_polling", "default_budget_usd", "requires_pool"),
    *("tools", "disallowed_tools", "task_owner", "skill_tags", "commander_tools"),
    *(*NARROWINGS, *ADMIN_ONLY, PROMPT),
)
REACHES_A_LAUNCH = {PROMPT, "model", "tools", "disallowed_tools", "can_use_subagents", "commander_tools"}
MAX_NOTE = 500

Values = Mapping[str, Any]


def get(persona_id: str, *, lock: bool = False) -> Persona:
    personas = Persona.objects.select_for_update(no_key=True) if lock else Persona.objects.all()
    persona = personas.filter(pk=persona_id).first() if persona_id.isprintable() else None
    if persona is None:
        raise NotFound(f"There is no persona {persona_id!r}.")
    return persona


def values_of(persona: Persona) -> dict[str, Any]:
    """All that `change` can write: the editable fields, and each section by its key."""
    return {name: getattr(persona, name) for name in EDITABLE} | sections.read_all(persona)


@transaction.atomic
def create(
    *,
    actor: audit.Actor,
    persona_id: str,
    values: Values,
    note: str = "",
    source: str = Persona.Source.LOCAL,
) -> Persona:
    persona = Persona(id=persona_id, source=source)
    _assign(persona, values)
    persona.clean_fields()
    try:
        with transaction.atomic():
            persona.save(force_insert=True)
    except IntegrityError:
        raise Conflict(f"The id {persona_id} is taken. Choose another.", code="ID_IN_USE") from None
    _write_sections(actor, persona, values)
    _append_version(actor, persona, note or "created")
    _save(actor, "persona.create", persona)
    return persona


@transaction.atomic
def change(
    *,
    actor: audit.Actor,
    persona_id: str,
    values: Values,
    note: str = "",
    expected_updated_at: datetime | None = None,
    from_source: bool = False,
    adds_version: bool = False,
) -> Persona:
    """Writes values to a persona.

    `from_source` is for the factory and for governed sync, whose writes are not local edits.
    `adds_version` puts the note on the record even if the prompt stays as it is.
    """
    persona = get(persona_id, lock=True)
    if not from_source:
        _require_editable(persona, values)
    if expected_updated_at not in (None, persona.updated_at):
        raise Conflict(STALE, code="STALE", updated_at=persona.updated_at)
    changed = _assign(persona, values)
    persona.clean_fields(exclude={field.name for field in Persona._meta.fields} - changed)
    changed_sections = _write_sections(actor, persona, values)
    if PROMPT in changed or adds_version:
        _append_version(actor, persona, note)
    if changed - set(NARROWINGS) and not from_source:
        persona.operator_modified = True
    if changed & REACHES_A_LAUNCH or changed_sections - sections.outside_recipe():
        persona.recipe_changed_at = timezone.now()
    if changed or changed_sections or adds_version:
        _save(actor, "persona.change", persona, fields=sorted(changed | changed_sections))
    return persona


@transaction.atomic
def revert(
    *, actor: audit.Actor, persona_id: str, version: int, expected_updated_at: datetime | None = None
) -> Persona:
    """Submits an old prompt as a new version."""
    persona = get(persona_id, lock=True)
    old = persona.history.filter(version=version).first()
    if old is None:
        raise NotFound(f"{persona} has no version {version}. It has 1 to {persona.prompt_version}.")
    note, was_current = f"revert to v{version}", old.prompt == persona.current_prompt
    persona = change(
        actor=actor,
        persona_id=persona_id,
        values={PROMPT: old.prompt},
        note=note,
        expected_updated_at=expected_updated_at,
    )
    if was_current:  # no change, but a revert is always on the record
        _append_version(actor, persona, note)
        _save(actor, "persona.change", persona, fields=[PROMPT])
    return persona


@transaction.atomic
def clone(*, actor: audit.Actor, persona_id: str, new_id: str = "", name: str = "") -> Persona:
    """Makes a local copy of a persona, with every section and a history of its own."""
    original = get(persona_id)
    own = {"name": name or f"{original.name[:95]} copy", "shortcut": "", "publish_to_registry": False}
    return create(
        actor=actor,
        persona_id=new_id or free_id(original.pk),
        values=values_of(original) | own,
        note=f"cloned from {original.pk} v{original.prompt_version}",
    )


def free_id(persona_id: str) -> str:
    stem = f"{persona_id[:52]}-copy"
    taken = set(Persona.objects.filter(pk__startswith=stem).values_list("pk", flat=True))
    candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


@transaction.atomic
def delete(*, actor: audit.Actor, persona_id: str) -> None:
    """Deletes a persona. Its sessions stay, each with its own copy of the role."""
    persona = get(persona_id, lock=True)
    if persona.source == Persona.Source.BUILTIN:
        raise Conflict(f"{persona} is builtin. Disable it, or reset it to factory.", code="BUILTIN")
    if persona.is_governed and not persona.is_withdrawn:
        raise Forbidden(f"{persona} is governed, so only its source can remove it. Disable it instead.")
    deletion.check(persona)
    audit.record(actor, "persona.delete", persona)
    persona.delete()
    changes.announce(TOPIC)


def _require_editable(persona: Persona, values: Values) -> None:
    if persona.is_governed and (refused := sorted(values.keys() - set(NARROWINGS))):
        raise Forbidden(
            f"{persona} is governed, so {', '.join(refused)} cannot be changed here. "
            f"Only {', '.join(NARROWINGS)} can. Clone it for a copy of your own.",
            code="GOVERNED",
            refused=refused,
            editable=list(NARROWINGS),
        )
    if values.get("enabled") and persona.is_withdrawn:
        raise Forbidden(f"{persona} was withdrawn by its source. Clone it, or delete it.", code="WITHDRAWN")


def _assign(persona: Persona, values: Values) -> set[str]:
    changed = set()
    for name in values.keys() - sections.registered.keys():
        if name not in EDITABLE:
            raise ValidationError(f"A persona has no field {name}.")
        value = values[name]
        if isinstance(value, str):
            value = normalize_newlines(value)  # browsers submit CRLF
        if value != getattr(persona, name):
            setattr(persona, name, value)
            changed.add(name)
    return changed


def _write_sections(actor: audit.Actor, persona: Persona, values: Values) -> set[str]:
    changed = set()
    for key, section in sections.registered.items():
        if key in values and values[key] != (before := section.read(persona)):
            section.write(actor, persona, values[key])
            if section.read(persona) != before:
                changed.add(key)
    return changed


def _append_version(actor: audit.Actor, persona: Persona, note: str) -> None:
    validators.storable(note)
    persona.prompt_version = 1 + (persona.history.aggregate(last=Max("version"))["last"] or 0)
    PromptVersion.objects.create(
        persona=persona,
        version=persona.prompt_version,
        prompt=persona.current_prompt,
        note=note[:MAX_NOTE],
        author=audit.name_of(actor),
    )


def _save(actor: audit.Actor, action: str, persona: Persona, **details: Any) -> None:
    # The stamp is what a stale write is caught by, so it moves on even if the clock does not.
    persona.updated_at = max(timezone.now(), persona.updated_at + timedelta(microseconds=1))
    persona.save()
    audit.record(actor, action, persona, prompt_version=persona.prompt_version, **details)
    changes.announce(TOPIC)
