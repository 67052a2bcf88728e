"""How full each account's rolling five-hour and seven-day windows are, in input plus output tokens."""

import contextlib
import functools
import time
from dataclasses import dataclass

from django.db.models import F, Sum

from common.errors import Unavailable
from core import accounts
from core.models import Account
from usage import ledger, options
from usage.models import SLICE_S, LedgerEntry, Slice

FIVE_HOURS_S, SEVEN_DAYS_S = 5 * 3600, 7 * 24 * 3600

_tiers: dict[int, str] = {}  # by account


@dataclass(frozen=True)
class UsageWindow:
    tokens: int
    budget: int | None  # None until there is a budget or any use
    estimated: bool  # the budget is only the heaviest window so far
    pct: float
    level: str  # ok, warn or crit


@dataclass(frozen=True)
class AccountWindows:
    account_id: int
    name: str
    five_hour: UsageWindow
    seven_day: UsageWindow


def of_account(account: Account) -> AccountWindows:
    budgets = options.BUDGETS.get()
    own = {**budgets.get(_tier(account), {}), **budgets.get(str(account.pk), {})}
    slices = Slice.objects.filter(account_id=account.pk).values_list("start").order_by("start")
    history = list(slices.annotate(tokens=Sum(F("input") + F("output"))))
    five_hour = _window(account, history, FIVE_HOURS_S, own.get("fiveHour"))
    return AccountWindows(
        account.pk, account.name, five_hour, _window(account, history, SEVEN_DAYS_S, own.get("sevenDay"))
    )


def _tier(account: Account) -> str:
    """The account's tier of limits. While its host is offline, the last one that was seen."""
    with contextlib.suppress(Unavailable):
        _tiers[account.pk] = accounts.config_of(account).state.rate_limit_tier
    return _tiers.get(account.pk, "")


def _window(
    account: Account, history: list[tuple[int, int]], length_s: int, budget: float | None
) -> UsageWindow:
    opened = int(time.time()) - length_s
    first_whole = opened - opened % SLICE_S + SLICE_S
    tokens = sum(used for start, used in history if start >= first_whole)
    if straddling := dict(history).get(first_whole - SLICE_S):
        responses = _responses(account.pk, first_whole - SLICE_S, straddling)
        tokens += sum(used for at, used in responses if at > opened)

    allowed = int(budget or max(_heaviest(history, length_s), tokens))
    pct = 100 * tokens / max(allowed, 1)
    return UsageWindow(tokens, allowed or None, estimated=not budget, pct=round(pct, 1), level=level_of(pct))


def level_of(pct: float) -> str:
    return "crit" if pct >= options.CRIT_PCT.get() else "warn" if pct >= options.WARN_PCT.get() else "ok"


@functools.lru_cache(maxsize=64)
def _responses(account_id: int, start: int, total: int) -> list[tuple[int, int]]:
    """The time and tokens of each response in a slice. It is slow, so `total` keys a cache."""
    entries = LedgerEntry.objects.filter(account_id=account_id, at__gte=start, at__lt=start + SLICE_S)
    responses = []
    for at, fresh, output, advice in entries.values_list("at", "input", "output", "advice"):
        advised = sum(
            charge.tokens.input + charge.tokens.output for charge in ledger.advisors_charges(advice)
        )
        responses.append((at, fresh + output + advised))
    return responses


def _heaviest(history: list[tuple[int, int]], length_s: int) -> int:
    heaviest = running = oldest = 0
    for start, used in history:
        running += used
        while history[oldest][0] <= start - length_s:
            running -= history[oldest][1]
            oldest += 1
        heaviest = max(heaviest, running)
    return heaviest
