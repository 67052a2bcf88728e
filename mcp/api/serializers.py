"""How MCP servers and bindings look in JSON."""

from typing import Any

from rest_framework import serializers

from mcp import credentials, servers
from mcp.bindings import MAX_BINDINGS, McpBindingSerializer
from mcp.models import McpServer
from mcp.oauth_block import OAuthBlockSerializer

MAY_BE_NULL = ("command", "endpoint", "auth_ref")


def _pairs(**options: Any) -> serializers.DictField:
    text = serializers.CharField(allow_blank=True, trim_whitespace=False)
    return serializers.DictField(child=text, **options)


class McpToolSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    hint = serializers.ChoiceField(["read_only", "additive", "destructive"], allow_blank=True)
    destructive = serializers.BooleanField(source="is_destructive", read_only=True)


class McpServerWriteSerializer(serializers.ModelSerializer[McpServer]):
    env = _pairs(required=False, help_text="For stdio. A value may hold ${vault:NAME}.")
    headers = _pairs(required=False, help_text="For http and sse. A value may hold ${vault:NAME}.")
    oauth = OAuthBlockSerializer(
        required=False, allow_null=True, help_text="Any object, even an empty one: people sign in to it."
    )

    class Meta:
        model = McpServer
        fields = [*servers.EDITABLE, "oauth"]
        validators: list[Any] = []

    def get_fields(self) -> Any:
        fields = super().get_fields()
        fields["slug"] = serializers.CharField(max_length=64)  # the service tells a taken one
        return fields

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            if data.get("args"):  # ignoring them would run another command than was meant
                raise serializers.ValidationError({"args": "Put them in command, quoted as for a shell."})
            data = data | {name: "" for name in MAY_BE_NULL if data.get(name, "") is None}
        return super().to_internal_value(data)


class McpServerSerializer(McpServerWriteSerializer):
    source = serializers.ChoiceField(["local", "entitlement"])  # type: ignore[assignment]
    entitled_tools = serializers.ListField(child=serializers.CharField(), allow_null=True)
    tools = McpToolSerializer(many=True, help_text="As of the last test that worked.")
    credential_problem = serializers.SerializerMethodField()

    class Meta(McpServerWriteSerializer.Meta):
        fields = [
            *servers.EDITABLE,
            *("oauth", "source", "entitled_tools", "tools", "checked_at", "problem", "credential_problem"),
        ]

    def get_credential_problem(self, server: McpServer) -> str | None:
        return credentials.problem(server)


class McpBindingsSerializer(serializers.Serializer[Any]):
    bindings = McpBindingSerializer(many=True, max_length=MAX_BINDINGS)  # type: ignore[call-arg]


class McpFileSerializer(serializers.Serializer[Any]):
    mcpServers = serializers.DictField()  # noqa: N815


class McpImportedSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    created = serializers.BooleanField()
    vault_entries = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField())
