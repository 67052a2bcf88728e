"""Erases what blame has taken from a purged conversation's transcript."""

from django.db import transaction
from django.db.models import F, Q

from scorecards.models import TurnRecord, WrittenLines


@transaction.atomic
def erase(conversation_id: str) -> None:
    """A turn whose edits are forgotten may have written any line, so no other session is named for those."""
    turns = TurnRecord.objects.filter(author__claude_session_id=conversation_id)
    turns.filter(Q(is_read=False) | Q(has_changed=True)).update(is_read=True, last_command=F("ended"))
    WrittenLines.objects.filter(turn__in=turns).delete()
