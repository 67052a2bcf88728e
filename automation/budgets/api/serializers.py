"""The bodies of the routes for budgets."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from automation.budgets.models import Budget
from core.api.conventions import row_by_id
from core.models import Project
from personas.api.serializers import BudgetField


class AmountField(BudgetField):
    default_error_messages = {"invalid": "Give a number of US dollars, such as 2.50."}

    def __init__(self, **options: Any) -> None:
        serializers.FloatField.__init__(self, **options)


class UnreachedSerializer(serializers.Serializer[Any]):
    session_id = serializers.IntegerField()
    title = serializers.CharField()
    reason = serializers.CharField()


class BudgetUseSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="budget.pk")
    user = serializers.CharField(source="budget.user.username", allow_null=True)
    project_id = serializers.IntegerField(source="budget.project_id", allow_null=True)
    project_name = serializers.CharField(source="budget.project.name", allow_null=True)
    period = serializers.ChoiceField(Budget.Period.choices, source="budget.period")
    usd = serializers.FloatField(source="budget.usd")
    spent_usd = serializers.FloatField(help_text="In this period, at list prices.")
    resets_at = serializers.DateTimeField()
    timezone = serializers.CharField(help_text="The setting usage_timezone.")
    unreached = UnreachedSerializer(many=True, help_text="The running agents that it cannot pause.")


class BudgetChangeSerializer(serializers.Serializer[Any]):
    usd = AmountField()


class NewBudgetSerializer(BudgetChangeSerializer):
    user = serializers.SlugRelatedField(
        slug_field="username", queryset=User.objects.all(), required=False, allow_null=True
    )
    project_id = row_by_id(
        Project,
        source="project",
        required=False,
        allow_null=True,
        help_text="With no user either: everything.",
    )
    period = serializers.ChoiceField(Budget.Period.choices)


class PersonChangeSerializer(serializers.Serializer[Any]):
    daily_budget_usd = BudgetField(help_text="Null is none.")
    monthly_budget_usd = BudgetField(help_text="Null is none.")


class PersonSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    daily_budget_usd = serializers.FloatField(allow_null=True)
    monthly_budget_usd = serializers.FloatField(allow_null=True)
    unreached = UnreachedSerializer(many=True, help_text="The running agents that these cannot pause.")
