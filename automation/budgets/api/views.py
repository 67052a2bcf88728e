"""Routes for daily and monthly budgets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework import generics, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from automation import local_access
from automation.budgets import limits, reach, services, use
from automation.budgets.api import serializers
from automation.budgets.models import Budget
from core import roles
from core.api.clashes import LOADED, refuses_clashes
from core.api.conventions import Guarded, whole_list
from core.api.idempotency import idempotent
from personas.governance.publishing import READER

PERIOD_FIELDS = {f"{period}_budget_usd": period for period in Budget.Period.values}


class BudgetViewSet(Guarded, viewsets.GenericViewSet[Budget]):
    """Daily and monthly budgets, for a person, a project or the whole Commander."""

    reads = roles.ANALYSE
    queryset = Budget.objects.select_related("user", "project")
    serializer_class = serializers.BudgetChangeSerializer

    @extend_schema(responses=serializers.BudgetUseSerializer(many=True))
    def list(self, request: Request) -> Response:
        return whole_list(serializers.BudgetUseSerializer, use.of(self.get_queryset()))

    @extend_schema(request=serializers.NewBudgetSerializer, responses={201: serializers.BudgetUseSerializer})
    @idempotent(atomic=True)
    def create(self, request: Request) -> Response:
        self.refuse_fields("user", "project_id", "period", "usd")
        return self._saved(Budget(**self.parsed(serializers.NewBudgetSerializer)), status=201)

    @extend_schema(responses=serializers.BudgetUseSerializer)
    @refuses_clashes
    def partial_update(self, request: Request, pk: str) -> Response:
        self.refuse_fields("usd", LOADED)
        budget = self.get_object()
        budget.usd = self.parsed(serializers.BudgetChangeSerializer, partial=True).get("usd", budget.usd)
        return self._saved(budget, status=200)

    def destroy(self, request: Request, pk: str) -> Response:
        services.delete(actor=self.user, budget=self.get_object())
        return Response(status=204)

    def _saved(self, budget: Budget, *, status: int) -> Response:
        (found,) = use.of([services.save(actor=self.user, budget=budget)])
        return Response(serializers.BudgetUseSerializer(found).data, status=status)


@dataclass
class PersonBudgets:
    username: str
    unreached: Sequence[reach.Unreached] = ()
    daily_budget_usd: float | None = None
    monthly_budget_usd: float | None = None


def _with_budgets(users: Sequence[User]) -> list[PersonBudgets]:
    people = {user.pk: PersonBudgets(user.username) for user in users}
    budgets = list(Budget.objects.filter(user__in=users).select_related("user"))
    found = limits.of_budgets(budgets)
    unreached = reach.unreached(found)
    for budget, limit in zip(budgets, found, strict=True):
        person = people[limit.scope.id]
        setattr(person, f"{budget.period}_budget_usd", budget.usd)
        person.unreached = unreached[limit]
    return list(people.values())


class PeopleView(Guarded, generics.GenericAPIView[User]):
    @extend_schema(responses=serializers.PersonSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Everyone who can log in, with their budgets."""
        people = User.objects.filter(is_active=True).exclude(username__in=[local_access.USERNAME, READER])
        users = list(people.order_by("username"))
        return whole_list(serializers.PersonSerializer, _with_budgets(users))


class PersonView(Guarded):
    @extend_schema(responses=serializers.PersonSerializer)
    def get(self, request: Request, name: str) -> Response:
        """A person's budgets."""
        user = generics.get_object_or_404(User, username=name)
        return Response(serializers.PersonSerializer(_with_budgets([user])[0]).data)

    @extend_schema(request=serializers.PersonChangeSerializer, responses=serializers.PersonSerializer)
    def patch(self, request: Request, name: str) -> Response:
        """Sets or removes a person's budgets. They apply to the agents that already run."""
        self.refuse_fields(*PERIOD_FIELDS)
        user = generics.get_object_or_404(User, username=name)
        asked: dict[str, Any] = self.parsed(serializers.PersonChangeSerializer)
        amounts = {PERIOD_FIELDS[field]: usd for field, usd in asked.items()}
        services.set_for_person(actor=self.user, user=user, amounts=amounts)
        return Response(serializers.PersonSerializer(_with_budgets([user])[0]).data)
