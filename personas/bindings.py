"""A persona's skills and fleet, as sections. Each write replaces the whole set."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import Manager
from rest_framework import serializers

from common.errors import Refusal
from core import audit
from core.api.errors import as_refusal
from personas import catalogues, fleet, validators
from personas.models import FleetBinding, Persona, SkillBinding
from personas.sections import Section

MAX_BINDINGS = 200


def _number(**options: Any) -> serializers.IntegerField:
    limit = validators.LARGEST_NUMBER
    return serializers.IntegerField(min_value=-limit, max_value=limit, **options)


class BindingSerializer(serializers.Serializer[Any]):
    importance = _number(default=0, help_text="The highest goes first.")
    sort_order = _number(required=False, help_text="Settles a tie. The place in the list, if left out.")


class SkillBindingSerializer(BindingSerializer):
    skill_pack_slug = serializers.SlugField(max_length=64)
    load_mode = serializers.CharField(
        default="on_demand", allow_null=True, allow_blank=True, help_text="preload, or else on_demand."
    )

    def validate_load_mode(self, mode: str | None) -> str:
        return "preload" if mode == "preload" else "on_demand"


class OverridesSerializer(serializers.Serializer[Any]):
    description = serializers.CharField(required=False, validators=[validators.description])
    prompt = serializers.CharField(required=False, validators=[validators.prompt])
    model = serializers.CharField(required=False, max_length=200, validators=[validators.model_name])
    tools = serializers.ListField(
        child=serializers.CharField(), required=False, validators=[validators.tool_list]
    )
    disallowedTools = serializers.ListField(  # noqa: N815
        child=serializers.CharField(), required=False, validators=[validators.tool_list]
    )
    effort = serializers.SlugField(required=False, max_length=16)
    maxTurns = serializers.IntegerField(required=False, min_value=1, max_value=100_000)  # noqa: N815

    def to_internal_value(self, data: Any) -> Any:
        # Ignoring a misspelt restriction would leave the agent with more than was meant.
        if isinstance(data, Mapping) and (unknown := sorted(map(str, data.keys() - self.fields.keys()))):
            raise serializers.ValidationError({unknown[0]: f"Override one of {', '.join(self.fields)}."})
        return super().to_internal_value(data)


class FleetBindingSerializer(BindingSerializer):
    agent_slug = serializers.RegexField(r"\A(persona:)?[A-Za-z0-9_-]{1,64}\Z")
    enabled = serializers.BooleanField(default=True)
    overrides = OverridesSerializer(default=dict, allow_null=True)

    def validate_overrides(self, overrides: Any) -> dict[str, Any]:
        return dict(overrides or {})


def _validated(key: str, shape: type[BindingSerializer], entries: Any) -> list[dict[str, Any]]:
    serializer = shape(data=entries or [], many=True, max_length=MAX_BINDINGS)  # type: ignore[call-arg]
    if not serializer.is_valid():
        raise as_refusal(serializers.ValidationError({key: serializer.errors}))
    return [{"sort_order": place, **entry} for place, entry in enumerate(serializer.validated_data)]


def _replace(rows: Manager[Any], key: str, entries: list[dict[str, Any]]) -> None:
    slugs = [entry[key] for entry in entries]
    if twice := sorted({slug for slug in slugs if slugs.count(slug) > 1}):
        raise Refusal(f"{', '.join(twice)} is listed twice. Keep one.")
    rows.exclude(**{f"{key}__in": slugs}).delete()
    for entry in entries:
        rows.update_or_create(**{key: entry[key]}, defaults=entry)


def _require_known(slugs: set[str], known: Collection[str], what: str, route: str) -> None:
    if unknown := sorted(slugs - set(known)):
        raise Refusal(f"There is no {what} {', '.join(unknown)}. GET {route} lists them.", unknown=unknown)


def read_skills(persona: Persona) -> list[Any]:
    rows = SkillBinding.objects.filter(persona=persona).order_by("sort_order", "skill_pack_slug")
    return list(rows.values("skill_pack_slug", "load_mode", "importance", "sort_order"))


def _write_skills(actor: audit.Actor, persona: Persona, entries: Any) -> None:
    _replace(
        persona.skill_bindings, "skill_pack_slug", _validated("skill_packs", SkillBindingSerializer, entries)
    )


def require_known_packs(persona: Persona, entries: list[dict[str, Any]]) -> None:
    """Refuses a skill pack that is not in the catalogue.

    An import skips this, as its packs may come later.
    """
    known = [*catalogues.skill_packs(), *(entry["skill_pack_slug"] for entry in read_skills(persona))]
    _require_known({entry["skill_pack_slug"] for entry in entries}, known, "skill pack", "/api/skill-packs")


def _skill_notes(persona: Persona) -> list[str]:
    slugs = [entry["skill_pack_slug"] for entry in read_skills(persona)]
    packs = catalogues.skill_packs() if slugs else {}
    problems = {slug: catalogues.unusable(packs.get(slug)) for slug in slugs}
    return [f"The skill pack {slug} will not load: {why}" for slug, why in problems.items() if why]


def read_fleet(persona: Persona) -> list[Any]:
    rows = FleetBinding.objects.filter(persona=persona).order_by("sort_order", "agent_slug")
    return list(rows.values("agent_slug", "enabled", "importance", "sort_order", "overrides"))


def _write_fleet(actor: audit.Actor, persona: Persona, entries: Any) -> None:
    _replace(persona.fleet_bindings, "agent_slug", _validated("agents", FleetBindingSerializer, entries))


def with_known_agents(persona: Persona, entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The bindings, once each agent is found in the catalogue.

    A persona's bare id stands for `persona:<id>`.
    """
    personas = {fleet.slug_of(pk) for pk in Persona.objects.values_list("pk", flat=True)}
    known = {*personas, *catalogues.agent_files(), *(entry["agent_slug"] for entry in read_fleet(persona))}
    for entry in entries:
        if entry["agent_slug"] not in known and fleet.slug_of(entry["agent_slug"]) in personas:
            entry["agent_slug"] = fleet.slug_of(entry["agent_slug"])
    _require_known({entry["agent_slug"] for entry in entries}, known, "agent", "/api/cc/agents")
    return entries


def _fleet_notes(persona: Persona) -> list[str]:
    return [f"Not in the fleet: {item}" for item in fleet.of(persona).dropped]


SKILLS = Section("skill_packs", read_skills, _write_skills, _skill_notes)
FLEET = Section("agents", read_fleet, _write_fleet, _fleet_notes)
