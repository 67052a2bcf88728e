"""Claude's list prices, taken from genai-prices.

That library takes half a second and 40 MB to load, so its few Claude rows are kept in the home, and are
taken again when its version changes.
"""

import contextlib
import functools
from datetime import UTC, date, datetime, time
from importlib import metadata
from typing import Any

import msgspec
from django.conf import settings

from claude_code.launching import model_names
from common import files

FORMAT = 1
# No release of genai-prices that Commander accepts is older than this. It carries no date itself.
RELEASED = date(2026, 12, 16)
PRICE_KEYS = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok")
# Where a model states no cache rate: its share of the input rate.
CACHE_FACTORS = (0.1, 1.25, 2.0)
WEB_SEARCH_USD = 0.01

Rates = tuple[float, ...]  # dollars per million tokens, for the five buckets
Tiers = list[
    tuple[int, Rates]
]  # each applies to a whole request whose prompt has more tokens than its number


class Period(msgspec.Struct, frozen=True):
    since: date
    standard: Tiers
    fast: Tiers


class PriceList(msgspec.Struct, frozen=True):
    source: str
    as_of: date
    models: dict[str, list[Period]]  # by `ModelName`
    regional: dict[str, list[Period]]
    format: int = FORMAT


def with_cache_rates(rates: list[float | None]) -> Rates:
    fresh, output = rates[0] or 0.0, rates[1] or 0.0
    cache = zip(rates[2:], CACHE_FACTORS, strict=True)
    return fresh, output, *(fresh * factor if rate is None else rate for rate, factor in cache)


@functools.cache
def load() -> PriceList:
    """The price list. Every start stores it, so that no report has to wait for the library."""
    path, source = settings.HOME / "prices.json", f"genai-prices {metadata.version('genai-prices')}"
    with contextlib.suppress(OSError, ValueError):
        kept = msgspec.json.decode(path.read_bytes(), type=PriceList)
        if (kept.format, kept.source) == (FORMAT, source):
            return kept
    prices = _from_library(source)
    with contextlib.suppress(OSError):
        files.replace_whole(path, msgspec.json.encode(prices))
    return prices


def _from_library(source: str) -> PriceList:
    from genai_prices.data_snapshot import get_snapshot

    models, regional, as_of = {}, {}, RELEASED
    today = datetime.now(UTC).date()
    for provider in get_snapshot().providers:
        for model in provider.models:
            as_of = max([as_of, *(day for day in _change_dates(model) if day <= today)])
            name = model_names.parse(model.id)
            if name and name.version and provider.id == "anthropic":
                models[str(name)] = _periods(model)
            elif name and name.is_regional and provider.id == "aws":
                regional[str(name)] = _periods(model)
    return PriceList(source, as_of, models, regional)


def _change_dates(model: Any) -> set[date]:
    conditional = [*(model.prices if isinstance(model.prices, list) else ()), *(model.price_variants or ())]
    return {day for price in conditional if (day := getattr(price.constraint, "start_date", None))}


def _periods(model: Any) -> list[Period]:
    periods = []
    for since in [date(1970, 1, 1), *sorted(_change_dates(model))]:
        moment = datetime.combine(since, time(), UTC)
        standard, fast = model.get_prices(moment), model.get_prices(moment, {"speed": "fast"})
        periods.append(Period(since, _tiers(standard), _tiers(fast)))
    return periods


def _tiers(price: Any) -> Tiers:
    listed = [vars(price).get(key) for key in PRICE_KEYS]
    starts = {0, *(tier.start for rate in listed for tier in getattr(rate, "tiers", ()))}
    return [
        (start, with_cache_rates([_rate_from(start, rate) for rate in listed])) for start in sorted(starts)
    ]


def _rate_from(start: int, rate: Any) -> float | None:
    if hasattr(rate, "tiers"):
        rate = [rate.base, *(tier.price for tier in rate.tiers if tier.start <= start)][-1]
    return None if rate is None else float(rate)
