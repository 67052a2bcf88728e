"""Which limits on spending apply to a session: caps, a shared budget, and daily and monthly budgets."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from django.utils import timezone

from automation.budgets import periods
from automation.budgets.models import Budget
from sessions_app.models import Session, SharedBudget
from usage import attribution, options
from usage.attribution import Payer

SESSION_FIELDS = ("title", "budget_usd", "owner", "project", "shared_budget", "ancestor_ids")


class Whose(StrEnum):
    """A kind of payer. Each but the first names its field of `Payer`."""

    ALL = "all"
    PERSON = "user_id"
    PROJECT = "project_id"
    SHARED = "shared_budget_id"
    DESCENDANTS = "ancestors"


@dataclass(frozen=True)
class Scope:
    """The spending that one limit counts."""

    whose: Whose
    id: int = 0
    since: int = 0

    def covers(self, payer: Payer) -> bool:
        if self.whose is Whose.DESCENDANTS:
            return attribution.path_of([self.id]) in payer.ancestors
        return self.whose is Whose.ALL or getattr(payer, self.whose) == self.id


class Source(StrEnum):
    """The kind of row that has a limit's amount."""

    CAP = "cap"
    SHARED = "shared"
    PERIODIC = "periodic"


@dataclass(frozen=True)
class Limit:
    source: Source
    id: int
    usd: float
    scope: Scope  # a cap counts its own session too
    name: str  # it follows "the"
    resets_at: datetime | None = None

    def is_cap_of(self, session_id: int) -> bool:
        return self.source is Source.CAP and self.id == session_id


def of_cap(session: Session) -> Limit:
    assert session.budget_usd is not None
    scope = Scope(Whose.DESCENDANTS, session.pk)
    return Limit(Source.CAP, session.pk, session.budget_usd, scope, f"cap of session {session.pk}")


def of_shared(budget: SharedBudget) -> Limit:
    return Limit(Source.SHARED, budget.pk, budget.usd, Scope(Whose.SHARED, budget.pk), f"budget of {budget}")


def of_budgets(budgets: Iterable[Budget] | None = None) -> list[Limit]:
    """Daily and monthly budgets, by default all of them, as they count at this moment."""
    rows = list(Budget.objects.select_related("user", "project") if budgets is None else budgets)
    if not rows:
        return []
    now, zone = timezone.now(), options.time_zone(options.TIME_ZONE.get())
    found = []
    for budget in rows:
        bounds = periods.around(now, budget.period, zone)
        whose = Whose.PERSON if budget.user_id else Whose.PROJECT if budget.project_id else Whose.ALL
        scope = Scope(whose, budget.user_id or budget.project_id or 0, int(bounds.start.timestamp()))
        found.append(Limit(Source.PERIODIC, budget.pk, budget.usd, scope, str(budget), bounds.end))
    return found


def of(session: Session) -> list[Limit]:
    """Its own cap comes first. The session need not be saved."""
    return of_each([session])[session.pk]


def of_each(sessions: Collection[Session]) -> dict[int, list[Limit]]:
    ancestor_ids = {ancestor_id for session in sessions for ancestor_id in session.ancestor_ids}
    shared_ids = {session.shared_budget_id for session in sessions if session.shared_budget_id}
    capped = Session.objects.filter(pk__in=ancestor_ids, budget_usd__isnull=False).only("budget_usd")
    wider = [
        *map(of_cap, capped),
        *map(of_shared, SharedBudget.objects.filter(pk__in=shared_ids)),
        *of_budgets(),
    ]
    return {
        session.pk: ([] if session.budget_usd is None else [of_cap(session)])
        + [limit for limit in wider if limit.scope.covers(session.payer)]
        for session in sessions
    }


def current(source: str, row_id: int) -> Limit | None:
    """A limit as it is now, unless it is gone. Its row stays locked, so this needs a transaction."""
    if source == Source.CAP:
        capped = Session.objects.filter(pk=row_id, budget_usd__isnull=False).only("budget_usd")
        return next(map(of_cap, capped.select_for_update(no_key=True)), None)
    if source == Source.SHARED:
        return next(
            map(of_shared, SharedBudget.objects.filter(pk=row_id).select_for_update(no_key=True)), None
        )
    return next(iter(of_budgets(Budget.objects.filter(pk=row_id).select_for_update(no_key=True))), None)
