"""Saves what can be saved of a pool's worktree. Once that is marked as removed, its host is destroyed."""

from collections.abc import Callable

from common.errors import Conflict
from core import audit, nodes
from core.models import Host
from node.git.data import Removed
from node.pools.data import require_ids
from review.models import Comparison
from sessions_app import shell_tabs
from worktrees.models import Worktree
from worktrees.pooled import carrying, exchange

MAX_RESCUED = 100
LOST = "lost"  # confirms the removal of a worktree that cannot be looked at

# Fetches all of a host's transcripts and artifacts. Set in commander_site.wiring.
fetch_conversations: Callable[[int], object] | None = None


def remove(actor: audit.Actor, worktree: Worktree, confirm: str) -> Removed:
    assert worktree.pool_host_id
    assert fetch_conversations
    if Host.objects.filter(pk=worktree.pool_host_id, state=Host.State.LOST).exists():
        return _give_up(actor, worktree, confirm)
    exchange.send_base(worktree)
    git, place = worktree.node.git, worktree.place
    landed = git.landed_commits(place, worktree.base, worktree.landed_commit)
    removed = git.require_saved(place, worktree.set_up_stamps, confirm, landed)
    shell_tabs.close_all(actor=actor, worktree=worktree)
    fetch_conversations(worktree.pool_host_id)
    work = worktree.node.pools.work_in(place)
    if len(work) > MAX_RESCUED:
        raise Conflict(
            f"This worktree has {len(work)} branches and stashes, and at most {MAX_RESCUED} can be kept. "
            "Delete some in its shell.",
            code="TOO_MANY_BRANCHES",
        )
    if removed.head:
        exchange.bring_head(worktree, removed.head, worktree.branch)
    carrying.home(worktree, work)
    return Removed(removed.head, _let_go(worktree, work, landed), removed.lost)


def _give_up(actor: audit.Actor, worktree: Worktree, confirm: str) -> Removed:
    lost = {"ignored": [], "uncommitted": ["(all that has not reached the project)"], "unpushed": []}
    if confirm != LOST:
        raise Conflict(
            "This worktree's host is lost, so its files cannot be looked at. Only the commits that have "
            f"reached the project are kept. To destroy the rest, repeat this with ?confirm={LOST}.",
            code="UNSAVED_WORK",
            rescue_branch=None,
            confirm=LOST,
            **lost,
            **{f"{kind}_count": len(names) for kind, names in lost.items()},
        )
    shell_tabs.close_all(actor=actor, worktree=worktree)
    landed = [worktree.landed_commit] if worktree.landed_commit else []
    return Removed(Comparison.of(worktree).head, _let_go(worktree, [], landed), lost)


def _let_go(worktree: Worktree, work: list[str], landed: list[str]) -> str | None:
    require_ids(*landed)
    rescued = nodes.of(worktree.project.host_id).pools.let_go(exchange.at_home(worktree), work, landed)
    return ", ".join(rescued) or None
