"""Gives the id of a checkout's exact tree, uncommitted edits included, and leaves the checkout as it is."""

import os
from pathlib import Path

from common.errors import Conflict
from node.git import repository, snapshots, worktrees
from node.git.data import WorktreePlace
from node.git.repository import Repository, listing


def of_worktree(place: WorktreePlace) -> str:
    return exact(checkout_at(place))


def checkout_at(place: WorktreePlace) -> Repository:
    if not worktrees.exists(place.path):
        raise Conflict(
            "This worktree's folder is gone. Launching its session puts it back.", code="NO_WORKTREE"
        )
    worktrees.relink(place)
    checkout = Repository(Path(place.path))
    # A sandboxed agent can rewrite its `.git` link, and another repository's configuration names programs.
    if _shared_folder(checkout) != _shared_folder(repository.of_project(place.project_path)):
        raise Conflict(
            f"{place.path} is no longer linked to its project's repository. Look at its .git file.",
            code="NO_WORKTREE",
        )
    return checkout


def _shared_folder(checkout: Repository) -> Path:
    return (checkout.top / checkout.git("rev-parse", "--git-common-dir").text).resolve()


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
    return not path.endswith("/") or bool(Repository(checkout.top / path).commit())


def _is_gone(top: Path, path: str) -> bool:
    """Whether git would see no file there. It does not look behind a link to a folder."""
    is_behind_link = any((top / folder).is_symlink() for folder in Path(path).parents[:-1])
    return is_behind_link or not os.path.lexists(top / path)
