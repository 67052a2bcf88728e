"""Tries merges in memory, with `git merge-tree`. No checkout is touched, and the repository is only read."""

import contextlib
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from common.errors import Conflict
from node.git.repository import TIMEOUT_S, Repository, failure

USAGE_ERROR = 129

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """Keeps the latest answers about commits, which never change."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._lock = threading.Lock()
        self._values: OrderedDict[Hashable, Value] = OrderedDict()

    def get(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = work_out()
        with self._lock:
            self._values[key] = value
            if len(self._values) > self._size:
                self._values.popitem(last=False)
        return value


@dataclass(frozen=True)
class TrialMerge:
    """What merging two commits would give."""

    tree: str
    is_clean: bool
    conflicts: list[str]


_trials = Memo[TrialMerge](5000)


@contextlib.contextmanager
def throwaway(origin: Repository, stores: Iterable[Path] = ()) -> Iterator[Repository]:
    """Gives the repository with the objects of `stores` too. The objects that git writes are thrown away."""
    with tempfile.TemporaryDirectory(prefix="commander-git-") as scratch:
        yield origin.writing_to(Path(scratch), filter(Path.is_dir, stores))


def trial(origin: Repository, ours: str, theirs: str) -> TrialMerge:
    """Merges two commits, given by their ids, in a `throwaway`."""
    return _trials.get((origin.top, ours, theirs), lambda: merge(origin, ours, theirs))


def merge(origin: Repository, ours: str, theirs: str) -> TrialMerge:
    """Merges two commits. Outside a `throwaway`, the repository keeps the tree."""
    outcome = origin.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
    if outcome.code == USAGE_ERROR or b"unknown rev --write-tree" in outcome.errors:
        raise Conflict("Finding conflicts, and landing, need git 2.38 or later. Upgrade git.", code="OLD_GIT")
    if outcome.code > 1 or outcome.cut_short or not outcome.fields:
        raise failure("git merge-tree", outcome, TIMEOUT_S)
    tree, *names = outcome.fields
    # A file that is in the way of a folder is named with its side's id after it.
    paths = {name.removesuffix(f"~{ours}").removesuffix(f"~{theirs}") for name in names if name}
    return TrialMerge(tree, outcome.code == 0, sorted(paths))
