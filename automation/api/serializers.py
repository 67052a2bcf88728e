"""The fields that a run and a task that launches have in common."""

from typing import Any

from rest_framework import serializers

from automation import runs
from claude_code.launching.launch import PERMISSION_MODES
from common.errors import Refusal
from core.api.conventions import row_by_id
from core.models import Account
from personas import descriptor
from personas.api.serializers import PersonaField
from personas.options import CONFIG_ENABLED
from sessions_app.api.serializers.worktrees import StartFieldsSerializer
from sessions_app.launch.context import LaunchOptions

MAX_TIMEOUT_S = 365 * 24 * 3600
MAX_ALLOWED_TOOLS = 100
LAUNCH_OPTIONS = (*StartFieldsSerializer().get_fields(), "permission_mode", "sandbox", "sandbox_auto_allow")


class DenialSerializer(serializers.Serializer[Any]):
    tool = serializers.CharField()
    summary = serializers.CharField()


class WorkFieldsSerializer(StartFieldsSerializer):
    persona_id = PersonaField(source="persona")
    account_id = row_by_id(Account, source="account", required=False, allow_null=True)
    permission_mode = serializers.ChoiceField(PERMISSION_MODES, required=False, allow_null=True)
    sandbox = serializers.BooleanField(required=False, allow_null=True)
    sandbox_auto_allow = serializers.BooleanField(
        required=False, allow_null=True, help_text="The sandbox, with no questions about commands in it."
    )
    allowed_tools = serializers.ListField(
        child=serializers.CharField(max_length=500),
        required=False,
        max_length=MAX_ALLOWED_TOOLS,
        help_text="Rules such as Bash(npm test:*), in place of the persona's pre-approved tools.",
    )
    tolerate_denials = serializers.BooleanField(default=False, help_text="End as done, and not as denied.")
    timeout_s = serializers.IntegerField(
        default=None, allow_null=True, min_value=0, max_value=MAX_TIMEOUT_S, help_text="If unattended."
    )

    def validate_allowed_tools(self, tools: list[str]) -> list[str]:
        if tools and not CONFIG_ENABLED.get():
            raise serializers.ValidationError("No tool can be allowed while cc_config_enabled is off.")
        try:
            descriptor.require_valid("session", runs.layer_allowing(tools))
        except Refusal as refusal:
            raise serializers.ValidationError(str(refusal)) from None
        return tools


def pop_options(asked: dict[str, Any], **others: Any) -> LaunchOptions:
    """Takes the launch's options out of a `WorkFieldsSerializer`'s data."""
    chosen = {name: asked.pop(name, None) for name in LAUNCH_OPTIONS}
    chosen["worktree"] = chosen["worktree"] or None  # a new session has none to leave
    if chosen["permission_mode"] == "bypassPermissions":  # or the CLI would wait at its warning
        chosen["dangerous"] = True
    return LaunchOptions(**chosen, **others)
