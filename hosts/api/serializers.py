"""The bodies of the routes for hosts."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core import roles
from core.models import Host
from hosts import commands
from mcp import servers
from mcp.models import McpServer
from vault import entries
from vault.models import Integration, VaultEntry

GRANTS = ("vault_entries", "integrations", "mcp_servers")
WORDS = {"type": "array", "items": {"type": "string"}}


@extend_schema_field({"oneOf": [WORDS, {"type": "string"}]})
class CommandField(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: object) -> list[str]:
        return commands.words_of(data)

    def to_representation(self, value: list[str]) -> list[str]:
        return value


@extend_schema_field({"type": "string"})
class GrantField(serializers.RelatedField[Any, Any, str]):
    """A vault entry or an integration, by its name."""

    def to_internal_value(self, data: object) -> VaultEntry | Integration:
        rows: Any = self.get_queryset()
        model = rows.model
        if not (isinstance(data, str) and data.isprintable()):
            raise serializers.ValidationError("Give a list of names.")
        row = entries.find(data) if model is VaultEntry else rows.filter(name=data).first()
        if row is None:
            raise serializers.ValidationError(f"No {model._meta.verbose_name} is named {data[:200]!r}.")
        return row

    def to_representation(self, row: Any) -> str:
        return str(row.name)


@extend_schema_field({"type": "string"})
class ServerGrantField(serializers.RelatedField[Any, Any, str]):
    """An MCP server, by its slug."""

    def to_internal_value(self, data: object) -> McpServer:
        if not isinstance(data, str) or (server := servers.available().get(data)) is None:
            raise serializers.ValidationError(f"No MCP server has the slug {str(data)[:64]!r}.")
        return server

    def to_representation(self, server: Any) -> str:
        return str(server.slug)


class GranteeSerializer(serializers.ModelSerializer[Any]):
    """A host or a pool. Only admins are shown its command and its grants."""

    vault_entries = GrantField(
        many=True, queryset=VaultEntry.objects.all(), required=False, help_text="Those that it may be given."
    )
    integrations = GrantField(
        many=True, queryset=Integration.objects.all(), required=False, help_text="Those that it may be given."
    )
    mcp_servers = ServerGrantField(
        many=True,
        queryset=McpServer.objects.all(),
        required=False,
        help_text="Those that sign in, and whose access tokens it may be given.",
    )

    def to_representation(self, row: Any) -> dict[str, Any]:
        is_admin = self.context["request"].user.has_perm(roles.ADMINISTER)
        return super().to_representation(row) | {name: [] for name in ("command", *GRANTS) if not is_admin}


class HostSerializer(GranteeSerializer):
    command = CommandField(help_text="A list of words, or a string that is split as a shell would split it.")
    pool_id = serializers.IntegerField(read_only=True, allow_null=True, help_text="The pool that made it.")
    problem = serializers.SerializerMethodField(help_text="Why it is not online.")

    class Meta:
        model = Host
        fields = ["id", "name", "command", *GRANTS, "state", "problem", "pool_id", "created_at"]

    def get_problem(self, host: Host) -> str:
        return host.engine_says or host.problem


class HostCheckSerializer(serializers.Serializer[Any]):
    check = serializers.CharField()
    state = serializers.CharField(help_text="`ok`, `warning` or `failed`.")
    detail = serializers.CharField()
    remedy = serializers.CharField(allow_blank=True)
