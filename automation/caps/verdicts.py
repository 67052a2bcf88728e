"""Whether a capped session may make another request."""

from dataclasses import dataclass

from automation import meters
from common.errors import Refusal
from sessions_app.models import Session

REACHED, UNCOUNTABLE = "reached", "uncountable"


@dataclass(frozen=True)
class Pause:
    cause: str
    explanation: str


def dollars(amount: float) -> str:
    is_rough = amount < 1 and round(amount, 2) != round(amount, 4)
    return f"${amount:,.{4 if is_rough else 2}f}"


def judge(session: Session) -> Pause | None:
    """Spending that cannot be counted pauses too, or the cap would be passed in silence."""
    if session.budget_usd is None:
        return None
    meter = meters.of(session)
    try:
        meter.require_mirrored()
        spend = meter.read(session)
    except Refusal as refusal:
        return Pause(UNCOUNTABLE, str(refusal))
    if spend.usd >= session.budget_usd:
        return Pause(REACHED, f"It has spent {dollars(spend.usd)} of {dollars(session.budget_usd)}.")
    if spend.unpriced_models:
        return Pause(
            UNCOUNTABLE,
            f"The model {spend.unpriced_models[0]} has no price, so the cap cannot count it. "
            "An admin can add one to the setting model_pricing_json.",
        )
    if meter.is_blind:
        return Pause(UNCOUNTABLE, "Claude Code is writing no transcript, so the cap cannot count anything.")
    return None
