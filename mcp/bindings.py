"""A persona's MCP bindings, as a section. Each write replaces the whole set."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from common.errors import Refusal
from core import audit
from core.api.errors import as_refusal
from mcp import policy, servers
from mcp.models import OFF, TOOL_MODES, McpBinding, server_slug
from personas import registry, validators
from personas.models import Persona
from personas.sections import Section

KEY = "mcp_bindings"
FIELDS = ("server_slug", "tool_allow", "tool_modes", "require_approval", "enabled", "importance")
MAX_BINDINGS, MAX_TOOLS = 100, 500


def tool_names(**options: Any) -> serializers.ListField:
    name = serializers.RegexField(
        r"\A[^\s*,]+\Z",
        max_length=128,
        validators=[validators.one_line],
        error_messages={"invalid": "Give one tool's whole name. For every tool, leave the list null."},
    )
    return serializers.ListField(child=name, max_length=MAX_TOOLS, allow_null=True, **options)


class McpBindingSerializer(serializers.Serializer[Any]):
    server_slug = serializers.CharField(max_length=64, validators=[server_slug])
    tool_allow = tool_names(default=None, help_text="Null is every entitled tool, and an empty list is none.")
    tool_modes = serializers.DictField(
        child=serializers.ChoiceField(TOOL_MODES),
        required=False,
        help_text="By tool. One that is not named follows require_approval.",
    )
    require_approval = serializers.BooleanField(
        default=None, allow_null=True, help_text="Null: if the server is untrusted, or a tool is destructive."
    )
    enabled = serializers.BooleanField(default=True)
    importance = serializers.IntegerField(default=0, validators=validators.SMALL_NUMBER)

    def to_internal_value(self, data: Any) -> Any:
        # Ignoring a misspelt restriction would leave the agent with more than was meant.
        if isinstance(data, Mapping) and (unknown := sorted(map(str, data.keys() - set(FIELDS)))):
            raise serializers.ValidationError({unknown[0]: f"A binding has only {', '.join(FIELDS)}."})
        return super().to_internal_value(data)

    def validate_tool_modes(self, modes: dict[str, str]) -> dict[str, str]:
        if len(modes) > MAX_TOOLS:
            raise serializers.ValidationError(f"Name at most {MAX_TOOLS} tools.")
        return dict(zip(tool_names().run_validation(list(modes)), modes.values(), strict=True))

    def validate(self, entry: dict[str, Any]) -> dict[str, Any]:
        prefix = f"mcp__{entry['server_slug']}__"  # as Claude Code shows them
        if names := entry["tool_allow"]:
            entry["tool_allow"] = list(dict.fromkeys(name.removeprefix(prefix) for name in names))
        modes = {name.removeprefix(prefix): mode for name, mode in entry.get("tool_modes", {}).items()}
        entry["tool_modes"], allowed = modes, entry["tool_allow"]
        for name, mode in modes.items():
            if mode != OFF and allowed is not None and name not in allowed:
                raise serializers.ValidationError(
                    {"tool_modes": f"{name} is not in tool_allow. Add it there."}
                )
        return entry


def brief(entry: Mapping[str, Any]) -> dict[str, Any]:
    """A binding's fields. Without modes it reads as it did before they existed, so older releases take it."""
    return {name: entry[name] for name in FIELDS if name != "tool_modes" or entry[name]}


def read(persona: Persona) -> list[Any]:
    rows = McpBinding.objects.filter(persona=persona).values(*FIELDS)
    return sorted(map(brief, rows), key=lambda row: (-row["importance"], row["server_slug"]))


def _write(actor: audit.Actor, persona: Persona, entries: Any) -> None:
    serializer = McpBindingSerializer(data=entries or [], many=True, max_length=MAX_BINDINGS)  # type: ignore[call-arg]
    if not serializer.is_valid():
        raise as_refusal(serializers.ValidationError({KEY: serializer.errors}))
    slugs = Counter(entry["server_slug"] for entry in serializer.validated_data)
    if twice := [slug for slug, count in slugs.items() if count > 1]:
        raise Refusal(f"{', '.join(twice)} is listed twice. Keep one.")
    persona.mcp_bindings.exclude(server_slug__in=slugs).delete()
    for entry in serializer.validated_data:
        persona.mcp_bindings.update_or_create(server_slug=entry["server_slug"], defaults=entry)


def replace(*, actor: audit.Actor, persona: Persona, entries: list[dict[str, Any]]) -> None:
    """Replaces a persona's bindings, and catches a script's typo. An import skips that check, since its
    servers may be registered later.
    """
    known = {*servers.available(), *(entry["server_slug"] for entry in read(persona))}
    unknown = sorted({entry["server_slug"] for entry in entries} - known)
    if unknown and not persona.is_governed:
        raise Refusal(
            f"There is no MCP server {', '.join(unknown)}. GET /api/mcp/servers lists them.", unknown=unknown
        )
    registry.change(actor=actor, persona_id=persona.pk, values={KEY: entries})


def _notes(persona: Persona) -> list[str]:
    return [f"Left out: {item}" for item in policy.of(persona).dropped]


SECTION = Section(KEY, read, _write, _notes)
