"""How vault entries and integrations look in JSON. No shape here but the two reveals holds a secret."""

from typing import Any

from rest_framework import serializers

from core.api.conventions import id_filter
from vault import command_line
from vault.integrations import providers, services
from vault.models import Integration, ReplacedSecret, VaultEntry


class VaultEntrySerializer(serializers.ModelSerializer[VaultEntry]):
    tags = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = VaultEntry
        fields = [
            *("id", "name", "category", "username", "url", "notes", "tags", "created_by"),
            *("created_at", "updated_at", "rotated_at", "last_revealed_at", "reveal_count"),
        ]


class EntryFieldsSerializer(serializers.ModelSerializer[VaultEntry]):
    tags = serializers.ListField(
        child=serializers.CharField(allow_blank=True), required=False, max_length=100
    )

    class Meta:
        model = VaultEntry
        fields = ["name", "category", "username", "url", "notes", "tags"]


class EntryWriteSerializer(EntryFieldsSerializer):
    secret = serializers.CharField(
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text="Empty, or white space alone, keeps the stored one.",
    )
    generate = serializers.BooleanField(required=False, help_text="Reveal the entry to read what was made.")
    length = serializers.IntegerField(
        required=False, min_value=command_line.SHORTEST, max_value=command_line.LONGEST
    )

    class Meta(EntryFieldsSerializer.Meta):
        fields = [*EntryFieldsSerializer.Meta.fields, "created_by", "secret", "generate", "length"]


class ReplacedSecretSerializer(serializers.ModelSerializer[ReplacedSecret]):
    class Meta:
        model = ReplacedSecret
        fields = ["id", "replaced_at", "replaced_by"]


class RestoreSecretSerializer(serializers.Serializer[Any]):
    replaced_id = id_filter(help_text="Without it, the latest is brought back.")

    def validate(self, attrs: Any) -> Any:
        if self.initial_data.keys() - self.fields.keys():
            raise serializers.ValidationError("The only field here is replaced_id.")
        return attrs


class VaultQuery(serializers.Serializer[Any]):
    q = serializers.CharField(default="", allow_blank=True, max_length=200)
    category = serializers.ChoiceField(VaultEntry.Category.choices, required=False)


class SecretSerializer(serializers.Serializer[Any]):
    secret = serializers.CharField()


class SecretsSerializer(serializers.Serializer[Any]):
    secrets = serializers.DictField(child=serializers.CharField())


class ProviderFieldSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        texts = {name: serializers.CharField() for name in ("name", "label", "kind", "store", "help")}
        return {**texts, "required": serializers.BooleanField(), "secret": serializers.BooleanField()}


class ProviderSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        texts = {name: serializers.CharField() for name in ("type", "label", "default_url")}
        return {**texts, "fields": ProviderFieldSerializer(many=True)}


class IntegrationSerializer(serializers.ModelSerializer[Integration]):
    values = serializers.SerializerMethodField(help_text="By field. A secret is `{set, last4}`.")

    class Meta:
        model = Integration
        fields = [
            *("id", "name", "provider", "enabled", "values", "created_at", "updated_at"),
            *("health_status", "health_message", "health_count", "health_checked_at"),
        ]

    def get_values(self, integration: Integration) -> dict[str, Any]:
        return services.masked(integration)


class IntegrationWriteSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    provider = serializers.ChoiceField(list(providers.BY_TYPE))
    enabled = serializers.BooleanField(required=False)
    values = serializers.DictField(
        required=False, help_text="A secret that is absent, empty or its mask stays as it is; null clears it."
    )
