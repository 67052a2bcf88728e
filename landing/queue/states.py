"""Moves an entry from state to state. Each move is conditional, so that none undoes a cancellation."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from common.errors import Refusal
from core import audit, changes
from landing.models import LandedCommit, Landing
from node.git.data import Cancelled, Landed
from node.landing.data import MergeConflict, PushRefused
from worktrees import landed
from worktrees.models import REVIEW_TOPIC

State = Landing.State
Cause = Landing.Cause


class CheckFailed(Refusal):
    """The merged work did not pass the project's check."""


def change(entry: Landing, **fields: Any) -> None:
    """Stores these fields. Raises Cancelled if the entry has left the queue."""
    if not Landing.objects.filter(pk=entry.pk, state__in=Landing.ACTIVE).update(**fields):
        raise Cancelled("The landing was cancelled.")
    for name, value in fields.items():
        setattr(entry, name, value)
    changes.announce(REVIEW_TOPIC)


@transaction.atomic
def block(entry: Landing, refusal: Refusal) -> None:
    causes = {MergeConflict: Cause.CONFLICT, CheckFailed: Cause.CHECK, PushRefused: Cause.REFUSED}
    change(
        entry,
        state=State.BLOCKED,
        cause=causes.get(type(refusal), Cause.OTHER),
        detail=str(refusal),
        paths=refusal.details.get("paths", []),
        output=refusal.details.get("output", ""),
        ended_at=timezone.now(),
    )
    audit.record(audit.SYSTEM, "landing.block", entry.worktree, landing=entry.pk, cause=entry.cause)


@transaction.atomic
def finish(entry: Landing, result: str, commits: list[str]) -> None:
    """Records that the entry is on the base. That is a fact, whatever state it was thought to be in."""
    fields = {"result": result, "cause": "", "detail": "", "not_before": None, "ended_at": timezone.now()}
    if Landing.objects.filter(pk=entry.pk).exclude(state=State.LANDED).update(state=State.LANDED, **fields):
        LandedCommit.objects.bulk_create(LandedCommit(landing=entry, commit=commit) for commit in commits)
        audit.record(entry.requested_by, "landing.land", entry.worktree, landing=entry.pk, commit=result)
        landed.mark(actor=entry.requested_by, worktree=entry.worktree, landed=Landed(entry.commit, result))
        changes.announce(REVIEW_TOPIC)
