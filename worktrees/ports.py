"""Gives each worktree a range of ports, so that its servers meet no other worktree's."""

import threading

from worktrees.models import Worktree
from worktrees.options import FIRST_PORT

COUNT = 10
HIGHEST = 65535

_assigning = threading.Lock()


def of(worktree: Worktree) -> list[int]:
    return list(range(worktree.port, worktree.port + COUNT)) if worktree.port else []


def assign(worktree: Worktree) -> None:
    """Gives a worktree the lowest free range, unless it has one. A removed worktree's range is free."""
    with _assigning:
        worktree.refresh_from_db(fields=["port"])
        if worktree.port:
            return
        Worktree.objects.exclude(removed_at=None).exclude(port=None).update(port=None)
        firsts = Worktree.objects.values_list("port", flat=True)
        # A range from before a change of the setting need not be in step with the new ones.
        taken = {port for first in firsts if first for port in range(first - COUNT + 1, first + COUNT)}
        starts = range(FIRST_PORT.get(), HIGHEST - COUNT + 2, COUNT)
        free = [start for start in starts if start not in taken]
        worktree.port = worktree.node.shell.first_free_ports(free, COUNT)
        worktree.save(update_fields=["port"])
