"""The bodies of the routes that remember the launcher's choices."""

from typing import Any

from rest_framework import serializers

from claude_code.launching.launch import PERMISSION_MODES
from core.api.conventions import id_filter
from personas.api.serializers import BudgetField


class ChoicesSerializer(serializers.Serializer[Any]):
    shell = serializers.BooleanField(default=False)
    # Plain values, so that the launcher can say that a persona or an account has gone.
    persona_id = serializers.CharField(default=None, allow_null=True, max_length=200)
    account_id = id_filter(allow_null=True)
    pool_id = id_filter(allow_null=True)
    model_override = serializers.CharField(default="", allow_blank=True, max_length=200)
    permission_mode = serializers.ChoiceField(
        PERMISSION_MODES,
        default=None,
        allow_null=True,
        help_text="The launcher never fills in `bypassPermissions`. It says that it has not.",
    )
    sandbox = serializers.BooleanField(default=False)
    sandbox_auto_allow = serializers.BooleanField(default=False)
    worktree = serializers.BooleanField(default=False)
    polling = serializers.BooleanField(default=False)
    budget_usd = BudgetField()


class LaunchChoicesSerializer(serializers.Serializer[Any]):
    project_id = serializers.IntegerField()
    choices = ChoicesSerializer()
