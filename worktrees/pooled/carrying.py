"""Carries git objects between a project's host and a pool's, as a bundle that passes through the server."""

import contextlib
import uuid
from collections.abc import Iterable
from dataclasses import dataclass

from common.errors import Refusal, TooLarge
from core import nodes
from core.models import POOL_REPOSITORY
from node.pools.data import PART_BYTES, Need, Store
from worktrees.models import Worktree

MAX_FROM_POOL_BYTES = 1 << 30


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
    if not wanted or nodes.of(target.host_id).bundles.has(target.store, wanted):
        return
    giver, taker = nodes.for_bulk(source.host_id).bundles, nodes.for_bulk(target.host_id).bundles
    # The taker says only what it has. A pool that could say what it wants would ask for any branch.
    need = Need(wanted, taker.known(target.store, wanted, giver.tips(source.store)))
    sent, received = uuid.uuid4().hex, uuid.uuid4().hex  # its names at the two ends
    try:
        size = giver.pack(source.store, need, sent)
        if size > MAX_FROM_POOL_BYTES and not is_trusted:
            raise TooLarge(
                f"The work in the pool takes {size >> 20} MB, and at most {MAX_FROM_POOL_BYTES >> 20} MB can "
                "come to the project at once. Have the large files removed or ignored."
            )
        for offset in range(0, size, PART_BYTES):
            taker.append(received, giver.read(sent, offset)[:PART_BYTES])
        taker.unpack(target.store, need, received, is_trusted=is_trusted)
    finally:
        for bundles, transfer in ((giver, sent), (taker, received)):
            with contextlib.suppress(Refusal):  # the next transfer there tidies up
                bundles.discard(transfer)
