"""Tells whether commits are in a base, be it by a merge, a rebase or a squash."""

import contextlib
from collections.abc import Iterable, Iterator

from common.errors import Conflict
from node.git import bases, left_branches, merges, repository, worktrees
from node.git.data import Base, Landed, WorktreePlace
from node.git.repository import Repository

SAMPLED_PATHS = 100
MAX_TRIALS = 20


def commits_of(place: WorktreePlace, base: Base, known: Landed) -> list[str]:
    """Those of a worktree's head, its branches' tips and `known` that have landed."""
    found: list[str] = []
    with contextlib.suppress(Conflict), merges.throwaway(repository.of_project(place.project_path)) as origin:
        tips = bases.tips(origin, base).both
        if holds(origin, known, tips):
            found += filter(None, [origin.commit(known.commit)])
        checkout = worktrees.checkout(place) if worktrees.exists(place.path) else None
        names = {place.branch, place.left_branch, *(left_branches.names(checkout) if checkout else [])}
        commits = {origin.commit(f"refs/heads/{name}") for name in names if name}
        commits.add(checkout.commit() if checkout else "")
        for commit in commits - {"", *found}:
            if any(is_in(origin, tip, commit, known) for tip in tips):
                found.append(commit)
    return found


def holds(origin: Repository, known: Landed, tips: Iterable[str]) -> bool:
    """Whether a landing still counts. A reset of the base undoes it. A forge's word needs no fetch."""
    if known.within and origin.commit(known.within):
        return any(bases.is_ancestor(origin, known.within, tip) for tip in tips)
    return bool(known.commit)


def earlier_part(origin: Repository, tip: str, commit: str, known: Landed) -> list[str]:
    """The landed commit that `commit` follows, if the base has it under another id, as after a squash."""
    is_built_on = (
        known.within
        and bases.is_ancestor(origin, known.commit, commit)
        and bases.is_ancestor(origin, known.within, tip)
        and not bases.is_ancestor(origin, known.commit, tip)
    )
    return [known.commit] if is_built_on else []


def start_of_rest(origin: Repository, fork: str, head: str, earlier: list[str]) -> str:
    """Where the diff starts: at the merge base `fork`, or at the `earlier` part once commits follow it."""
    is_later = earlier and earlier != [head] and bases.is_ancestor(origin, fork, earlier[0])
    return earlier[0] if is_later else fork


def merge_rest(origin: Repository, tip: str, commit: str, earlier: list[str]) -> merges.TrialMerge:
    """Merges into the base's `tip` what has followed the `earlier` part, which git cannot see there."""
    if not earlier:
        return merges.trial(origin, tip, commit)
    return merges.merge(origin, origin.stand_in(origin.tree(tip), [tip, *earlier]), commit)


def is_in(origin: Repository, tip: str, commit: str, known: Landed) -> bool:
    """Whether the base has had all of the commit's changes. It may have changed those lines again since.

    That is so if merging the commit into one of the base's would change nothing. `origin` is a throwaway.
    """
    fork = origin.answer("merge-base", tip, commit)
    if fork in ("", commit, tip):
        return fork == commit
    if _amends(origin, commit, known.commit):  # so it is judged as a change on top of what has landed
        commit = origin.stand_in(origin.tree(commit), [known.commit])
    earlier = earlier_part(origin, tip, commit, known)
    ours, theirs = (known.commit, known.within) if earlier else (fork, fork)
    paths = origin.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", ours, commit).fields
    candidates = _candidates(origin, theirs, tip, set(paths[:SAMPLED_PATHS]))
    if earlier:
        return any(_adds_nothing(origin, one, commit, earlier) for one in candidates or [tip])
    return any(
        _adds_nothing(origin, one, commit, []) and not takes_back(origin, one, commit) for one in candidates
    )


def _amends(origin: Repository, commit: str, original: str) -> bool:
    """Whether a commit stands in the place of another, with other files."""
    parent = origin.commit(f"{original}^") if original else ""
    is_sibling = bool(parent) and parent == origin.commit(f"{commit}^")
    return is_sibling and origin.tree(commit) != origin.tree(original)


def _adds_nothing(origin: Repository, tip: str, commit: str, earlier: list[str]) -> bool:
    merged = merge_rest(origin, tip, commit, earlier)
    return merged.is_clean and merged.tree == origin.tree(tip)


def takes_back(origin: Repository, tip: str, commit: str) -> bool:
    """Whether the base has an earlier commit of the work, and some of that has been undone since."""
    before = ("rev-list", "--first-parent", f"--max-count={MAX_TRIALS}", f"{commit}^", "--not", tip, "--")
    for earlier in origin.git(*before).text.split():
        if _adds_nothing(origin, tip, earlier, []):
            return not _adds_nothing(origin, tip, commit, [earlier])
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
