"""Brings home what comparing a pool's worktrees needs, and takes them the base's news."""

import contextlib
import functools
from concurrent.futures import Future

from common.errors import Refusal
from core.lanes import Lanes
from node.conflicts.data import Reading
from node.wire.data import HostUnreachable
from worktrees import branches
from worktrees.models import Worktree
from worktrees.pooled import exchange

lanes = Lanes("comparison of a pool's worktree")


def read(worktree: Worktree, own_commit: str) -> Reading | Refusal | None:
    """None if its host is offline. Then what was last known stands."""
    branches.follow(worktree)
    _send_base(worktree)
    try:
        return exchange.read(worktree, own_commit)
    except HostUnreachable:
        return None
    except Refusal as refusal:
        return refusal


def read_soon(worktree: Worktree, own_commit: str) -> Future[Reading | Refusal | None]:
    return lanes.run(worktree.host_id, "read", functools.partial(read, worktree, own_commit))


def send_base_soon(worktree: Worktree) -> None:
    lanes.run(worktree.host_id, "send base", functools.partial(_send_base, worktree))


def _send_base(worktree: Worktree) -> None:
    with contextlib.suppress(Refusal):  # a landing or a push sends it again, and says what is wrong
        exchange.send_base(worktree)
