"""Whether new work could spend anything."""

from django.contrib.auth.models import User

from automation.budgets import shared
from core.models import Project
from sessions_app.models import SharedBudget


def obstacle(
    *, project: Project, owner: User | None = None, shared_budget: SharedBudget | None = None
) -> str:
    """Names a spent budget at which such a session would pause at once, or is empty."""
    if shared_budget and shared.spent(shared_budget) >= SharedBudget.objects.get(pk=shared_budget.pk).usd:
        return f"The budget of {shared_budget} is spent."
    return ""
