"""The launch receipt, and the preview of a session's Claude Code settings."""

# The spec's own names are camelCase.
# ruff: noqa: N815

import json
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from personas.api.serializers import DroppedSerializer, strings

MAX_LAYER_BYTES = 64 * 1024


class SessionLayerField(serializers.DictField):
    """A session's layer of settings.

    Only its size is checked here. A launch reports the values that do not count.
    """

    def to_internal_value(self, data: Any) -> Any:
        layer = super().to_internal_value(data)
        try:
            text = json.dumps(layer, ensure_ascii=False).encode()
        except (UnicodeError, RecursionError):
            raise serializers.ValidationError("It has a value that cannot be stored.") from None
        if len(text) > MAX_LAYER_BYTES or b"\\u0000" in text:
            raise serializers.ValidationError(f"Give at most {MAX_LAYER_BYTES} bytes, with no NUL.")
        return layer


class ChosenValueSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    value = serializers.JSONField()
    layer = serializers.CharField(
        help_text="One of the four layers, launcher, last launch, own settings or default."
    )
    overrides = strings(help_text="The lower layers that also set it.")


class LaunchedPersonaSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    name = serializers.CharField()


class LaunchedSkillSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    load_mode = serializers.CharField()
    agent = serializers.CharField(allow_null=True, help_text="The sub-agent that brings it, if one does.")


class LaunchedAgentSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    model = serializers.CharField()


class ReceiptSerializer(serializers.Serializer[Any]):
    persona = LaunchedPersonaSerializer(allow_null=True)
    prompt_version = serializers.IntegerField(allow_null=True)
    model = serializers.CharField(help_text="Empty for the account's default.")
    account = serializers.CharField()
    cli_version = serializers.CharField(allow_null=True)
    permission_mode = serializers.CharField()
    sandbox = serializers.BooleanField(required=False)
    sandbox_auto_allow = serializers.BooleanField(required=False)
    flags = strings()
    config = ChosenValueSerializer(many=True)
    skills = LaunchedSkillSerializer(many=True)
    mcp_servers = strings()
    commander_tools = strings(required=False, help_text="Those of Commander's own that it has.")
    agents = LaunchedAgentSerializer(many=True)
    agents_gated = serializers.BooleanField()
    tools = strings(allow_null=True)
    disallowed_tools = strings()
    dropped = DroppedSerializer(many=True)
    notes = strings()


@extend_schema_field(ReceiptSerializer)
class ReceiptField(serializers.JSONField):
    """A launch's receipt.

    As it was stored, with whatever other apps' parts added. Null before a launch, and for a shell.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, read_only=True, **options)

    def to_representation(self, value: Any) -> Any:
        return value if "flags" in value else None


class LaunchConfigQuestion(serializers.Serializer[Any]):
    config = SessionLayerField(required=False, help_text="Tried in place of the session's own layer.")


class LaunchConfigSerializer(serializers.Serializer[Any]):
    enabled = serializers.BooleanField()
    flags = strings()
    settings = serializers.DictField()
    settingsPath = serializers.CharField(allow_null=True, help_text="Written only by a launch.")
    bootCommands = strings()
    config = ChosenValueSerializer(many=True)
    agents = LaunchedAgentSerializer(many=True)
    agentsGated = serializers.BooleanField()
    dropped = DroppedSerializer(many=True)
