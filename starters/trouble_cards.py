"""The cards that say that a schedule or a trigger has stopped, or could not start its work."""

from inbox import notices
from starters.models import Starter

STOPPED = "has stopped"
FAILED = "could not start its work"


def show(starter: Starter, happened: str, reason: str) -> None:
    """One is pending at a time, so a schedule that fails each minute notifies once."""
    if happened == STOPPED:
        notices.withdraw(_key(starter, FAILED))
    notices.tell(
        key=_key(starter, happened),
        owner=starter.owner,
        title=f"The {starter.kind} “{starter}” {happened}",
        summary=reason,
        link=f"/{starter.kind}s",
    )


def withdraw(starter: Starter) -> None:
    for happened in (STOPPED, FAILED):
        notices.withdraw(_key(starter, happened))


def _key(starter: Starter, happened: str) -> str:
    return f"{starter.kind} {starter.pk} {happened}"
