"""Compares a project's worktrees with their bases and with each other, uncommitted edits included."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from common.errors import Refusal
from node.conflicts import readings
from node.conflicts.data import Clash, Contender, Reading, Standing
from node.git import bases, landed, merges, repository
from node.git.data import MAX_NAMED, Base, Landed
from node.git.repository import Repository, legible
from node.git.snapshots import MAX_FILE_BYTES

READERS = 4


@dataclass(frozen=True)
class Target:
    """Where a base is."""

    ref: str
    tips: tuple[str, ...]  # the present one, and then the remote's if the two have parted


@dataclass(frozen=True)
class Side:
    """One worktree's changes, before they are compared with another's."""

    standing: Standing
    snapshot: str = ""
    fork: str = ""
    paths: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()  # that hold those paths
    vacated: frozenset[str] = frozenset()  # the folders that a file was moved out of


_sides = merges.Memo[Side](500)


def compare(project_path: str, contenders: list[Contender], stores: Path) -> list[Standing]:
    """Says how each stands. One that cannot be read has a `problem`, and does not hold up the rest."""
    origin = repository.of_project(project_path)
    own_stores = [readings.store_of(stores, contender.place) for contender in contenders]
    with ThreadPoolExecutor(READERS) as pool:
        read = list(pool.map(functools.partial(_read, stores), contenders))
    targets = {base: _target(origin, base) for base in {contender.base for contender in contenders}}
    with merges.throwaway(origin, own_stores) as scratch:
        sides = [
            _side(scratch, contender, standing, targets[contender.base])
            for contender, standing in zip(contenders, read, strict=True)
        ]
        clashes = {side.standing.id: list(side.standing.conflicts) for side in sides}
        base_of = {contender.id: contender.base.branch for contender in contenders}
        for left, right in itertools.combinations(sides, 2):
            one, other = left.standing.id, right.standing.id
            if base_of[one] == base_of[other] and (paths := _between(scratch, left, right)):
                clashes[one].append(Clash(other, paths))
                clashes[other].append(Clash(one, paths))
    return [dataclasses.replace(side.standing, conflicts=tuple(clashes[side.standing.id])) for side in sides]


def _read(stores: Path, contender: Contender) -> Standing:
    reading = contender.reading
    # A backup leaves the stores out.
    if reading and (reading.snapshot == reading.head or readings.store_of(stores, contender.place).is_dir()):
        return Standing(contender.id, reading)
    try:
        return Standing(contender.id, readings.take(stores, contender.place, contender.own_commit))
    except (Refusal, OSError) as problem:
        return Standing(contender.id, None, _explained(problem))


def _explained(problem: Exception) -> str:
    said = getattr(problem, "details", {}).get("output", "")
    return legible(f"{problem} {said[-300:]}".strip())


def _target(origin: Repository, base: Base) -> Target:
    tip, found = bases.tip(origin, base), bases.tips(origin, base)
    if not tip:
        return Target("", ())
    if tip == found.remote:
        return Target(f"{bases.remote_of(origin, base)}/{base.branch}", (tip,))
    has_parted = found.remote and not bases.is_ancestor(origin, found.remote, tip)
    return Target(base.branch, (tip, found.remote) if has_parted else (tip,))


def _side(origin: Repository, contender: Contender, read: Standing, target: Target) -> Side:
    if (reading := read.reading) is None:
        return Side(read)
    if not target.tips:
        target = Target(contender.base_commit, (contender.base_commit,))
    key = (origin.top, contender.id, reading, target, contender.landed)
    try:
        return _sides.get(key, lambda: _against_base(origin, contender, reading, target))
    except Refusal as problem:
        return Side(Standing(contender.id, None, _explained(problem)))


def _against_base(origin: Repository, contender: Contender, reading: Reading, target: Target) -> Side:
    tips = target.tips
    fork = origin.answer("merge-base", reading.head, *tips)
    if not fork:
        return Side(Standing(contender.id, reading, f"It has no commit in common with {target.ref}."))
    found = _landed(origin, reading, fork, tips, contender.landed)
    earlier = landed.earlier_part(origin, tips[0], reading.head, found or contender.landed)
    ahead = int(origin.git("rev-list", "--count", reading.head, "--not", *tips, *earlier, "--").text)
    behind = int(origin.git("rev-list", "--count", *tips, "--not", reading.head, "--").text)
    side = _changes(origin, landed.start_of_rest(origin, fork, reading.head, earlier), reading, contender.id)
    if found and not reading.uncommitted:
        side = Side(side.standing)  # it has nothing left to conflict with
    elif earlier:
        rest = _changes(origin, earlier[0], reading, contender.id)
        side = dataclasses.replace(rest, standing=side.standing)
    trials = [
        landed.merge_rest(origin, tip, reading.snapshot, earlier) for tip in tips if behind and side.paths
    ]
    paths = _named(path for trial in trials for path in trial.conflicts)
    standing = dataclasses.replace(
        side.standing,
        base_name=legible(target.ref),
        ahead=ahead,
        behind=behind,
        landed=found,
        conflicts=(Clash(None, paths),) if paths else (),
    )
    return dataclasses.replace(side, standing=standing)


def _landed(
    origin: Repository, reading: Reading, fork: str, tips: tuple[str, ...], known: Landed
) -> Landed | None:
    """Once the head has no changes of its own, as after a merge, the last commit made there decides."""
    has_changes = (
        fork != reading.head and origin.attempt("diff-tree", "--quiet", "-r", fork, reading.head).failed
    )
    work = reading.head if has_changes else reading.own_commit
    if known.commit in (reading.head, work) and landed.holds(origin, known, tips):
        return Landed(reading.head, known.within)
    # The remote's tip comes first, since a local one is more often rewritten.
    having = (tip for tip in reversed(tips) if work and landed.is_in(origin, tip, work, known))
    return next((Landed(reading.head, tip) for tip in having), None)


def _changes(origin: Repository, fork: str, reading: Reading, worktree_id: int) -> Side:
    count = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "diff-tree", "-r", "-z", "-M", "--numstat")
    fields = iter(origin.git(*count, fork, reading.snapshot).fields)
    paths, moved = set(), set()
    additions = deletions = 0
    for field in fields:
        added, deleted, path = field.split("\t", 2)
        if not path:  # a rename's two names follow
            moved.add(next(fields))
        paths.add(path or next(fields))
        if added != "-":
            additions, deletions = additions + int(added), deletions + int(deleted)
    standing = Standing(worktree_id, reading, files=len(paths), additions=additions, deletions=deletions)
    paths |= moved
    return Side(standing, reading.snapshot, fork, frozenset(paths), _folders(paths), _folders(moved))


def _folders(paths: set[str]) -> frozenset[str]:
    return frozenset(str(folder) for path in paths for folder in PurePosixPath(path).parents[:-1])


def _between(origin: Repository, left: Side, right: Side) -> list[str]:
    """The files in which two worktrees conflict. Most pairs touch nothing in common, and need no git."""
    shared = (left.paths & right.paths) | (left.paths & right.folders) | (left.folders & right.paths)
    if not (shared or left.vacated & right.folders or left.folders & right.vacated):
        return []
    try:
        paths = merges.trial(origin, left.snapshot, right.snapshot).conflicts
    except Refusal:
        return _named(shared)  # nothing says that they merge
    # The one that started later also holds commits of the base, and those are no conflict of its own.
    return _named(path for path in paths if left.fork == right.fork or path in shared)


def _named(paths: Iterable[str]) -> list[str]:
    return [legible(path) for path in sorted(set(paths))[:MAX_NAMED]]
