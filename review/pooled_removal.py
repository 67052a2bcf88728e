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
        _drain(worktree.pool_host_id, confirm)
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
    try:
        removed = git.require_saved(place, worktree.set_up_stamps, confirm, landed)
    except Conflict as refusal:
        if confirm != UNSEEN or refusal.code != UNSAVED:
            raise
        # Permission to lose all is no reason to lose the commits that can be kept.
        named = str(refusal.details.get("confirm"))
        removed = git.require_saved(place, worktree.set_up_stamps, named, landed)
    work = worktree.node.pools.work_in(place)
    if removed.head:
        exchange.bring_head(worktree, removed.head, worktree.branch)
    if len(work) > MAX_RESCUED:
        raise TooLarge(f"This worktree has {len(work)} branches and stashes, and {MAX_RESCUED} can be kept.")
    carrying.home(worktree, work)
    return Saved(removed, work, landed)


def _drain(host_id: int, confirm: str) -> None:
    """A file that can never be fetched must not keep the host for ever."""
    try:
        draining.drain(host_id)
    except Conflict as refusal:
        if confirm != UNSEEN:
            lost = _lost(f"Transcripts or artifacts that could not be fetched. {refusal}")
            raise _asking(f"{refusal} To destroy the container without that", lost) from refusal


def _given_up(worktree: Worktree, confirm: str, why: Exception) -> Saved:
    lost = _lost(f"All that has not reached the project. {why}")
    if confirm != UNSEEN:
        reason = f"{why} So only the commits that have reached the project can be kept. To destroy the rest"
        raise _asking(reason, lost)
    landed = [worktree.landed_commit] if worktree.landed_commit else []
    return Saved(Removed(Comparison.of(worktree).head, None, lost), [], landed)


def _lost(what: str) -> dict[str, list[str]]:
    return {"ignored": [], "uncommitted": [what], "unpushed": []}


def _asking(reason: str, lost: dict[str, list[str]]) -> Conflict:
    counts = {f"{kind}_count": len(names) for kind, names in lost.items()}
    return Conflict(
        f"{reason}, repeat this with ?confirm={UNSEEN}.",
        code=UNSAVED,
        rescue_branch=None,
        confirm=UNSEEN,
        **lost,
        **counts,
    )
