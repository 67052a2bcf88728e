"""Cleans up landed worktrees: stops and archives their sessions, and removes their folders and branches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from common.errors import Conflict, Refusal
from core import audit
from landing import listing
from review import removal
from review.conflicts import comparing
from sessions_app import archiving
from sessions_app.launch import ending
from sessions_app.models import QueuedPrompt, Session
from worktrees.models import Worktree

AT_REST = ("", Session.Activity.IDLE)


@dataclass(frozen=True)
class Cleaned:
    """What became of one worktree."""

    worktree_id: int
    removed: bool
    code: str = ""
    message: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)


def clean_up(
    *, actor: audit.Actor, worktree_ids: Sequence[int] | None, confirm: Mapping[str, str]
) -> list[Cleaned]:
    """Cleans up these worktrees, or else all that have landed. One that is refused does not stop the rest."""
    if worktree_ids is None:
        landed = Worktree.objects.filter(removed_at=None, landed_at__isnull=False)
        worktree_ids = list(landed.values_list("pk", flat=True))
    results = []
    for worktree_id in dict.fromkeys(worktree_ids):
        try:
            _clean(actor, worktree_id, confirm.get(str(worktree_id), ""))
        except Refusal as refusal:
            results.append(Cleaned(worktree_id, False, refusal.code, str(refusal), refusal.details))
        else:
            results.append(Cleaned(worktree_id, True))
    return results


def _clean(actor: audit.Actor, worktree_id: int, confirm: str) -> None:
    worktree = _current(worktree_id)
    if worktree.removed_at:
        return
    comparing.compare(worktree.project, fresh=[worktree_id])  # the page that asks may be stale
    worktree = _current(worktree_id)
    if listing.state_of(worktree) != "landed":
        raise Conflict(f"{worktree.branch} has work that has not landed.", code="NOT_LANDED")
    # Nothing is stopped for a worktree that would stay.
    _require_at_rest(worktree)
    removal.require_saved(worktree, confirm)
    _require_at_rest(worktree)  # again, since that can take long
    for baseline in worktree.baselines.all():
        ending.stop(actor=actor, session_id=baseline.session_id)
        if not (baseline.session.archived or baseline.is_shell_tab):  # the removal deletes a tab's
            archiving.change(actor=actor, session_id=baseline.session_id, archived=True)
    removal.remove(actor=actor, worktree=worktree, confirm=confirm)


def _current(worktree_id: int) -> Worktree:
    if worktree := listing.worktrees().filter(pk=worktree_id).first():
        return worktree
    raise Refusal(f"There is no worktree {worktree_id}.", code="NOT_FOUND")


def _require_at_rest(worktree: Worktree) -> None:
    """Refuses while an agent works or has work queued, or a session from elsewhere runs there."""
    own = {baseline.session_id for baseline in worktree.baselines.all()}
    for session in removal.users_of(worktree):
        is_busy = not session.is_shell and (
            session.activity not in AT_REST or session.prompts.filter(state__in=QueuedPrompt.UNSENT).exists()
        )
        if is_busy or session.is_preparing() or session.is_attached or session.pk not in own:
            raise Conflict(
                f"The session {session} is at work in this worktree. Wait for it, or stop it.",
                code="IN_USE",
                session_id=session.pk,
            )
