"""The admin pages of daily and monthly budgets."""

import contextlib
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest

from automation.budgets import limits, reach, services, use
from automation.budgets.models import Budget
from automation.caps.verdicts import dollars, moment
from common.errors import Refusal
from core.admin.base import ServiceAdmin


@admin.register(Budget)
class BudgetAdmin(ServiceAdmin):
    icon = "savings"
    sidebar_group = "Access"
    is_folded_until_used = True
    list_display = ["payer", "period", "amount", "spent", "resets", "unreached"]
    list_select_related = ["user", "project"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj is None:
            return ["user", "project", "period", "usd"]
        return ["payer", "period", "usd", "spent", "resets", "unreached"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [name for name in self.get_fields(request, obj) if name != "usd"] if obj else []

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        page = super().get_changelist_instance(request)
        _count(list(page.result_list))
        return page

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **more: Any
    ) -> Any:
        _count([context["original"]] if context["original"] else [])
        return super().render_change_form(request, context, *args, **more)

    @admin.display(description="For")
    def payer(self, budget: Budget) -> str:
        return budget.payer_name if budget.user_id else "T" + budget.payer_name[1:]

    @admin.display(description="Amount", ordering="usd")
    def amount(self, budget: Budget) -> str:
        return dollars(budget.usd)

    @admin.display(description="Spent")
    def spent(self, budget: Any) -> str | None:
        return dollars(budget.use.spent_usd) if hasattr(budget, "use") else None

    @admin.display(description="Starts again")
    def resets(self, budget: Any) -> str | None:
        return moment(budget.use.resets_at) if hasattr(budget, "use") else None

    @admin.display(description="Agents that it cannot pause")
    def unreached(self, budget: Any) -> str | None:
        agents = budget.use.unreached if hasattr(budget, "use") else []
        return ", ".join(agent.title for agent in agents) or None

    def save_model(self, request: HttpRequest, obj: Budget, form: Any, change: bool) -> None:
        services.save(actor=request.user, budget=obj)
        for agents in reach.unreached(limits.of_budgets([obj])).values():
            for agent in agents:
                messages.warning(request, f"It cannot pause {agent.title}. {agent.reason}")

    def delete_model(self, request: HttpRequest, obj: Budget) -> None:
        services.delete(actor=request.user, budget=obj)


def _count(budgets: list[Budget]) -> None:
    """Gives each row its `use`, unless the prices cannot be read."""
    with contextlib.suppress(Refusal):
        for found in use.of(budgets):
            vars(found.budget)["use"] = found
