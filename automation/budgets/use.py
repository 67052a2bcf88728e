"""Daily and monthly budgets, with how far each is used."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from automation.budgets import counting, limits, reach
from automation.budgets.models import Budget


@dataclass(frozen=True)
class BudgetUse:
    budget: Budget
    spent_usd: float
    resets_at: datetime | None
    unreached: list[reach.Unreached]

    @property
    def timezone(self) -> str:
        return str(self.resets_at and self.resets_at.tzinfo)


def of(budgets: Iterable[Budget]) -> list[BudgetUse]:
    rows = list(budgets)
    found = limits.of_budgets(rows)
    spent = counting.by_scope([limit.scope for limit in found], afresh=True)
    unreached = reach.unreached(found)
    return [
        BudgetUse(budget, spent[limit.scope], limit.resets_at, unreached[limit])
        for budget, limit in zip(rows, found, strict=True)
    ]
