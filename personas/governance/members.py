"""Makes a subscription's personas what its manifest says."""

from collections.abc import Mapping
from typing import Any

from claude_code.definitions.frontmatter import Unreadable
from common.errors import Refusal
from core import audit
from personas import factory, fleet, registry, sections
from personas.exchange import files
from personas.governance.models import Governed, Subscription
from personas.governance.sections import naming
from personas.models import Persona


def apply(actor: audit.Actor, subscription: Subscription, published: Mapping[str, Any]) -> list[str]:
    """Applies a manifest's personas. Returns notes on whatever will not work here as at the source."""
    members = subscription.members.in_bulk()
    notes, followed = [], []
    for persona_id, fields in published.items():
        with naming(f"The persona {persona_id[:80]}"):
            Persona._meta.get_field("id").run_validators(persona_id)
            values = _values(fields)
            if member := members.get(persona_id) or _enlist(actor, subscription, persona_id, values):
                _write(actor, member, values)
                followed.append(persona_id)
            else:
                notes.append(
                    f"{persona_id} is left out, because a persona here has that id. "
                    "Clone yours, then delete it or reset it to factory."
                )
    for persona_id in members.keys() - published.keys():
        _write(actor, members[persona_id], None)
    for persona in Persona.objects.filter(pk__in=followed):
        for section in sections.registered.values():
            notes += [f"{persona.pk}: {note}" for note in section.notes(persona)]
        notes += [
            f"{persona.pk}: Its sub-agent {agent.slug} is this Commander's own, not the source's."
            for agent in fleet.of(persona).members
            if agent.persona and agent.persona.pk not in followed
        ]
    return notes


def _values(fields: Mapping[str, Any]) -> dict[str, Any]:
    blank = files.blank_values()
    # A field from a later release may be a restriction, so it cannot be ignored.
    if unknown := sorted(name for name in fields.keys() - blank.keys() if fields[name] not in (None, [], {})):
        raise Refusal(f"It has the field {unknown[0][:80]}. Upgrade this Commander.")
    given = {name: value for name, value in fields.items() if name in blank and value is not None}
    given = {name: value for name, value in given.items() if name not in sections.outside_recipe()}
    try:
        values = blank | {name: files.typed(name, value, blank[name]) for name, value in given.items()}
    except Unreadable as error:
        raise Refusal(f"It {error}") from None
    return values | {"publish_to_registry": False}


def _enlist(
    actor: audit.Actor, subscription: Subscription, persona_id: str, values: Mapping[str, Any]
) -> Governed | None:
    """Makes a persona a governed one.

    A builtin that nobody has edited gives up its id. No other persona does.
    """
    persona = Persona.objects.select_for_update(no_key=True).filter(pk=persona_id).first()
    before = values
    if persona is None:
        registry.create(
            actor=actor,
            persona_id=persona_id,
            values=values,
            note=f"synced from {subscription}",
            source=Persona.Source.GOVERNED,
        )
    elif _is_as_shipped(persona):
        Persona.objects.filter(pk=persona_id).update(source=Persona.Source.GOVERNED)
        before = factory.load().personas.get(persona_id, files.blank_values())
    else:
        return None
    switches = {name: before[name] for name in registry.NARROWINGS}
    return Governed(persona_id=persona_id, subscription=subscription, published=switches, applied=switches)


def _is_as_shipped(persona: Persona) -> bool:
    of_recipe = [section for section in sections.registered.values() if section.is_recipe]
    is_edited = persona.operator_modified or any(section.read(persona) for section in of_recipe)
    return persona.source == Persona.Source.BUILTIN and not is_edited


def _write(actor: audit.Actor, member: Governed, values: Mapping[str, Any] | None) -> None:
    """Writes a governed persona.

    None is a withdrawal. A switch set here survives, unless it is on and the source turns it off.
    """
    persona = registry.get(member.persona_id, lock=True)
    offered = values or member.published | {"enabled": False}
    for name in registry.NARROWINGS:
        if (held := getattr(persona, name)) != member.applied[name]:
            member.local[name] = held
        is_turned_off = not offered[name] and (member.published[name] or values is None)
        if is_turned_off and member.local.get(name):
            del member.local[name]
    member.published = {name: offered[name] for name in registry.NARROWINGS}
    member.applied = member.published | member.local
    member.is_withdrawn = values is None
    member.save()
    registry.change(
        actor=actor,
        persona_id=persona.pk,
        values={**offered, **member.applied},
        note=f"synced from {member.subscription}",
        from_source=True,
    )


def release(actor: audit.Actor, subscription: Subscription) -> None:
    """Hands the personas to this Commander, disabled."""
    builtins = factory.load().personas
    for persona_id in subscription.members.values_list("pk", flat=True):
        source = Persona.Source.BUILTIN if persona_id in builtins else Persona.Source.LOCAL
        Persona.objects.filter(pk=persona_id).update(source=source, operator_modified=True)
        registry.change(actor=actor, persona_id=persona_id, values={"enabled": False})
