"""Records that a worktree's work is in its base."""

from collections.abc import Callable

from django.db import transaction
from django.utils import timezone

from core import audit, changes
from node.git.data import Landed
from worktrees.models import REVIEW_TOPIC, Worktree

FIELDS = ["landed_at", "landed_commit", "landed_within"]

# Both are set in commander_site.wiring. The second are told when a base has lost what had landed.
listeners: list[Callable[[Worktree, Landed], None]] = []
undo_listeners: list[Callable[[Worktree], None]] = []


@transaction.atomic
def mark(*, actor: audit.Actor, worktree: Worktree, landed: Landed) -> None:
    """Marks the worktree as landed, up to one of its commits. Saying so twice changes nothing."""
    values = {"landed_commit": landed.commit, "landed_within": landed.within}
    unmarked = Worktree.objects.filter(pk=worktree.pk).exclude(landed_at__isnull=False, **values)
    if unmarked.update(landed_at=timezone.now(), **values):
        audit.record(actor, "worktree.landed", worktree, commit=landed.commit)
        for listener in listeners:
            listener(worktree, landed)
        changes.announce(REVIEW_TOPIC)
    worktree.refresh_from_db(fields=FIELDS)


@transaction.atomic
def reopen(*, actor: audit.Actor, worktree: Worktree, is_undone: bool) -> None:
    """Takes the mark back, for new work or a base that has lost it. A newer mark than `worktree`'s stays."""
    forgotten = {"landed_commit": "", "landed_within": ""} if is_undone else {}
    marked = Worktree.objects.filter(pk=worktree.pk, landed_at=worktree.landed_at)
    if marked.update(landed_at=None, **forgotten):
        audit.record(actor, "worktree.reopen", worktree)
        for listener in undo_listeners if is_undone else ():
            listener(worktree)
        changes.announce(REVIEW_TOPIC)
    worktree.refresh_from_db(fields=FIELDS)
