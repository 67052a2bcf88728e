"""How long the server waits for the answer to each operation.

A node keeps the limits of the programs that it runs. These are wider, and catch a node that is stuck.
"""

from collections.abc import Mapping
from dataclasses import dataclass

QUICK_S, WORK_S, SLOW_S = 120.0, 900.0, 3600.0

# By subject, or by an operation's own name. Any other may read many files, or run git several times.
BASE_S = {
    **dict.fromkeys(["accounts", "folders", "launches", "logins", "mcp", "observing", "shell"], QUICK_S),
    **dict.fromkeys(["steps", "checks.cancel", "checks.output", "git.cancel"], QUICK_S),
    **dict.fromkeys(["git.branches", "git.has_worktree", "git.worktree_branches"], QUICK_S),
    **dict.fromkeys(["accounts.prepare_move", "accounts.share", "observing.last_turns"], WORK_S),
    # These run a repository's hooks, use the network, or copy a whole checkout.
    **dict.fromkeys(["git.add_worktree", "git.furnish_worktree", "git.remove_worktree"], SLOW_S),
    **dict.fromkeys(["git.commit", "git.take_over", "git.push", "pools.push", "bundles"], SLOW_S),
    **dict.fromkeys(["git.fetch", "git.fresh_tip", "git.settle_start"], SLOW_S),
    **dict.fromkeys(["landing.make_scratch", "landing.move_scratch", "checkouts.check_out"], SLOW_S),
    **dict.fromkeys(["landing.merge", "landing.publish"], SLOW_S),
}


@dataclass(frozen=True)
class Limit:
    """The time that one call has."""

    operation: str = "a call"
    total_s: float = QUICK_S
    idle_s: float = 0.0  # the part in which it only waits for news, so that silence is no bad sign


def of(name: str, arguments: Mapping[str, object]) -> Limit:
    """The operation's base, plus any `wait_s` or `timeout_s` that it is given, alone or in an order."""
    base_s = BASE_S.get(name) or BASE_S.get(name.partition(".")[0], WORK_S)
    given = [arguments.get("timeout_s"), *(getattr(value, "timeout_s", None) for value in arguments.values())]
    idle_s = _seconds(arguments.get("wait_s"))
    return Limit(name, base_s + idle_s + sum(map(_seconds, given)), idle_s)


def _seconds(value: object) -> float:
    return value if isinstance(value, int | float) else 0.0
