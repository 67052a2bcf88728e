"""The usage settings, and the checks on what is typed into them."""

from typing import Any
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError

from core.options import Option

RATE_NAMES = ("input", "output", "cacheRead", "cacheWrite5m", "cacheWrite1h")
SHORT_RATE_NAMES = {"in": "input", "out": "output"}
WINDOW_NAMES = ("fiveHour", "sevenDay")


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValidationError(
            f"{name[:80]!r} is not a time zone. Give a name such as UTC or Europe/Berlin."
        ) from None


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 10**15


def rate_table(value: object) -> dict[str, dict[str, float]]:
    """Parses the operator's rates whole, or raises: a table that applied in part would give wrong totals."""
    if not isinstance(value, dict):
        raise ValidationError("model_pricing_json must be an object whose keys are model ids.")
    table = {}
    for model, entry in value.items():
        typed = entry if isinstance(entry, dict) else {}
        rates = {SHORT_RATE_NAMES.get(name, str(name)): rate for name, rate in typed.items()}
        is_whole = {"input", "output"} <= rates.keys() <= set(RATE_NAMES)
        if not (model.strip() and is_whole and all(map(_is_amount, rates.values()))):
            raise ValidationError(
                f"In model_pricing_json, the entry {model[:80]!r} is malformed. It needs input and output, "
                "and may have cacheRead, cacheWrite5m and cacheWrite1h, each a number of dollars per million "
                "tokens."
            )
        table[model.strip().lower()] = rates
    return table


def check_budgets(value: dict[str, Any]) -> None:
    for owner, entry in value.items():
        is_known = isinstance(entry, dict) and entry and entry.keys() <= set(WINDOW_NAMES)
        if not (is_known and all(_is_amount(tokens) and tokens >= 1 for tokens in entry.values())):
            raise ValidationError(
                f"In usage_window_budgets_json, the entry {owner[:80]!r} is malformed. "
                "It needs fiveHour, sevenDay or both, each a positive number of tokens."
            )


PRICES: Option[dict[str, Any]] = Option(
    "model_pricing_json",
    {},
    'Your own prices, in dollars per million tokens: {"my-model": {"input": 3, "output": 15}}. '
    "cacheRead, cacheWrite5m and cacheWrite1h are optional.",
    check=rate_table,
)
STALE_DAYS = Option("pricing_stale_days", 90, "Reports flag list prices that are older than this many days.")
TIME_ZONE = Option(
    "usage_timezone", "UTC", "Where days start in usage reports that name no time zone.", check=time_zone
)
BUDGETS: Option[dict[str, Any]] = Option(
    "usage_window_budgets_json",
    {},
    "Input plus output tokens that a window allows, by account id or rate-limit tier: "
    '{"1": {"fiveHour": 400000, "sevenDay": 6000000}}. Without one, the heaviest window so far is used.',
    check=check_budgets,
)
WARN_PCT = Option("usage_window_warn_pct", 75, "A window meter turns amber at this percentage.", maximum=100)
CRIT_PCT = Option("usage_window_crit_pct", 90, "A window meter turns red at this percentage.", maximum=100)
