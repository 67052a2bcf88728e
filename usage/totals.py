"""Priced slices of the ledger, and their sums."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from django.db.models import QuerySet

from usage.models import BUCKETS, Slice
from usage.prices import Pricer

Key = TypeVar("Key", bound=Hashable)


class Priced(NamedTuple):
    start: int
    claude_session_id: str
    account_id: int
    is_subagent: bool
    model: str
    terms: int
    amounts: tuple[float, ...]  # the buckets, web searches, requests, unpriced tokens and dollars


@dataclass(frozen=True)
class Totals:
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0
    web_searches: int = 0
    requests: int = 0
    unpriced_tokens: int = 0
    cost_usd: float | None = 0.0  # of the tokens that have a price; None if none has
    tokens: int = 0


def priced(slices: QuerySet[Slice], pricer: Pricer) -> list[Priced]:
    columns = (*Priced._fields[:-1], "band", *BUCKETS, "web_searches", "requests")
    found = []
    for row in slices.filter(requests__gt=0).values_list(*columns):
        start, (model, terms, band), tokens = row[0], row[4:7], row[7:12]
        cost = pricer.cost(model, start, terms, band, tokens, row[12])
        amounts = row[7:] + ((sum(tokens), 0.0) if cost is None else (0, cost))
        found.append(Priced._make((*row[:6], amounts)))
    return found


def totals_by(slices: Iterable[Priced], key: Callable[[Priced], Key]) -> dict[Key, Totals]:
    return {name: total(group) for name, group in _grouped(slices, key).items()}


def merged(slices: Iterable[Priced], key: Callable[[Priced], Hashable]) -> list[Priced]:
    """One for each key, so that several groupings need few additions. Only what the key tells holds."""
    return [group[0]._replace(amounts=_sums(group)) for group in _grouped(slices, key).values()]


def _grouped(slices: Iterable[Priced], key: Callable[[Priced], Key]) -> dict[Key, list[Priced]]:
    groups = defaultdict(list)
    for piece in slices:
        groups[key(piece)].append(piece)
    return groups


def _sums(slices: Iterable[Priced]) -> tuple[float, ...]:
    return tuple(map(sum, zip(*[piece.amounts for piece in slices], strict=True)))


def total(slices: Iterable[Priced]) -> Totals:
    if not (sums := _sums(slices)):
        return Totals()
    *counts, cost = sums
    fresh, output, cached, short, long, searches, requests, unpriced = map(int, counts)
    tokens = fresh + output + cached + short + long
    cost_usd = None if unpriced and unpriced == tokens else round(cost, 6)
    return Totals(fresh, output, cached, short, long, searches, requests, unpriced, cost_usd, tokens)
