"""Keeps a person whose own budget is spent from working on in a session that is counted as another's."""

from collections.abc import Mapping

from django.contrib.auth.models import User

from common.errors import Conflict
from core import audit

CODE = "BUDGET_SPENT"

# By user, a sentence that names their spent budget. It is in memory, since each key typed is checked.
by_person: Mapping[int, str] = {}  # set in automation.budgets.admission


def objection(actor: audit.Actor, owner_id: int | None) -> str:
    """Empty for their own work, which the budget pauses."""
    if isinstance(actor, User) and actor.pk != owner_id and (spent := by_person.get(actor.pk)):
        return f"{spent} Until then, you cannot use others' agents."
    return ""


def require_may_prompt(actor: audit.Actor, owner_id: int | None) -> None:
    if reason := objection(actor, owner_id):
        raise Conflict(reason, code=CODE)
