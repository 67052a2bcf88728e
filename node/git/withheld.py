"""Finds the hooks and filters that `wary` keeps from running, so that none is left out in silence."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from common.errors import Conflict
from node.git import wary
from node.git.repository import Repository, legible, listing

COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
PUSH_HOOK = "pre-push"
# The whole of a hook that `git lfs install` writes.
LFS_HOOK = re.compile(rb'#!/bin/sh\ncommand -v git-lfs [^\n]*\ngit lfs [a-z-]+ "\$@"\n*')
MAX_LFS_HOOK_BYTES = 2000


def from_commit(checkout: Repository) -> list[str]:
    """What a commit would run in a checkout that is not confined, as in "the pre-commit hook"."""
    found = [f"the {hook.name} hook" for hook in _hooks(checkout, COMMIT_HOOKS) if not _is_of_lfs(hook)]
    return [*found, *(f"the {legible(name)} filter" for name in sorted(_filters(checkout)))]


def require_no_filter(checkout: Repository, paths: Iterable[str]) -> None:
    """Refuses to store a file without its filter, which may be what encrypts it."""
    if not (filters := _filters(checkout)):
        return
    fields = checkout.git("check-attr", "-z", "--stdin", "filter", stdin=listing(paths)).fields
    for path, name in zip(fields[::3], fields[2::3], strict=False):
        if name in filters:
            raise Conflict(
                f"{legible(path)} needs the {legible(name)} filter, which could run this work's code outside "
                "the sandbox. Have the agent commit, or read the changes and let Commit run the filter.",
                code="NEEDS_FILTER",
            )


def sender(checkout: Repository) -> Repository:
    """What pushes confined work that has no other checkout to be sent from.

    A pre-push hook is never just left out, since what it would have stopped cannot be taken back.
    """
    for hook in _hooks(checkout, [PUSH_HOOK]):
        if _is_of_lfs(hook) and not _is_among_files(checkout, hook.parent):
            return Repository(checkout.top)  # the hook uploads the large files
        raise Conflict(
            "The pre-push hook could run a sandboxed agent's code outside the sandbox, so nothing was "
            f"pushed. Read the changes, then run `git push` in {legible(str(checkout.top))}.",
            code="NEEDS_HOOK",
        )
    return checkout


def _hooks(checkout: Repository, names: Iterable[str]) -> list[Path]:
    folder = Repository(checkout.top).own_file("hooks")
    return [path for name in names if os.path.isfile(path := folder / name) and os.access(path, os.X_OK)]


def _is_of_lfs(hook: Path) -> bool:
    try:
        return hook.stat().st_size <= MAX_LFS_HOOK_BYTES and bool(LFS_HOOK.fullmatch(hook.read_bytes()))
    except OSError:
        return False


def _is_among_files(checkout: Repository, folder: Path) -> bool:
    """Whether a sandboxed agent could write there."""
    return folder.is_relative_to(checkout.top) and folder != checkout.top / ".git/hooks"


def _filters(checkout: Repository) -> set[str]:
    """The names of the filters that would change a file on its way into a commit."""
    keys = ("config", "-z", "--name-only", "--get-regexp", r"^filter\..*\.(clean|process)$")
    found = Repository(checkout.top).attempt(*keys).fields
    own = [key for key in found if not key.startswith(wary.INSTALLED)]
    return {key.removeprefix("filter.").rpartition(".")[0] for key in own}
