"""Lists worktrees with all that the API shows of them, in a fixed number of queries."""

from django.db.models import Prefetch, QuerySet

from landing.models import Landing, PullRequest
from landing.queue import entries
from sessions_app.models import Baseline
from worktrees.models import Worktree

STATES = ["open", "landing", "blocked", "landed"]


def worktrees() -> QuerySet[Worktree]:
    baselines = Baseline.objects.select_related("session__launch").defer("stamps")
    rows = Worktree.objects.select_related("project", "pool_host", "comparison", "check_state")
    rows = rows.select_related("pull_request").defer(*(f"pull_request__{name}" for name in PullRequest.LISTS))
    return rows.prefetch_related(
        Prefetch("baselines", baselines),
        Prefetch("landings", Landing.objects.defer("message", "output")),
    )


def state_of(worktree: Worktree) -> str:
    return entries.state_of(worktree) or ("landed" if worktree.landed_at else "open")
