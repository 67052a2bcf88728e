"""Finds the branches that an agent has committed to in a worktree, and then switched away from."""

import re

from node.git.data import LeftBranch
from node.git.repository import Repository, legible

MAX_LOG_ENTRIES = 2000
LEFT = re.compile(r"checkout: moving from (\S+) to ")
ONLY_MOVED = re.compile(r"$|checkout: |reset: |.*: [Ff]ast-forward$")


def names(checkout: Repository) -> list[str]:
    """Reads the worktree's own log of HEAD, so a branch is found even if Commander never saw it."""
    options = ("--no-show-signature", f"--max-count={MAX_LOG_ENTRIES}", "--format=%H %gs")
    left, made_here = set(), set()
    for line in checkout.answer("reflog", "show", *options, "HEAD", "--").split("\n"):
        commit, _, action = line.partition(" ")
        if switch := LEFT.match(action):
            left.add(switch[1])
        elif not ONLY_MOVED.match(action):
            made_here.add(commit)
    if not left:
        return []
    left.discard(checkout.branch())
    return sorted(name for name in left if checkout.commit(f"refs/heads/{name}") in made_here)


def with_work(checkout: Repository, elsewhere: list[str]) -> list[LeftBranch]:
    """Those that have commits which are neither in HEAD nor in one of `elsewhere`."""
    found = []
    for name in names(checkout):
        span = ("--right-only", "--cherry-pick", "--no-merges", f"HEAD...refs/heads/{name}")
        if count := int(checkout.answer("rev-list", "--count", *span, "--not", *elsewhere, "--") or 0):
            found.append(LeftBranch(legible(name), count))
    return found
