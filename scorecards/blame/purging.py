"""Erases what blame has taken from a purged conversation's transcript."""

from django.db import transaction
from django.db.models import F, Q

from landing.models import PullRequest
from scorecards.models import LandedWork, TurnRecord, WrittenLines
from worktrees.models import Worktree


@transaction.atomic
def erase(conversation_id: str) -> None:
    """A turn whose edits are forgotten may have written any line, so no other session is named for those."""
    turns = TurnRecord.objects.filter(author__claude_session_id=conversation_id)
    turns.filter(Q(is_read=False) | Q(has_changed=True)).update(is_read=True, last_command=F("ended"))
    WrittenLines.objects.filter(turn__in=turns).delete()
    # A guess can be tested against a hash, and the lines of abandoned work may be nowhere else.
    worked_in = Worktree.objects.filter(pk__in=turns.values("author__record__worktree_id"))
    abandoned = worked_in.exclude(removed_at=None).exclude(pk__in=LandedWork.objects.values("worktree_id"))
    abandoned = abandoned.exclude(pk__in=PullRequest.objects.values("worktree"))
    WrittenLines.objects.filter(commit__worktree_id__in=abandoned.values("pk")).delete()
