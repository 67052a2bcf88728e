"""Which rates a response is priced at: the operator's, the list's, or an estimate from the model's family."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from operator import mul

from django.core.exceptions import ValidationError

from claude_code.launching import model_names
from claude_code.transcript.bills import Terms
from common.errors import Conflict
from usage import options, price_list
from usage.models import PROMPT_BAND
from usage.price_list import Period, Rates

DAY_S = 24 * 60 * 60
EPOCH = date(1970, 1, 1)
US_ONLY_FACTOR = 1.1


class Pricer:
    """Prices one report, and notes the models that it had to estimate or could not price."""

    def __init__(self, *, list_only: bool = False) -> None:
        """`list_only` leaves out the operator's rates, for a comparison with the CLI's own figures."""
        try:
            self._overrides = {} if list_only else options.rate_table(options.PRICES.get())
        except ValidationError as error:
            raise Conflict(f"{error.messages[0]} Correct it in the settings.", code="BAD_PRICES") from None
        self._list = price_list.load()
        self._periods: dict[tuple[str, bool], list[Period] | None] = {}
        self._rates: dict[tuple[str, int, int, int], Rates | None] = {}
        self.estimated: dict[str, str] = {}  # and what each is priced as
        self.unpriced: set[str] = set()
        self.as_of = self._list.as_of
        self.source = self._list.source

    def is_stale(self) -> bool:
        return (datetime.now(UTC).date() - self.as_of).days > options.STALE_DAYS.get()

    def cost(
        self, model: str, at: int, terms: int, band: int, tokens: Sequence[int], searches: int
    ) -> float | None:
        """The price of some tokens and searches in dollars, or None for a model with no price."""
        key = (model, at // DAY_S, terms, band)
        if key not in self._rates:
            self._rates[key] = self._look_up(model, at // DAY_S, Terms(terms), band)
        if (rates := self._rates[key]) is None:
            return None
        dollars: float = sum(map(mul, tokens, rates)) / 1e6
        return dollars + searches * price_list.WEB_SEARCH_USD

    def _look_up(self, model: str, day: int, terms: Terms, band: int) -> Rates | None:
        served = (model, Terms.REGIONAL in terms)
        if served not in self._periods:
            self._periods[served] = self._override(model) or self._listed(*served)
        if not (periods := self._periods[served]):
            self.unpriced.add(model)
            return None
        period = [period for period in periods if period.since <= EPOCH + timedelta(days=day)][-1]
        tiers = period.fast if Terms.FAST in terms else period.standard
        rates = [rates for start, rates in tiers if start <= band * PROMPT_BAND][-1]
        return tuple(rate * US_ONLY_FACTOR for rate in rates) if Terms.US_ONLY in terms else rates

    def _override(self, model: str) -> list[Period] | None:
        keys = [key for key in self._overrides if _covers(key, model.lower())]
        if not keys:
            return None
        entry = self._overrides[max(keys, key=lambda key: (model.lower().startswith(key), len(key)))]
        tiers = [(0, price_list.with_cache_rates([entry.get(name) for name in options.RATE_NAMES]))]
        return [Period(EPOCH, tiers, tiers)]

    def _listed(self, model: str, is_regional: bool) -> list[Period] | None:
        name = model_names.parse(model)
        if name is None:
            return None
        if str(name) not in self._list.models:
            listed = filter(None, map(model_names.parse, self._list.models))
            family = [other for other in listed if other.family == name.family]
            if not family:
                return None
            name = name._replace(version=max(family).version)
            self.estimated[model] = str(name)
        regional = self._list.regional.get(str(name)) if is_regional or name.is_regional else None
        return regional or self._list.models[str(name)]


def _covers(key: str, model: str) -> bool:
    """Whether a key of the rates is a model's prefix. `claude-fable-5` is not for `claude-fable-5-1`."""
    named, used = model_names.parse(key), model_names.parse(model)
    if named and named.version and key.startswith("claude-"):
        return used is not None and named[:2] == used[:2]
    return model.startswith(key)
