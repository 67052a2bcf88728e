"""What a worktree's entries say about it. With `landings` prefetched, nothing here makes a query."""

from landing.models import Landing
from worktrees.models import Worktree


def latest(worktree: Worktree) -> Landing | None:
    """The worktree's last entry, unless it was cancelled, or was blocked and the work has landed even so."""
    entry = next(iter(worktree.landings.all()), None)
    if entry is None or entry.state == Landing.State.CANCELLED:
        return None
    is_overtaken = worktree.landed_at and worktree.landed_at > entry.created_at
    return None if is_overtaken and entry.state == Landing.State.BLOCKED else entry


def state_of(worktree: Worktree) -> str:
    """The worktree's state if the queue decides it, which is "landing" or "blocked". Otherwise nothing."""
    entry = latest(worktree)
    if entry is None or entry.state == Landing.State.LANDED:
        return ""
    return "blocked" if entry.state == Landing.State.BLOCKED else "landing"
