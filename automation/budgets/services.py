"""Setting and removing daily and monthly budgets."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from automation.budgets import reach
from automation.budgets.models import Budget
from common.errors import Conflict
from core import audit, changes, roles
from core.models import Project
from sessions_app.models import BUDGETS_TOPIC


@transaction.atomic
def save(*, actor: audit.Actor, budget: Budget) -> Budget:
    roles.require(actor, roles.ADMINISTER, "set a daily or monthly budget")
    budget.full_clean(validate_constraints=False)
    if budget.user_id and budget.project_id:
        budget.validate_constraints()
    is_new = budget.pk is None
    try:
        with transaction.atomic():
            budget.save(update_fields=None if is_new else ["usd"])
    except IntegrityError:
        raise Conflict(f"There already is a {budget}. Change that one.", code="BUDGET_EXISTS") from None
    audit.record(actor, "budget.create" if is_new else "budget.change", budget, usd=budget.usd)
    _announce()
    return budget


@transaction.atomic
def delete(*, actor: audit.Actor, budget: Budget) -> None:
    roles.require(actor, roles.ADMINISTER, "remove a daily or monthly budget")
    audit.record(actor, "budget.delete", budget)
    budget.delete()
    _announce()


@transaction.atomic
def set_for_person(*, actor: audit.Actor, user: User, amounts: Mapping[str, float | None]) -> None:
    """`amounts` is by period. None removes that budget."""
    for period, usd in amounts.items():
        own = Budget.objects.filter(user=user, period=period).select_for_update(no_key=True).first()
        if usd is not None:
            own = own or Budget(user=user, period=period)
            own.usd = usd
            save(actor=actor, budget=own)
        elif own:
            delete(actor=actor, budget=own)


def release_project(project: Project) -> None:
    """An operator may delete a project and add its folder again, which must not shed its budget."""
    if Budget.objects.filter(project=project).exists():
        raise Conflict(f"{project} has a budget. An admin must remove that first.", code="IN_USE")


def _announce() -> None:
    transaction.on_commit(reach.update, robust=True)
    changes.announce(BUDGETS_TOPIC)
