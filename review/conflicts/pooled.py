"""Brings home what comparing a pool's worktrees needs, and takes them the base's news."""

import contextlib
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field

from common.errors import Refusal
from node.conflicts.data import Contender, Standing
from node.wire.data import HostUnreachable
from worktrees.models import Worktree
from worktrees.pooled import exchange


@dataclass
class Gathered:
    """What the project's host is to compare. An offline pool's worktree that was to be read is in neither."""

    contenders: list[Contender] = field(default_factory=list)
    failures: list[Standing] = field(default_factory=list)


def gather(contenders: list[Contender], worktrees: Mapping[int, Worktree]) -> Gathered:
    gathered = Gathered()
    for contender in contenders:
        worktree = worktrees[contender.id]
        with contextlib.suppress(Refusal):  # a landing or a push sends it again, and says what is wrong
            exchange.send_base(worktree)
        try:
            if worktree.is_pooled and contender.reading is None:
                contender = dataclasses.replace(
                    contender, reading=exchange.read(worktree, contender.own_commit)
                )
        except HostUnreachable:  # what was last known stands
            continue
        except Refusal as refusal:
            gathered.failures.append(Standing(contender.id, None, str(refusal)))
        else:
            gathered.contenders.append(contender)
    return gathered
