"""The bodies of the persona routes."""

# The spec's own names are camelCase in places.
# ruff: noqa: N815

from typing import Any

from rest_framework import serializers

from personas import bindings, registry, validators
from personas.models import Persona, PromptVersion, SkillPack


def strings(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class ColourField(serializers.CharField):
    def to_representation(self, value: str) -> str:
        return validators.safe_colour(value)


class BudgetField(serializers.FloatField):
    default_error_messages = {"invalid": "Give a number of US dollars, such as 2.50, or null for no cap."}

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, allow_null=True, **options)

    def to_internal_value(self, data: Any) -> float:
        if isinstance(data, bool):
            self.fail("invalid")
        amount = super().to_internal_value(data)
        validators.budget(amount)
        return amount


class PersonaField(serializers.PrimaryKeyRelatedField[Persona]):
    """A persona's id. A wrong one is answered with those that can be launched."""

    def __init__(self, **options: Any) -> None:
        super().__init__(queryset=Persona.objects.all(), pk_field=serializers.CharField(), **options)

    def to_internal_value(self, data: Any) -> Persona:
        try:
            # DRF skips the validators of `pk_field`, and PostgreSQL cannot even look for a NUL.
            return super().to_internal_value(serializers.CharField().run_validation(data))
        except serializers.ValidationError:
            known = ", ".join(Persona.objects.filter(enabled=True).values_list("pk", flat=True)[:200])
            message = f"There is no persona {str(data)[:80]!r}. The known ones are: {known}."
            raise serializers.ValidationError(message) from None


class PersonaSerializer(serializers.ModelSerializer[Persona]):
    color = ColourField()
    bg_color = ColourField()
    skill_tags = strings()
    tools = strings(allow_null=True, help_text="null is every tool.")
    disallowed_tools = strings()

    class Meta:
        model = Persona
        fields = "__all__"


class PersonaFieldsSerializer(serializers.ModelSerializer[Persona]):
    """The fields that a request may set. Anything else in a body is ignored."""

    current_prompt = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
    default_budget_usd = BudgetField(help_text="The spend cap that its new sessions get.")
    skill_tags = strings(required=False)
    tools = strings(required=False, allow_null=True, help_text="null is every tool.")
    disallowed_tools = strings(required=False)
    note = serializers.CharField(
        required=False, allow_blank=True, allow_null=True, max_length=registry.MAX_NOTE
    )

    class Meta:
        model = Persona
        fields = [*(name for name in registry.EDITABLE if name not in registry.ADMIN_ONLY), "note"]

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):  # null clears a text
            texts = {name for name, field in self.fields.items() if isinstance(field, serializers.CharField)}
            data = {name: "" if value is None and name in texts else value for name, value in data.items()}
        return super().to_internal_value(data)


class Versioned(serializers.Serializer[Any]):
    expectedUpdatedAt = serializers.DateTimeField(
        source="expected_updated_at",
        required=False,
        allow_null=True,
        help_text="The updated_at that you read. A 409 says that it has moved on.",
    )


class NewPersonaSerializer(PersonaFieldsSerializer):
    id = serializers.CharField(max_length=64)

    class Meta(PersonaFieldsSerializer.Meta):
        fields = ["id", *PersonaFieldsSerializer.Meta.fields]


class PersonaPatchSerializer(PersonaFieldsSerializer, Versioned):
    class Meta(PersonaFieldsSerializer.Meta):
        fields = [*PersonaFieldsSerializer.Meta.fields, "expectedUpdatedAt"]


class PersonaQuery(serializers.Serializer[Any]):
    enabled = serializers.BooleanField(required=False)
    skill_tag = serializers.CharField(required=False)


class CloneSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="new_id", required=False, max_length=64)
    name = serializers.CharField(required=False, max_length=100)


class RevertSerializer(Versioned):
    version = serializers.IntegerField(min_value=0, max_value=validators.LARGEST_NUMBER)


class PromptVersionSerializer(serializers.ModelSerializer[PromptVersion]):
    class Meta:
        model = PromptVersion
        fields = ["persona_id", "version", "prompt", "note", "author", "created_at"]


class BoundSkillsSerializer(serializers.Serializer[Any]):
    skill_packs = bindings.SkillBindingSerializer(many=True, max_length=bindings.MAX_BINDINGS)  # type: ignore[call-arg]


class BoundFleetSerializer(serializers.Serializer[Any]):
    agents = bindings.FleetBindingSerializer(many=True, max_length=bindings.MAX_BINDINGS)  # type: ignore[call-arg]


class DroppedSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text="config, skill, agent or tool.")
    key = serializers.CharField()
    layer = serializers.CharField()
    reason = serializers.CharField()
    detail = serializers.CharField()


class SkillPackSerializer(serializers.ModelSerializer[SkillPack]):
    class Meta:
        model = SkillPack
        fields = ["slug", "name", "description", "source_type", "enabled", "is_missing"]


class SkillPacksSerializer(serializers.Serializer[Any]):
    results = SkillPackSerializer(many=True)
    next = serializers.URLField(allow_null=True, default=None)
    refused = DroppedSerializer(many=True)


class SubAgentSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    name = serializers.CharField()
    description = serializers.CharField()
    source_type = serializers.CharField()
    definition = serializers.DictField()


class SubAgentsSerializer(SkillPacksSerializer):
    results = SubAgentSerializer(many=True)  # type: ignore[assignment]


class LayerSerializer(serializers.Serializer[Any]):
    config = serializers.DictField()
    updated_at = serializers.DateTimeField(allow_null=True)
    dropped = DroppedSerializer(many=True)


class LayerChangeSerializer(Versioned):
    config = serializers.DictField()


class FeatureSerializer(serializers.Serializer[Any]):
    min_version = serializers.CharField(allow_null=True)
    available = serializers.BooleanField()


class SlashCommandSerializer(FeatureSerializer):
    name = serializers.CharField()
    category = serializers.CharField()
    summary = serializers.CharField()
    interactive_only = serializers.BooleanField()
    startup_safe = serializers.BooleanField()
    startup_argument = serializers.CharField()


class TunableSerializer(FeatureSerializer):
    key = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    help = serializers.CharField()
    type = serializers.CharField()
    values = strings()
    scopes = strings()
    emit = serializers.DictField(child=serializers.CharField())
    dangerous = serializers.BooleanField()


class NarrativeSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    body = serializers.CharField()


class CapabilitySerializer(serializers.Serializer[Any]):
    descriptor_version = serializers.IntegerField()
    tested_version = serializers.CharField()
    cli_version = serializers.CharField(allow_null=True)
    detection_failed = serializers.BooleanField()
    narrative = NarrativeSerializer(many=True)
    commands = SlashCommandSerializer(many=True)
    tunables = TunableSerializer(many=True)
