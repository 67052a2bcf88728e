"""Records that a worktree's work is in its base."""

from django.db import transaction
from django.utils import timezone

from core import audit, changes
from worktrees.models import REVIEW_TOPIC, Worktree


@transaction.atomic
def mark(*, actor: audit.Actor, worktree: Worktree, commit: str) -> None:
    """Marks the worktree as landed, up to its own commit `commit`. Saying so twice changes nothing."""
    unmarked = Worktree.objects.filter(pk=worktree.pk).exclude(landed_at__isnull=False, landed_commit=commit)
    if unmarked.update(landed_at=timezone.now(), landed_commit=commit):
        audit.record(actor, "worktree.landed", worktree, commit=commit)
        changes.announce(REVIEW_TOPIC)
    worktree.refresh_from_db(fields=["landed_at", "landed_commit"])


@transaction.atomic
def reopen(*, actor: audit.Actor, worktree: Worktree) -> None:
    """Takes the mark back, since new work has followed. A newer mark than the one in `worktree` stays."""
    if Worktree.objects.filter(pk=worktree.pk, landed_at=worktree.landed_at).update(landed_at=None):
        audit.record(actor, "worktree.reopen", worktree)
        changes.announce(REVIEW_TOPIC)
    worktree.refresh_from_db(fields=["landed_at", "landed_commit"])
