"""The ledger, grouped and priced."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from operator import attrgetter
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.contrib.auth.models import User

from claude_code.transcript.bills import Terms
from core import bulk
from core.models import Account, Conversation, Project
from usage import totals
from usage.attribution import Payers
from usage.models import Attribution, Coverage, Slice
from usage.prices import Pricer
from usage.totals import Priced, Totals

MAX_DAYS = 3650
NOTE = "Dollars are API list prices, which a subscription does not pay."


class Name(NamedTuple):
    key: str
    name: str


NO_PROJECT, NO_PERSONA = Name("", "Unknown folder"), Name("", "No persona")
NO_OWNER = Name("", "No owner")


@dataclass(frozen=True)
class Group(Totals):
    key: str = ""
    name: str = ""


@dataclass(frozen=True)
class DayModelTotals(Totals):
    day: str = ""
    model: str = ""


@dataclass(frozen=True, kw_only=True)
class UsageSummary:
    totals: Totals
    subagents: Totals
    side: Totals  # the requests that no transcript has as responses
    lower_bound: bool  # some conversation may have made side requests that nothing tells of
    by_model: list[Group]
    estimated_models: list[str]
    unpriced_models: list[str]
    approximate: bool  # some cache writes did not say how long they live, and got the cheaper rate


@dataclass(frozen=True, kw_only=True)
class Report(UsageSummary):
    timezone: str
    since: date | None
    until: date
    today: date
    subagent_share_pct: float
    by_day: list[Group]
    by_day_model: list[DayModelTotals]
    side_by_day_model: list[DayModelTotals]
    by_hour: list[Group]
    by_month: list[Group]
    by_user: list[Group]
    by_project: list[Group]
    by_persona: list[Group]
    by_account: list[Group]
    pricing_as_of: date
    pricing_source: str
    pricing_stale: bool
    note: str = NOTE


class Span:
    """The priced slices of a period, and the names to group them by.

    The period is the calendar month that starts on `month`, or else the last `days` days, today included.
    """

    def __init__(
        self, *, days: int | None, zone: ZoneInfo, account_id: int | None = None, month: date | None = None
    ) -> None:
        self.zone = zone
        self.until = self.today = datetime.now(zone).date()
        self.since = month or (self.today - timedelta(days=days - 1) if days else None)
        slices = Slice.objects.all()
        if self.since:
            slices = slices.filter(start__gte=datetime.combine(self.since, time(), zone).timestamp())
        if month:
            following = (month + timedelta(days=31)).replace(day=1)
            self.until = following - timedelta(days=1)
            slices = slices.filter(start__lt=datetime.combine(following, time(), zone).timestamp())
        if account_id is not None:
            slices = slices.filter(account_id=account_id)
        self.pricer = Pricer()
        self._payers = Payers(Attribution.objects.all())
        self.slices = self._payers.divided(totals.priced(slices, self.pricer), self.pricer)

        self._local = functools.cache(lambda start: datetime.fromtimestamp(start, zone).isoformat())
        self._accounts = {pk: Name(str(pk), name) for pk, name in Account.objects.values_list("pk", "name")}
        self._people = _people()

    @functools.cached_property
    def _projects(self) -> dict[str, Name]:
        projects = {pk: Name(str(pk), name) for pk, name in Project.objects.values_list("pk", "name")}
        return {
            key: projects.get(project_id) or Name(cwd, cwd)
            for key, project_id, cwd in Conversation.objects.values_list("pk", "project_id", "cwd")
            if project_id in projects or cwd
        }

    @functools.cached_property
    def _personas(self) -> dict[str, Name]:
        personas = Conversation.objects.values_list("pk", "persona_id")
        return {key: Name(persona, persona) for key, persona in personas if persona}

    def day(self, piece: Priced) -> str:
        return self._local(piece.start)[:10]

    def month(self, piece: Priced) -> str:
        return self._local(piece.start)[:7]

    def person(self, piece: Priced) -> Name:
        """Who owned the session that spent it."""
        payer = self._payers.of(piece)
        return self._people.get(payer.user_id if payer else None, NO_OWNER)

    def hour(self, piece: Priced) -> str:
        return self._local(piece.start)[11:13]

    def project(self, piece: Priced) -> Name:
        """A slice's project. A folder that is no project stands for itself."""
        return self._projects.get(piece.claude_session_id, NO_PROJECT)

    def persona(self, piece: Priced) -> Name:
        return self._personas.get(piece.claude_session_id, NO_PERSONA)

    def account(self, piece: Priced) -> Name:
        account_id = piece.account_id
        return self._accounts.get(account_id) or Name(str(account_id), f"Deleted account {account_id}")


