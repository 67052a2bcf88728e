"""A server's `oauth` block, as .mcp.json, the API and manifests spell it. It never holds a secret."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from mcp.inline_secrets import REFERENCE, reference
from mcp.models import McpServer

COLUMNS = {
    "clientId": "client_id",
    "clientSecret": "client_secret_entry",
    "callbackPort": "callback_port",
    "authServerMetadataUrl": "authorization_server",
    "scopes": "sign_in_scope",
}


def columns(block: Mapping[str, Any] | None) -> dict[str, Any]:
    """The values that a checked block gives a server. No block switches signing in off."""
    given = dict(block or {})
    if secret := REFERENCE.fullmatch(given.get("clientSecret", "")):
        given["clientSecret"] = secret[1]
    values = {column: given.get(key, "") for key, column in COLUMNS.items()}
    return values | {"signs_in": block is not None, "callback_port": given.get("callbackPort")}


def of(server: McpServer) -> dict[str, Any] | None:
    if not server.signs_in:
        return None
    block = {key: value for key, column in COLUMNS.items() if (value := getattr(server, column))}
    return block | (
        {"clientSecret": reference(server.client_secret_entry)} if "clientSecret" in block else {}
    )


class OAuthBlockSerializer(serializers.Serializer[Any]):
    clientId = serializers.CharField(required=False, allow_blank=True, help_text="Else Commander registers.")  # noqa: N815
    clientSecret = serializers.CharField(required=False, allow_blank=True, help_text="As ${vault:NAME}.")  # noqa: N815
    callbackPort = serializers.IntegerField(required=False, min_value=1, max_value=65535)  # noqa: N815
    authServerMetadataUrl = serializers.CharField(required=False, allow_blank=True)  # noqa: N815
    scopes = serializers.CharField(required=False, allow_blank=True, help_text="With spaces between them.")

    def get_attribute(self, instance: Any) -> Any:
        return of(instance)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := sorted(map(str, data.keys() - COLUMNS.keys()))):
            raise serializers.ValidationError({unknown[0][:100]: f"It has only {', '.join(COLUMNS)}."})
        return super().to_internal_value(data)

    def validate_clientSecret(self, text: str) -> str:  # noqa: N802
        if text and not REFERENCE.fullmatch(text):
            raise serializers.ValidationError("Store it in the vault, and write ${vault:NAME} in its place.")
        return text
