"""Fetches a project's bases, and tells those who compare worktrees with them."""

from collections.abc import Callable

from core import nodes
from core.models import Project
from node.git.data import Base, Fetched
from worktrees.options import FETCH_TIMEOUT_S

# Called after each fetch that worked, in the thread that asked for it. A launch may be waiting.
listeners: list[Callable[[Project, Fetched], None]] = []


def fetch(project: Project, bases: list[Base] | None = None) -> Fetched:
    """Fetches these bases, or else those of the project's worktrees. A failure is in the result."""
    if bases is None:
        bases = list({worktree.base for worktree in project.worktrees.filter(removed_at=None)})
    fetched = nodes.of(project.host_id).git.fetch(project.path, bases, FETCH_TIMEOUT_S.get())
    report(project, fetched)
    return fetched


def report(project: Project, fetched: Fetched) -> None:
    if not fetched.problem:
        for listener in listeners:
            listener(project, fetched)
