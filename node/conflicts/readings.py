"""Reads a worktree into a commit that can be merged, whose objects stay outside the repository."""

import re
import shutil
from pathlib import Path

from node.conflicts.data import Reading
from node.git import snapshots, trees
from node.git.data import WorktreePlace
from node.git.repository import Repository

REFLOG_ENTRIES = 500
# The reflog's words for a commit that was made, and not just moved to or merged.
MADE_HERE = re.compile(
    r"(commit( \(amend\))?|cherry-pick|revert|am|[^:]*\((pick|continue|reword|edit|squash|fixup)\)): "
    r"(?!fast-forward$)"
)


def store_of(stores: Path, place: WorktreePlace) -> Path:
    return stores / Path(place.path).name


def forget(stores: Path, place: WorktreePlace) -> None:
    shutil.rmtree(store_of(stores, place), ignore_errors=True)


def take(stores: Path, place: WorktreePlace, own_commit: str) -> Reading:
    """Reads the worktree now. The objects of the reading before are deleted."""
    forget(stores, place)
    checkout, store = trees.checkout_at(place), store_of(stores, place)
    head = checkout.require_commit()
    tree = trees.exact(checkout, store)
    head_tree, time = checkout.git(
        "log", "-1", "--no-show-signature", "--format=%T %ct", head, "--"
    ).text.split()
    own_commit = _last_made(checkout) or own_commit
    if tree == head_tree:
        return Reading(head, tree, head, own_commit, uncommitted=0)
    with snapshots.aside(checkout, store=store, keeps=True) as private:
        snapshot = private.stand_in(tree, [head], f"@{time} +0000")
        edited = private.git("diff-tree", "-r", "-z", "--name-only", head, tree).fields
    return Reading(head, tree, snapshot, own_commit, len(edited))


def _last_made(checkout: Repository) -> str:
    """Tells work that was merged from a worktree that only caught up with its base: neither is ahead."""
    show = (
        "log",
        "--walk-reflogs",
        "--no-show-signature",
        f"--max-count={REFLOG_ENTRIES}",
        "--format=%H %gs",
    )
    entries = (line.partition(" ") for line in checkout.answer(*show, "HEAD", "--").split("\n"))
    return next((commit for commit, _, action in entries if MADE_HERE.match(action)), "")
