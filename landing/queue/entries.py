"""What a worktree's entries say about it. With `landings` prefetched, nothing here makes a query."""

from landing.models import Landing
from worktrees.models import Worktree


def latest(worktree: Worktree) -> Landing | None:
    """The worktree's last entry, unless that was cancelled."""
    entry = next(iter(worktree.landings.all()), None)
    return entry if entry and entry.state != Landing.State.CANCELLED else None


def state_of(worktree: Worktree) -> str:
    """The worktree's state if the queue decides it, which is "landing" or "blocked". Otherwise nothing."""
    entry = latest(worktree)
    if entry is None or entry.state == Landing.State.LANDED:
        return ""
    return "blocked" if entry.state == Landing.State.BLOCKED else "landing"
