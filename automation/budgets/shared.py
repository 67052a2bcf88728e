"""Budgets for one piece of work, such as a workflow run, whose sessions all draw on it."""

from collections.abc import Collection

from django.db import transaction

from automation.budgets import counting
from automation.budgets.limits import Scope, Whose
from core import audit, changes
from personas import validators
from sessions_app.models import BUDGETS_TOPIC, SharedBudget


def create(*, name: str, usd: float) -> SharedBudget:
    """The caller audits the work that it is for. A purge leaves `name`, so it must quote no prompt."""
    validators.budget(usd)
    return SharedBudget.objects.create(name=name[:200], usd=usd)


@transaction.atomic
def change(*, actor: audit.Actor, budget: SharedBudget, usd: float) -> None:
    validators.budget(usd)
    budget.usd = usd
    budget.save(update_fields=["usd"])
    audit.record(actor, "budget.change", budget, usd=usd)
    changes.announce(BUDGETS_TOPIC)


def spent(budget: SharedBudget) -> float:
    return spent_by_id([budget.pk])[budget.pk]


def spent_by_id(budget_ids: Collection[int]) -> dict[int, float]:
    """What each has had spent on it so far, by sessions that are deleted too."""
    scopes = [Scope(Whose.SHARED, budget_id) for budget_id in budget_ids]
    return {scope.id: usd for scope, usd in counting.by_scope(scopes, afresh=True).items()}
