"""Finds the session that wrote a worktree's changes, and passes it a message."""

from collections.abc import Iterable

from common.errors import Conflict
from core import audit, people
from sessions_app.models import Baseline, QueuedPrompt, Session
from sessions_app.queue import prompt_queue
from worktrees.models import Worktree


def of(worktree: Worktree) -> Session | None:
    return among(Baseline.objects.filter(worktree=worktree).select_related("session__launch"))


def among(baselines: Iterable[Baseline]) -> Session | None:
    """The agent that began the work, before any that it was handed to. Of several, one that runs."""

    def rank(baseline: Baseline) -> tuple[bool, bool, bool, int]:
        session = baseline.session
        return baseline.is_handed_over, not session.is_running, session.archived, session.pk

    agents = [baseline for baseline in baselines if not (baseline.is_shell_tab or baseline.session.is_shell)]
    return min(agents, key=rank).session if agents else None


def acting(actor: audit.Actor, work: Session | Worktree) -> people.Someone:
    """In whose name work is published: that of whoever asks, or of its owner if Commander itself does."""
    if actor != audit.SYSTEM:
        return actor
    session = work if isinstance(work, Session) else of(work)
    return session.owner if session else None


def tell(*, actor: audit.Actor, worktree: Worktree, text: str, is_review: bool = False) -> QueuedPrompt:
    """Queues a prompt for the author. One that has stopped gets it when it is resumed."""
    author = of(worktree)
    if author is None:
        raise Conflict(
            f"No agent works on {worktree.branch}. Launch one on that branch, or do it in a shell.",
            code="NO_AUTHOR",
        )
    return prompt_queue.enqueue(actor=actor, session=author, text=text, is_review=is_review)
