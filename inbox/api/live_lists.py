"""The list of cards that /ws/events pushes."""

from collections.abc import Sequence

from core.live_lists import LiveList, Reader, Row
from inbox import cards
from inbox.api.serializers import CardSerializer
from inbox.models import INBOX_TOPIC
from sessions_app.models import SESSIONS_TOPIC


def cards_for(readers: Sequence[Reader]) -> list[list[Row]]:
    """`GET /api/approvals?notices=true`. Cards are read once, but what one shows depends on the user."""
    if not cards.any_pending():
        return [[] for _ in readers]
    pending = list(cards.pending())
    return [
        list(CardSerializer(pending, many=True, context={"user": reader.user}).data) for reader in readers
    ]


# A deleted session takes its cards with it.
APPROVALS = LiveList("approvals", cards_for, {INBOX_TOPIC, SESSIONS_TOPIC})
