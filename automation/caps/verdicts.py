"""Whether a session may make another request."""

from dataclasses import dataclass
from datetime import datetime

from automation import meters
from automation.budgets import counting, limits
from automation.budgets.limits import Limit
from common.errors import Refusal
from sessions_app.models import Session

REACHED, UNCOUNTABLE = "reached", "uncountable"


@dataclass(frozen=True)
class Pause:
    cause: str
    explanation: str
    limit: Limit | None = None  # the one that was reached, if it is not the session's own cap
    has_only_cap: bool = True  # without its own cap, nothing would limit it


def dollars(amount: float) -> str:
    is_rough = amount < 1 and round(amount, 2) != round(amount, 4)
    return f"${amount:,.{4 if is_rough else 2}f}"


def moment(start: datetime) -> str:
    return f"{start:%H:%M} on {start.day} {start:%B} ({start.tzinfo})"


def explain(limit: Limit, spent: float) -> str:
    again = f" It starts again at {moment(limit.resets_at)}." if limit.resets_at else ""
    return f"The {limit.name} is spent: {dollars(spent)} of {dollars(limit.usd)}.{again}"


def judge(session: Session, applying: list[Limit] | None = None) -> Pause | None:
    """Spending that cannot be counted pauses too, or a limit would be passed in silence."""
    applying = limits.of(session) if applying is None else applying
    if not applying:
        return None
    has_only_cap = all(limit.is_cap_of(session.pk) for limit in applying)
    try:
        return _reached(session, applying)
    except Refusal as refusal:
        return Pause(UNCOUNTABLE, str(refusal), has_only_cap=has_only_cap)


def _reached(session: Session, applying: list[Limit]) -> Pause | None:
    meter = meters.of(session)
    meter.require_mirrored()
    counting.recall()
    spend = counting.read(session)
    for limit in applying:
        if limit.is_cap_of(session.pk):
            spent = round(spend.usd + counting.by_scope([limit.scope])[limit.scope], 6)
            if spent >= limit.usd:
                return Pause(REACHED, f"It has spent {dollars(spent)} of {dollars(limit.usd)}.")
        elif (spent := counting.spent(limit)) >= limit.usd:
            return Pause(REACHED, explain(limit, spent), limit)
    if spend.unpriced_models:
        raise Refusal(
            f"The model {spend.unpriced_models[0]} has no price, so no limit can count it. "
            "An admin can add one to the setting model_pricing_json."
        )
    if meter.is_blind:
        raise Refusal("Claude Code is writing no transcript, so no limit can count anything.")
    return None