def _people() -> dict[int | None, Name]:
    once = Attribution.objects.exclude(user_id=None).order_by().values_list("user_id", "username").distinct()
    deleted = {pk: Name(f"deleted:{pk}", f"{name} (deleted)") for pk, name in once}
    return deleted | {pk: Name(name, name) for pk, name in User.objects.values_list("pk", "username")}


def report(span: Span, *, in_detail: bool = True) -> Report:
    """Without `in_detail`, the groups by hour, project, persona and account are left empty."""
    daily = totals.merged(
        span.slices,
        lambda piece: (span.day(piece), piece.model, piece.is_subagent, piece.terms, span.person(piece)),
    )
    detailed = span.slices if in_detail else []
    owned = totals.merged(
        detailed, lambda piece: (span.project(piece), span.persona(piece), piece.account_id)
    )
    summary = _summarise(daily, span.pricer, lower_bound=_is_lower_bound(span.slices))
    whole, part = summary.totals, summary.subagents
    return Report(
        **vars(summary),
        timezone=span.zone.key,
        since=span.since,
        until=span.until,
        today=span.today,
        subagent_share_pct=round(100 * part.tokens / max(whole.tokens, 1), 1),
        by_day=sorted(_groups(daily, span.day), key=attrgetter("key")),
        by_day_model=_cells(span, daily),
        side_by_day_model=_cells(span, [piece for piece in daily if Terms.SIDE in piece.terms]),
        by_hour=sorted(_groups(detailed, span.hour), key=attrgetter("key")),
        by_month=sorted(_groups(daily, span.month), key=attrgetter("key")),
        by_user=_groups(daily, span.person),
        by_project=_groups(owned, span.project),
        by_persona=_groups(owned, span.persona),
        by_account=_groups(owned, span.account),
        pricing_as_of=span.pricer.as_of,
        pricing_source=span.pricer.source,
        pricing_stale=span.pricer.is_stale(),
    )


def of_conversations(conversation_ids: Iterable[str]) -> UsageSummary:
    """Sums up conversations with their sub-agents, and without what a fork copied from its parent."""
    pricer = Pricer()
    slices = Slice.objects.filter(claude_session_id__in=[name for name in conversation_ids if name])
    priced = totals.priced(slices, pricer)
    return _summarise(priced, pricer, lower_bound=_is_lower_bound(priced))


def of_session(session_id: int) -> UsageSummary:
    """Sums up every conversation that a session has had. The indexer adds a new turn within two seconds."""
    return of_conversations(Conversation.objects.filter(session_id=session_id).values_list("pk", flat=True))


def totals_of_sessions(session_ids: list[int]) -> dict[int, Totals]:
    """The totals of `of_session` for many sessions at once. One that has used nothing is left out."""
    linked = dict(Conversation.objects.filter(session_id__in=session_ids).values_list("pk", "session_id"))
    priced = totals.priced(Slice.objects.filter(claude_session_id__in=linked), Pricer())
    return totals.totals_by(priced, lambda piece: linked[piece.claude_session_id] or 0)


def _is_lower_bound(slices: list[Priced]) -> bool:
    spenders = {(piece.claude_session_id, piece.terms) for piece in slices}
    names = {name for name, terms in spenders if Terms.SIDE not in terms}
    verdicts = bulk.select(Coverage, ["is_whole"], where="claude_session_id", among=names)
    return sum(is_whole for (is_whole,) in verdicts) < len(names)


def _cells(span: Span, slices: list[Priced]) -> list[DayModelTotals]:
    cells = totals.totals_by(slices, lambda piece: (span.day(piece), piece.model))
    return [DayModelTotals(**vars(cells[day, model]), day=day, model=model) for day, model in sorted(cells)]


def _summarise(slices: list[Priced], pricer: Pricer, *, lower_bound: bool) -> UsageSummary:
    return UsageSummary(
        totals=totals.total(slices),
        subagents=totals.total(piece for piece in slices if piece.is_subagent),
        side=totals.total(piece for piece in slices if Terms.SIDE in piece.terms),
        lower_bound=lower_bound,
        by_model=_groups(slices, attrgetter("model")),
        estimated_models=sorted(pricer.estimated),
        unpriced_models=sorted(pricer.unpriced),
        approximate=any(Terms.UNSPLIT_CACHE in piece.terms for piece in slices),
    )


def _groups(slices: list[Priced], by: Callable[[Priced], Name | str]) -> list[Group]:
    """Adds up slices by a label, the dearest group first."""
    groups = []
    for label, sums in totals.totals_by(slices, by).items():
        key, name = (label, label) if isinstance(label, str) else label
        groups.append(Group(**vars(sums), key=key, name=name))
    return sorted(groups, key=lambda group: (-(group.cost_usd or 0), -group.tokens, group.key))
