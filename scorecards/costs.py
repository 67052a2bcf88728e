"""What recorded sessions have cost, by the ledger, which outlives them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from scorecards.models import Author
from usage import attribution, totals
from usage.attribution import Payers
from usage.models import Attribution, Slice
from usage.prices import Pricer
from usage.totals import Priced


@dataclass
class Cost:
    priced_usd: float = 0.0
    unpriced_models: set[str] = field(default_factory=set)

    @property
    def usd(self) -> float | None:
        """None if a model has no price, since the rest would pass for the whole."""
        return None if self.unpriced_models else round(self.priced_usd, 6)

    def add(self, piece: Priced) -> None:
        self.priced_usd += piece.amounts.cost_usd
        if piece.amounts.unpriced_tokens:
            self.unpriced_models.add(piece.model)


def total(parts: Iterable[Cost]) -> Cost:
    whole = Cost()
    for part in parts:
        whole.priced_usd += part.priced_usd
        whole.unpriced_models |= part.unpriced_models
    return whole


@dataclass(frozen=True)
class Spent:
    """Costs by the id of a session's record."""

    own: dict[int, Cost] = field(default_factory=lambda: defaultdict(Cost))
    with_children: dict[int, Cost] = field(default_factory=lambda: defaultdict(Cost))


def of(authors: QuerySet[Author], *, landable: Collection[int]) -> Spent:
    """In `with_children` a request counts once, for the nearest `landable` of its session and ancestors."""
    by_conversation, by_session = {}, {}
    for author in authors:
        by_conversation[author.session_id, author.claude_session_id] = author.record_id
        by_session[author.session_id] = author.record_id
    children = Q(project_id__in=authors.values("record__project_id")) & ~Q(ancestors="")
    held = attribution.conversations(Q(session_id__in=authors.values("session_id")) | children)
    payers, pricer = Payers(Attribution.objects.filter(claude_session_id__in=held)), Pricer()
    spent = Spent()
    for piece in payers.divided(
        totals.priced(Slice.objects.filter(claude_session_id__in=held), pricer), pricer
    ):
        if (payer := payers.of(piece)) is None or payer.session_id is None:
            continue
        own = by_conversation.get((payer.session_id, piece.claude_session_id))
        if own is not None:
            spent.own[own].add(piece)
        above = [by_session.get(int(part)) for part in reversed(payer.ancestors.split("/")) if part]
        nearest = next((pk for pk in [own, *above] if pk in landable), None)
        if nearest is not None:
            spent.with_children[nearest].add(piece)
    return spent
