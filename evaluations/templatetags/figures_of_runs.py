"""How the report writes money, time and rates."""

from django import template

from automation.caps import verdicts
from evaluations import reports

register = template.Library()


@register.filter
def dollars(amount: float | None) -> str:
    return "no price" if amount is None else verdicts.dollars(round(amount, 2 if amount >= 0.1 else 4))


@register.filter
def duration(seconds: float | None) -> str:
    return "" if seconds is None else reports.duration(seconds)


@register.filter
def percent(rate: float | None) -> str:
    return "–" if rate is None else f"{rate:.0%}"
