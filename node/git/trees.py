"""Gives the id of a checkout's exact tree, uncommitted edits included, and leaves the checkout as it is."""

import os
from pathlib import Path

from common.errors import Conflict
from node.git import snapshots, wary, worktrees
from node.git.data import WorktreePlace
from node.git.repository import Repository, listing


def checkout_at(place: WorktreePlace) -> Repository:
    if not worktrees.exists(place.path):
        raise Conflict(
            "This worktree's folder is gone. Launching its session puts it back.", code="NO_WORKTREE"
        )
    return worktrees.checkout(place)


def exact(checkout: Repository, store: Path | None = None) -> str:
    """The tree that committing everything would make. `store` keeps the objects that the repository lacks."""
    if store:
        store.mkdir(mode=0o700, parents=True, exist_ok=True)
    with snapshots.aside(checkout, store=store, keeps=bool(store)) as private:
        changed = private.git("ls-files", "-z", "--modified", "--others", "--exclude-standard").fields
        paths = {path.removesuffix("/") for path in changed if _can_be_added(checkout, path)}
        if gone := {path for path in paths if _is_gone(checkout.top, path)}:
            private.git("update-index", "--force-remove", "-z", "--stdin", stdin=listing(gone))
        if present := sorted(paths - gone):
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            private.git(*update, stdin=listing(present))
        return private.git("write-tree").text


def _can_be_added(checkout: Repository, path: str) -> bool:
    """Git cannot store a repository inside the checkout until that has a commit."""
    return not path.endswith("/") or bool(wary.nested(checkout.top / path).commit())


def _is_gone(top: Path, path: str) -> bool:
    """Whether git would see no file there. It does not look behind a link to a folder."""
    is_behind_link = any((top / folder).is_symlink() for folder in Path(path).parents[:-1])
    return is_behind_link or not os.path.lexists(top / path)
