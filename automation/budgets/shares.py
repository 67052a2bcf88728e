"""Spending by payer, as the ledger has it or as a live meter does."""

import functools
import operator
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Q

from automation import meters
from automation.budgets.limits import Scope, Whose
from core.models import Conversation
from sessions_app.models import Session
from usage import attribution, totals
from usage.attribution import Payer, Payers
from usage.models import Attribution, Slice
from usage.prices import Pricer


class Share(NamedTuple):
    """A part of one payer's spending."""

    conversation_id: str
    start: int
    usd: float


Shares = dict[Payer, list[Share]]


def by_conversation(shares: Shares, scope: Scope) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for payer in filter(scope.covers, shares):
        for share in shares[payer]:
            if share.start >= scope.since:
                sums[share.conversation_id] += share.usd
    return sums


def _shares(paid: Iterable[tuple[Payer, totals.Priced]]) -> Shares:
    shares: Shares = defaultdict(list)
    for payer, piece in paid:
        shares[payer].append(Share(piece.claude_session_id, piece.start, piece.amounts.cost_usd))
    return shares


def in_meter(session: Session, meter: meters.SpendMeter) -> Shares:
    payers, pieces = meter.pieces()
    before_any = Payer(project_id=session.project_id)
    # After a /clear, a hook names the new conversation before anything has linked it.
    return _shares(
        ((payers.of(piece) or before_any) if payers.knows(piece.claude_session_id) else session.payer, piece)
        for piece in pieces
    )


def in_ledger(scopes: Collection[Scope]) -> Shares:
    """At least the shares that these scopes count, in a fixed number of queries."""
    slices = Slice.objects.filter(start__gte=min(scope.since for scope in scopes))
    project_ids = [scope.id for scope in scopes if scope.whose is Whose.PROJECT]
    in_projects = Conversation.objects.filter(project__in=project_ids)
    if all(scope.whose is not Whose.ALL for scope in scopes):
        paid = attribution.conversations(_condition(scopes))
        slices = slices.filter(
            Q(claude_session_id__in=paid) | Q(claude_session_id__in=in_projects.values("pk"))
        )
    pricer = Pricer()
    payers = Payers(Attribution.objects.filter(claude_session_id__in=slices.values("claude_session_id")))
    projects = dict(in_projects.values_list("pk", "project_id"))
    return _shares(
        (payers.of(piece) or Payer(project_id=projects.get(piece.claude_session_id)), piece)
        for piece in payers.divided(totals.priced(slices, pricer), pricer)
    )


def _condition(scopes: Collection[Scope]) -> Q:
    """Matches the attributions that any of these scopes covers."""
    ids: dict[Whose, list[int]] = defaultdict(list)
    for scope in scopes:
        ids[scope.whose].append(scope.id)
    # A descendant has a higher id than its ancestor, which spares a look at most rows.
    descendants = [
        Q(session_id__gt=session_id, ancestors__contains=attribution.path_of([session_id]))
        for session_id in ids.pop(Whose.DESCENDANTS, [])
    ]
    return functools.reduce(operator.or_, [*descendants, *(Q((f"{whose}__in", ids[whose])) for whose in ids)])
