"""The shapes of cases and evaluations."""

from typing import Any

from rest_framework import serializers

from automation.budgets import shared
from core.api.conventions import row_by_id
from core.models import Account, Pool, Project
from evaluations import cases, plans, reports
from evaluations.models import Case, Evaluation, Trial
from personas.validators import MAX_BUDGET_USD

Serializer = serializers.Serializer[Any]


class CaseSerializer(serializers.ModelSerializer[Case]):
    persona_id = serializers.CharField(read_only=True)
    project_id = row_by_id(Project, source="project")
    project_name = serializers.CharField(source="portable_project", read_only=True)
    hidden_paths = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Files that the check takes from hidden_commit.",
    )
    hidden_files = serializers.DictField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        required=False,
        help_text="More files for the check: each path's text.",
    )

    class Meta:
        model = Case
        fields = ["id", "persona_id", "project_id", "project_name", *cases.PORTABLE]


class WantedVariantSerializer(Serializer):
    version = serializers.IntegerField(required=False, min_value=1)
    prompt = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
    model = serializers.CharField(required=False, allow_blank=True)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := data.keys() - self.fields.keys()):
            raise serializers.ValidationError({min(unknown)[:100]: "A variant has no such field."})
        return plans.Wanted(**super().to_internal_value(data))


class EvaluationPlanSerializer(Serializer):
    """Give `versions` or `variants`. The first is the baseline."""

    versions = serializers.ListField(
        child=serializers.IntegerField(min_value=1), required=False, max_length=plans.MAX_VARIANTS
    )
    variants = serializers.ListField(
        child=WantedVariantSerializer(), required=False, max_length=plans.MAX_VARIANTS
    )
    repeats = serializers.IntegerField(min_value=1, max_value=plans.MAX_REPEATS, default=plans.USUAL_REPEATS)
    case_ids = serializers.ListField(
        child=serializers.IntegerField(), required=False, allow_empty=False, max_length=cases.MAX_CASES
    )
    account_id = row_by_id(Account, source="account", required=False, allow_null=True)
    pool_id = row_by_id(Pool, source="pool", required=False, allow_null=True)
    budget_usd = serializers.FloatField(min_value=0, max_value=MAX_BUDGET_USD, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("versions" in attrs) == ("variants" in attrs):
            raise serializers.ValidationError("Give either versions or variants.")
        versions = attrs.pop("versions", [])
        attrs["wanted"] = attrs.pop("variants", None) or [plans.Wanted(version) for version in versions]
        return attrs


class NewEvaluationSerializer(EvaluationPlanSerializer):
    budget_usd = serializers.FloatField(min_value=0, max_value=MAX_BUDGET_USD)


class EstimateSerializer(Serializer):
    runs = serializers.IntegerField()
    cost_usd = serializers.FloatField()
    seconds = serializers.FloatField()
    suggested_budget_usd = serializers.FloatField()
    basis = serializers.CharField(help_text="What the figures rest on.")
    warnings = serializers.ListField(child=serializers.CharField())


class TallySerializer(Serializer):
    version = serializers.IntegerField(source="variant.version", allow_null=True)
    name = serializers.CharField(source="variant.label")
    model = serializers.CharField(source="variant.model")
    runs = serializers.IntegerField(help_text="Those that count.")
    passed = serializers.IntegerField()
    left_out = serializers.IntegerField()
    cost_usd = serializers.FloatField(allow_null=True)
    mean_seconds = serializers.FloatField(allow_null=True)


class ListedTrialSerializer(serializers.ModelSerializer[Trial]):
    state = serializers.CharField()

    class Meta:
        model = Trial
        fields = [
            *("id", "repeat", "state", "detail", "lost_tries", "cost_usd", "seconds"),
            *("session_id", "claude_session_id"),
        ]


class TrialSerializer(ListedTrialSerializer):
    class Meta(ListedTrialSerializer.Meta):
        fields = [*ListedTrialSerializer.Meta.fields, *reports.BULKY]


class CaseTallySerializer(TallySerializer):
    trials = ListedTrialSerializer(many=True)


class CaseRowSerializer(Serializer):
    name = serializers.CharField(source="case.name")
    results = CaseTallySerializer(many=True)


class VariantComparisonSerializer(Serializer):
    variant = serializers.IntegerField(help_text="Its place in `results`, from 0.")
    cases = serializers.IntegerField()
    better_on = serializers.IntegerField()
    worse_on = serializers.IntegerField()
    difference = serializers.FloatField()
    p_value = serializers.FloatField()
    verdict = serializers.CharField()


class ListedEvaluationSerializer(serializers.ModelSerializer[Evaluation]):
    persona_id = serializers.CharField()
    state = serializers.CharField(help_text=", ".join(Evaluation.State.values))
    verdict = serializers.SerializerMethodField(help_text=", ".join(Evaluation.Verdict.values))
    budget_usd = serializers.FloatField(source="budget.usd")

    class Meta:
        model = Evaluation
        fields = [
            *("id", "persona_id", "summary", "state", "detail", "verdict", "winner", "adopted_version"),
            *("repeats", "budget_usd", "estimate_usd", "started_by", "created_at", "finished_at"),
        ]

    def get_verdict(self, evaluation: Evaluation) -> str | None:
        return evaluation.verdict or None


class EvaluationSerializer(ListedEvaluationSerializer):
    cost_usd = serializers.SerializerMethodField(help_text="With the tries that were lost.")
    comparisons = VariantComparisonSerializer(many=True)
    results = TallySerializer(many=True, source="report.results")
    cases = CaseRowSerializer(many=True, source="report.grid")
    findings = serializers.ListField(child=serializers.CharField(), source="report.findings")

    class Meta(ListedEvaluationSerializer.Meta):
        fields = [
            *ListedEvaluationSerializer.Meta.fields,
            *("cost_usd", "results", "findings", "comparisons", "cases"),
        ]

    def to_representation(self, instance: Evaluation) -> dict[str, Any]:
        vars(instance)["report"] = reports.of(instance)
        return super().to_representation(instance)

    def get_cost_usd(self, evaluation: Evaluation) -> float:
        return round(shared.spent(evaluation.budget), 6)


class AdoptionSerializer(Serializer):
    variant = serializers.IntegerField(required=False, min_value=0, help_text="By default, the winner.")
