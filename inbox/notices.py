"""Cards that only tell a person something. They block no agent, so scripts get them only by asking."""

from django.contrib.auth.models import User
from django.db import transaction

from claude_code.transcript.messages import readable
from inbox import cards
from inbox.cards import Action
from sessions_app.models import Session

KIND = "notice"
DISMISS = Action("dismiss", "Dismiss")


@transaction.atomic
def tell(
    *, key: str, owner: User | None, title: str, summary: str, link: str = "", session: Session | None = None
) -> None:
    """Shows a card until it is dismissed, and sends it to the owner and the admins, or else to everyone."""
    opening = [Action("open", "Open", "primary", link=link)] if link else []
    card = cards.show(
        kind=KIND,
        key=key,
        title=title,
        summary=summary,
        details={"text": readable(summary, 2000)},
        actions=[*opening, DISMISS],
        session=session,
        outlives_launch=True,
    )
    cards.address(card, user_ids=[owner.pk] if owner else None)


def withdraw(key: str) -> None:
    cards.withdraw(kind=KIND, key=key)
