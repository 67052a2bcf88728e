"""Setting and removing daily and monthly budgets."""

import contextlib
from collections.abc import Mapping

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from automation import local_access
from automation.budgets import admission, counting, limits, reach
from automation.budgets.models import WARN_FROM, Budget
from common.errors import Conflict, Refusal
from core import audit, changes, roles
from core.models import Project
from sessions_app.models import BUDGETS_TOPIC


@transaction.atomic
def save(*, actor: audit.Actor, budget: Budget) -> Budget:
    roles.require(actor, roles.ADMINISTER, "set a daily or monthly budget")
    budget.full_clean(validate_constraints=False)
    if budget.user_id and budget.project_id:
        budget.validate_constraints()
    if budget.user and local_access.is_local(budget.user):
        raise ValidationError(
            {"user": "Its runs have no owner. Give their project or the whole Commander a budget."}
        )
    is_new = budget.pk is None
    try:
        with transaction.atomic():
            budget.save(update_fields=None if is_new else ["usd"])
    except IntegrityError:
        raise Conflict(f"There already is a {budget}. Change that one.", code="BUDGET_EXISTS") from None
    if not is_new:
        _warn_anew(budget)
    audit.record(actor, "budget.create" if is_new else "budget.change", budget, usd=budget.usd)
    _announce()
    return budget


def _warn_anew(budget: Budget) -> None:
    """An amount whose 80% is still ahead gets a warning of its own."""
    (limit,) = limits.of_budgets([budget])
    with contextlib.suppress(Refusal):  # the prices cannot be read
        if counting.spent(limit) < round(WARN_FROM * limit.usd, 6):
            Budget.objects.filter(pk=budget.pk).update(warned_at=0)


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
    transaction.on_commit(lambda: admission.note_spent_people(limits.of_budgets()), robust=True)
    changes.announce(BUDGETS_TOPIC)
