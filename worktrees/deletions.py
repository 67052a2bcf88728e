"""What deleting a project does to its worktrees."""

from django.db.models import Q

from core.deletion import Consequence, Declaration, Dependants, Unlisted

DECLARATIONS: list[Declaration] = [
    Dependants(
        "worktrees.Worktree.project", Consequence.BROKEN, "Worktrees that a resume can no longer put back"
    ),
    Dependants(
        "worktrees.Worktree.project",
        Consequence.BROKEN,
        "Worktrees in a pool, whose containers are destroyed with all their work",
        where=Q(pool_host__isnull=False, removed_at=None),
    ),
    Unlisted(
        [f"worktrees.Checkout.{name}" for name in ("project", "pool_host", "session_id")],
        because="a throwaway checkout lasts only as long as its run",
    ),
]
