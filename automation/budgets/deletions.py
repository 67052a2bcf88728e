"""What deleting a budget does, and what other deletions do to budgets."""

from automation.budgets.models import Budget
from core.deletion import Consequence, Declaration, Deletable, Dependants

DECLARATIONS: list[Declaration] = [
    Deletable("budget", Budget, "Agents that it has paused go on. What was spent stays in Usage."),
    Dependants("budgets.Budget.user", Consequence.DELETED, "Budgets"),
    Dependants("budgets.Budget.project", Consequence.DELETED, "Budgets, which an admin must remove first"),
]
