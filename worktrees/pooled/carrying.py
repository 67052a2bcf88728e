"""Carries git objects between a project's host and a pool's, as a bundle that passes through the server."""

import contextlib
import functools
import uuid
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F, QuerySet

from common.errors import Refusal, TooLarge
from core import nodes
from core.models import POOL_REPOSITORY
from node.pools.data import PART_BYTES, Need, Store
from worktrees.models import Worktree

MAX_FROM_POOL_BYTES = 1 << 30
MAX_BROUGHT_BYTES = 4 << 30  # all that one worktree may add to its project's repository


@dataclass(frozen=True)
class End:
    host_id: int | None
    store: Store


def to_pool(worktree: Worktree, objects: Iterable[str]) -> None:
    home, pool = _ends(worktree)
    carry(home, pool, objects, is_trusted=True)


def home(worktree: Worktree, objects: Iterable[str], *, is_reading: bool = False) -> None:
    """With `is_reading`, they are uncommitted edits, and are kept outside the project's repository."""
    project, pool = _ends(worktree, reading=worktree.name if is_reading else "")
    carry(pool, project, objects, is_trusted=False)


def _ends(worktree: Worktree, reading: str = "") -> tuple[End, End]:
    project = worktree.project
    at_home = End(project.host_id, Store(project.path, reading, worktree.name))
    return at_home, End(worktree.host_id, Store(POOL_REPOSITORY, reading))


def carry(source: End, target: End, objects: Iterable[str], *, is_trusted: bool) -> None:
    wanted = [name for name in dict.fromkeys(objects) if name]
    if wanted and not nodes.of(target.host_id).bundles.has(target.store, wanted):
        transfer = functools.partial(_transfer, source, target, wanted, is_trusted=is_trusted)
        nodes.repeat_if_cut(transfer, source.host_id, target.host_id)


def _transfer(source: End, target: End, wanted: list[str], *, is_trusted: bool) -> None:
    giver, taker = nodes.for_bulk(source.host_id).bundles, nodes.for_bulk(target.host_id).bundles
    # The taker says only what it has. A pool that could say what it wants would ask for any branch.
    need = Need(wanted, taker.known(target.store, wanted, giver.tips(source.store)))
    sent, received = uuid.uuid4().hex, uuid.uuid4().hex  # its names at the two ends
    try:
        size = max(giver.pack(source.store, need, sent), 0)
        charged = _charged(source, target)
        if not is_trusted:
            _require_room(size, charged)
        for offset in range(0, size, PART_BYTES):
            taker.append(received, giver.read(sent, offset)[:PART_BYTES])
        if not is_trusted:  # before, since a bundle that fails may leave its packs
            charged.update(brought_bytes=F("brought_bytes") + size)
        taker.unpack(target.store, need, received, is_trusted=is_trusted)
    finally:
        for bundles, transfer in ((giver, sent), (taker, received)):
            with contextlib.suppress(Refusal):  # the next transfer there tidies up
                bundles.discard(transfer)


def _charged(source: End, target: End) -> QuerySet[Worktree]:
    """The pool's worktree, if the bundle stays in a project's repository. A reading replaces the last."""
    stays = not target.store.reading and target.store.path != POOL_REPOSITORY
    rows = Worktree.objects
    return rows.filter(pool_host=source.host_id) if stays and source.host_id else rows.none()


def _require_room(size: int, charged: QuerySet[Worktree]) -> None:
    if size > MAX_FROM_POOL_BYTES:
        raise TooLarge(
            f"The work in the pool takes {size >> 20} MB, and at most {MAX_FROM_POOL_BYTES >> 20} MB can "
            "come to the project at once. Have the large files removed or ignored."
        )
    if charged.filter(brought_bytes__gt=MAX_BROUGHT_BYTES - size).exists():
        raise TooLarge(
            f"A pool's worktree may bring {MAX_BROUGHT_BYTES >> 20} MB of commits to its project in all, and "
            "these would pass that. Have the large files taken out of them, or go on in a new worktree."
        )
