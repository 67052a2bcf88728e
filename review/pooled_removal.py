"""Saves what can be saved of a pool's worktree. Once that is marked as removed, its host is destroyed."""

import contextlib
from dataclasses import dataclass, replace

from artifacts import draining
from common.errors import Conflict, TooLarge
from core import audit, nodes
from core.models import Host
from node.git.data import Removed
from review.models import Comparison
from sessions_app import shell_tabs
from worktrees.models import Worktree
from worktrees.pooled import carrying, exchange

MAX_RESCUED = 100
UNSAVED = "UNSAVED_WORK"
UNSEEN = "unseen"  # confirms the removal of a worktree whose work cannot be named, or not be saved


@dataclass(frozen=True)
class Saved:
    """What has reached the project's repository, and what will be lost."""

    removed: Removed
    work: list[str]  # the last commit of each branch and stash
    landed: list[str]


def remove(actor: audit.Actor, worktree: Worktree, confirm: str) -> Removed:
    assert worktree.pool_host_id
    is_lost = Host.objects.filter(pk=worktree.pool_host_id, state=Host.State.LOST).exists()
    try:
        if is_lost:
            raise Conflict("This worktree's host is lost.")
        saved = _bring_home(worktree, confirm)
    except (Conflict, TooLarge) as refusal:
        if refusal.code == UNSAVED and confirm != UNSEEN:
            raise
        saved = _given_up(worktree, confirm, refusal)
    shell_tabs.close_all(actor=actor, worktree=worktree)
    if not is_lost:
        draining.drain(worktree.pool_host_id)
    project, rescued = worktree.project, []
    home = nodes.of(project.host_id)
    if saved.work or not home.folders.is_gone(project.path):
        rescued = home.pools.let_go(exchange.at_home(worktree), saved.work, saved.landed)
    return replace(saved.removed, rescue_branch=", ".join(rescued) or None)


def _bring_home(worktree: Worktree, confirm: str) -> Saved:
    with contextlib.suppress(Conflict):  # its volume may have been lost
        exchange.send_base(worktree)
    git, place = worktree.node.git, worktree.place
    landed = git.landed_commits(place, worktree.base, worktree.landed)
    removed = git.require_saved(place, worktree.set_up_stamps, confirm, landed)
    work = worktree.node.pools.work_in(place)
    if len(work) > MAX_RESCUED:
        raise TooLarge(f"This worktree has {len(work)} branches and stashes, and {MAX_RESCUED} can be kept.")
    if removed.head:
        exchange.bring_head(worktree, removed.head, worktree.branch)
    carrying.home(worktree, work)
    return Saved(removed, work, landed)


def _given_up(worktree: Worktree, confirm: str, why: Exception) -> Saved:
    lost = {"ignored": [], "uncommitted": [f"All that has not reached the project. {why}"], "unpushed": []}
    if confirm == UNSEEN:
        landed = [worktree.landed_commit] if worktree.landed_commit else []
        return Saved(Removed(Comparison.of(worktree).head, None, lost), [], landed)
    raise Conflict(
        f"{why} So only the commits that have reached the project can be kept. "
        f"To destroy the rest, repeat this with ?confirm={UNSEEN}.",
        code=UNSAVED,
        rescue_branch=None,
        confirm=UNSEEN,
        **lost,
        **{f"{kind}_count": len(names) for kind, names in lost.items()},
    )
