"""The bodies of the quota, move and login routes."""

from typing import Any

from rest_framework import serializers

from accounts_app.models import Vitals
from claude_code.config_folder.sharing import SHAREABLE
from core.api.conventions import row_by_id
from core.models import Account


class QuotaMeterSerializer(serializers.Serializer[Any]):
    pct = serializers.FloatField()
    level = serializers.ChoiceField(["ok", "warn", "crit"])
    is_estimate = serializers.BooleanField(help_text="From the ledger, since no status line has told.")
    resets_at = serializers.DateTimeField(allow_null=True)


class QuotaSerializer(serializers.Serializer[Any]):
    account_id = serializers.IntegerField()
    name = serializers.CharField()
    five_hour = QuotaMeterSerializer(allow_null=True)
    seven_day = QuotaMeterSerializer(allow_null=True)
    heard_at = serializers.DateTimeField(allow_null=True)
    limited_until = serializers.DateTimeField(allow_null=True)
    is_reset_known = serializers.BooleanField(help_text="Otherwise limited_until is a guess.")
    login_expired = serializers.BooleanField()


class ContextUseSerializer(serializers.Serializer[Any]):
    tokens = serializers.IntegerField(source="context_tokens")
    size = serializers.IntegerField(source="context_size")
    pct = serializers.SerializerMethodField()

    def get_pct(self, vitals: Vitals) -> float:
        return round(100 * vitals.context_tokens / vitals.context_size, 1)


class SessionQuotaSerializer(serializers.Serializer[Any]):
    context = ContextUseSerializer(allow_null=True)  # type: ignore[assignment]
    account = QuotaSerializer(allow_null=True)


class MoveSerializer(serializers.Serializer[Any]):
    account_id = row_by_id(Account, source="account")


class SharingSerializer(serializers.Serializer[Any]):
    names = serializers.ListField(child=serializers.ChoiceField(SHAREABLE), max_length=len(SHAREABLE))


class LoginTerminalSerializer(serializers.Serializer[Any]):
    state = serializers.CharField(help_text="`running`, `succeeded` or `failed`.")
    text = serializers.CharField(allow_blank=True)
    url = serializers.CharField(allow_null=True, help_text="Open it on any device.")


class LoginLineSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True, max_length=1000)
