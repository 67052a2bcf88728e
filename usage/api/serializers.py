# ruff: noqa: N815  (these routes answer in camelCase)
"""What the usage routes take and answer."""

from typing import Any

from rest_framework import serializers

from usage import options, reports


class UsageQuerySerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField(min_value=1, max_value=reports.MAX_DAYS, default=30)
    timezone = serializers.CharField(required=False, help_text="Default: the setting usage_timezone.")
    account = serializers.IntegerField(required=False, min_value=0, max_value=2**62)
    month = serializers.RegexField(
        r"^2[0-9]{3}-(0[1-9]|1[0-2])$",
        required=False,
        help_text="A calendar month instead of `days`, as 2026-09.",
        error_messages={"invalid": "Give a year and a month, such as 2026-09."},
    )

    def validate_timezone(self, name: str) -> str:
        return options.time_zone(name).key


class UsageTotalsSerializer(serializers.Serializer[Any]):
    input = serializers.IntegerField()
    output = serializers.IntegerField()
    cacheRead = serializers.IntegerField(source="cache_read")
    cacheWrite5m = serializers.IntegerField(source="cache_write_5m")
    cacheWrite1h = serializers.IntegerField(source="cache_write_1h")
    tokens = serializers.IntegerField(help_text="The five buckets together.")
    webSearches = serializers.IntegerField(source="web_searches")
    requests = serializers.IntegerField()
    unpricedTokens = serializers.IntegerField(source="unpriced_tokens", help_text="Left out of costUsd.")
    costUsd = serializers.FloatField(
        source="cost_usd", allow_null=True, help_text="At API list prices. Null if no token has a price."
    )


class UsageGroupSerializer(UsageTotalsSerializer):
    key = serializers.CharField()
    name = serializers.CharField()


class UsageCellSerializer(UsageTotalsSerializer):
    day = serializers.DateField()
    model = serializers.CharField()


class UsageSummarySerializer(serializers.Serializer[Any]):
    totals = UsageTotalsSerializer()
    subagents = UsageTotalsSerializer(help_text="The part of the totals that sub-agents used.")
    side = UsageTotalsSerializer(help_text="The part that was for searches, compaction, titles and the like.")
    lowerBound = serializers.BooleanField(
        source="lower_bound",
        help_text="Some conversation's side requests are unknown, so more may be billed.",
    )
    byModel = UsageGroupSerializer(many=True, source="by_model")
    estimatedModels = serializers.ListField(child=serializers.CharField(), source="estimated_models")
    unpricedModels = serializers.ListField(child=serializers.CharField(), source="unpriced_models")
    approximate = serializers.BooleanField()


class UsageReportSerializer(UsageSummarySerializer):
    timezone = serializers.CharField()
    since = serializers.DateField()
    until = serializers.DateField(help_text="The last day of the period.")
    today = serializers.DateField()
    subagentSharePct = serializers.FloatField(source="subagent_share_pct", help_text="Of tokens.")
    byDay = UsageGroupSerializer(many=True, source="by_day")
    byDayModel = UsageCellSerializer(many=True, source="by_day_model")
    sideByDayModel = UsageCellSerializer(many=True, source="side_by_day_model")
    byHour = UsageGroupSerializer(many=True, source="by_hour", help_text="By hour of the day.")
    byMonth = UsageGroupSerializer(many=True, source="by_month", help_text="Of the days in the period.")
    byUser = UsageGroupSerializer(many=True, source="by_user", help_text="By the owner of the session.")
    byProject = UsageGroupSerializer(many=True, source="by_project")
    byPersona = UsageGroupSerializer(many=True, source="by_persona")
    byAccount = UsageGroupSerializer(many=True, source="by_account")
    pricingAsOf = serializers.DateField(source="pricing_as_of")
    pricingSource = serializers.CharField(source="pricing_source")
    pricingStale = serializers.BooleanField(source="pricing_stale")
    note = serializers.CharField()


class UsageWindowSerializer(serializers.Serializer[Any]):
    tokens = serializers.IntegerField(help_text="Input plus output.")
    budget = serializers.IntegerField(allow_null=True)
    estimated = serializers.BooleanField(help_text="The budget is the heaviest window so far.")
    pct = serializers.FloatField()
    level = serializers.ChoiceField(["ok", "warn", "crit"])


class UsageMetersSerializer(serializers.Serializer[Any]):
    accountId = serializers.IntegerField(source="account_id")
    name = serializers.CharField()
    fiveHour = UsageWindowSerializer(source="five_hour")
    sevenDay = UsageWindowSerializer(source="seven_day")


class ModelNameSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    name = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]


class ModelNamesSerializer(serializers.Serializer[Any]):
    results = ModelNameSerializer(many=True)
    next = serializers.URLField(allow_null=True, default=None)
