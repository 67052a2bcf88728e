"""Priced slices of the ledger, and their sums."""

import functools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import msgspec
from django.db.models import QuerySet

from claude_code.transcript.bills import Terms
from usage.ledger import SliceKey, Sums
from usage.models import BUCKETS, Slice
from usage.prices import Pricer

Key = TypeVar("Key", bound=Hashable)

_terms = functools.cache(Terms)  # calling an enum is slow


class PricedAmounts(NamedTuple):
    """The numbers of a priced slice, all of which can be added up."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0
    web_searches: int = 0
    requests: int = 0
    unpriced_tokens: int = 0
    cost_usd: float = 0.0
    tokens: int = 0


class Priced(msgspec.Struct, frozen=True, gc=False):
    """A slice with its price."""

    start: int
    claude_session_id: str
    account_id: int
    is_subagent: bool
    model: str
    terms: Terms
    amounts: PricedAmounts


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
    columns = (*SliceKey._fields, "web_searches", "requests", *BUCKETS)
    return [_priced(row, pricer) for row in slices.filter(requests__gt=0).values_list(*columns)]


def priced_sums(sums: Sums, pricer: Pricer) -> list[Priced]:
    rows = ((*key, own.web_searches, own.requests, *own.tokens) for key, own in sums.items() if own.requests)
    return [_priced(row, pricer) for row in rows]


def _priced(row: tuple[Any, ...], pricer: Pricer) -> Priced:
    start, conversation_id, account_id, is_subagent, model, terms, band, searches, requests, *tokens = row
    cost, count = pricer.cost(model, start, terms, band, tokens, searches), sum(tokens)
    unpriced = count if cost is None else 0
    amounts = PricedAmounts._make((*tokens, searches, requests, unpriced, cost or 0.0, count))
    return Priced(start, conversation_id, account_id, is_subagent, model, _terms(terms), amounts)


def totals_by(slices: Iterable[Priced], key: Callable[[Priced], Key]) -> dict[Key, Totals]:
    return {name: total(group) for name, group in _grouped(slices, key).items()}


def merged(slices: Iterable[Priced], key: Callable[[Priced], Hashable]) -> list[Priced]:
    """Adds up the slices of each key into one, whose other labels mean nothing. Later groupings add less."""
    groups = _grouped(slices, key).values()
    return [msgspec.structs.replace(group[0], amounts=_sums(group)) for group in groups]


def _grouped(slices: Iterable[Priced], key: Callable[[Priced], Key]) -> dict[Key, list[Priced]]:
    groups = defaultdict(list)
    for piece in slices:
        groups[key(piece)].append(piece)
    return groups


def _sums(slices: Iterable[Priced]) -> PricedAmounts:
    columns = zip(*[piece.amounts for piece in slices], strict=True)
    return PricedAmounts(*map(sum, columns))


def total(slices: Iterable[Priced]) -> Totals:
    sums = _sums(slices)
    has_price = not sums.unpriced_tokens or sums.unpriced_tokens < sums.tokens
    return replace(Totals(**sums._asdict()), cost_usd=round(sums.cost_usd, 6) if has_price else None)
