"""Who may raise a limit: an admin, and the owner of the work that it was set for."""

import dataclasses

from django.contrib.auth.models import User

from automation.budgets import limits
from automation.budgets.limits import Limit, Source
from automation.models import Task
from common.errors import Forbidden
from core import audit, roles
from inbox.cards import Action
from sessions_app.models import Session


def _owner_id(limit: Limit) -> int | None:
    """None if the limit is every operator's: an ordinary cap, or that of work with no owner."""
    if limit.source is Source.SHARED:
        owners = Session.objects.filter(shared_budget=limit.id).order_by("pk")
    else:
        given = Task.objects.filter(session=limit.id, launches=True, budget_usd__isnull=False)
        owners = Session.objects.filter(pk__in=given.values("session"))
    return owners.values_list("owner", flat=True).first()


def offered(action: Action, limit: Limit) -> Action:
    """The action, for those who may raise this limit."""
    if limit.source is Source.PERIODIC:
        return dataclasses.replace(action, needs=roles.ADMINISTER)
    owner_id = _owner_id(limit)
    return dataclasses.replace(action, needs=roles.ADMINISTER, also_for=owner_id) if owner_id else action


def require_for_cap(actor: audit.Actor, session: Session, usd: float | None) -> None:
    """Any operator may lower a cap."""
    if session.budget_usd is None or (usd is not None and usd <= session.budget_usd):
        return
    if not isinstance(actor, User) or actor.has_perm(roles.ADMINISTER):
        return
    if _owner_id(limits.of_cap(session)) not in (None, actor.pk):
        raise Forbidden(
            f"This cap is the budget of a task of {session.owner}. Ask them or an admin to raise it."
        )
