"""The card that says that a schedule or a trigger has stopped, or could not start its work."""

from inbox import cards
from inbox.cards import Action
from starters.models import Starter

KIND = "starter"


def show(starter: Starter, happened: str, reason: str) -> None:
    """One is pending at a time, so a schedule that fails each minute notifies once."""
    title = f"The {starter.kind} “{starter}” {happened}"
    for other in cards.pending().filter(kind=KIND, key=_key(starter)).exclude(title__endswith=happened):
        cards.close(other)
    cards.show(
        kind=KIND,
        key=_key(starter),
        title=title,
        summary=reason,
        actions=[Action("open", "Open", "primary", link=f"/{starter.kind}s"), Action("dismiss", "Dismiss")],
    )


def withdraw(starter: Starter) -> None:
    cards.withdraw(kind=KIND, key=_key(starter))


def _key(starter: Starter) -> str:
    return f"{starter.kind} {starter.pk}"
