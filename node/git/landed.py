"""Tells whether commits are in a base, be it by a merge, a rebase or a squash."""

import contextlib
from collections.abc import Iterator

from common.errors import Conflict
from node.git import bases, left_branches, merges, repository, worktrees
from node.git.data import Base, WorktreePlace
from node.git.repository import Repository

SAMPLED_PATHS = 100
MAX_TRIALS = 20


def commits_of(place: WorktreePlace, base: Base, known: str) -> list[str]:
    """Those of a worktree's head, its branches' tips and `known` that have landed. `known` is believed."""
    found: list[str] = []
    with contextlib.suppress(Conflict), merges.throwaway(repository.of_project(place.project_path)) as origin:
        found += filter(None, [known and origin.commit(known)])
        checkout = worktrees.checkout(place) if worktrees.exists(place.path) else None
        names = {place.branch, place.left_branch, *(left_branches.names(checkout) if checkout else [])}
        commits = {origin.commit(f"refs/heads/{name}") for name in names if name}
        commits.add(checkout.commit() if checkout else "")
        tips = bases.tips(origin, base).both
        for commit in commits - {"", *found}:
            if any(is_in(origin, tip, commit) for tip in tips):
                found.append(commit)
    return found


def is_in(origin: Repository, tip: str, commit: str) -> bool:
    """Whether the base has had all of the commit's changes. It may have changed those lines again since.

    That is so if merging the commit into one of the base's would change nothing.
    """
    fork = origin.answer("merge-base", tip, commit)
    if fork in ("", commit, tip):
        return fork == commit
    paths = origin.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", fork, commit).fields
    for candidate in _candidates(origin, fork, tip, set(paths[:SAMPLED_PATHS])):
        merged = merges.trial(origin, candidate, commit)
        if merged.is_clean and merged.tree == origin.git("rev-parse", f"{candidate}^{{tree}}").text:
            return True
    return False


def _candidates(origin: Repository, fork: str, tip: str, paths: set[str]) -> list[str]:
    """The base's commits by which each of the paths had changed. A squash changes them all at once."""
    whole, partial = [], []
    unchanged = set(paths)
    for commit, changed in _history(origin, fork, tip, paths) if paths else []:
        unchanged -= changed
        if changed >= paths:
            whole.append(commit)
        elif not unchanged:
            partial.append(commit)
    if not whole and not partial:
        return []
    return list(dict.fromkeys([tip, *whole[:MAX_TRIALS], *partial[:MAX_TRIALS]]))


def _history(origin: Repository, fork: str, tip: str, paths: set[str]) -> Iterator[tuple[str, set[str]]]:
    """Each commit of the base that changed any of the paths, oldest first, with those that it changed."""
    log = (
        *("-c", "log.follow=false", "--literal-pathspecs", "log", "--first-parent", "--reverse", "-z"),
        *("--diff-merges=first-parent", "--raw", "--no-renames", "--no-show-signature", "--format=%H"),
    )
    fields = iter(origin.git(*log, f"{fork}..{tip}", "--", *paths).fields)
    changes: dict[str, set[str]] = {}
    changed: set[str] = set()
    for field in fields:
        if field.lstrip().startswith(":"):
            changed.add(next(fields))
        else:
            changed = changes.setdefault(field.strip(), set())
    yield from changes.items()
