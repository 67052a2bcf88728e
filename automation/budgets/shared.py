"""Budgets for one piece of work, such as a workflow run, whose sessions all draw on it."""

from collections.abc import Collection

from django.db import transaction

from core import audit, changes
from personas import validators
from sessions_app.models import BUDGETS_TOPIC, Session, SharedBudget
from usage import reports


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
    drawing = dict(Session.objects.filter(shared_budget__in=budget_ids).values_list("pk", "shared_budget"))
    sums = dict.fromkeys(budget_ids, 0.0)
    for session_id, totals in reports.totals_of_sessions(list(drawing)).items():
        sums[drawing[session_id]] += totals.cost_usd or 0.0
    return sums
