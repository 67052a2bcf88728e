"""Everything that differs between a snapshot and the files as they are now."""

import dataclasses
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from common.processes import CutShort
from node.git import snapshots
from node.git.data import MAX_FILES, Diff, FileDiff, Snapshot
from node.git.repository import TIMEOUT_S, Repository, failure, legible, listing
from node.git.snapshots import MAX_FILE_BYTES

MAX_PATCH_BYTES = 1 << 20
MAX_PATCH_LINES = 20_000
MAX_TOTAL_BYTES = 8 << 20

STATUSES = {"A": "added", "D": "deleted", "R": "renamed"}
# Each of these undoes a setting of the user's that would change the format.
DIFF = (
    *("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "-c", "diff.suppressBlankEmpty=false"),
    *("-c", "diff.autoRefreshIndex=true", "diff", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--find-renames", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/", "--unified=3"),
    *("--raw", "--numstat", "--patch", "-z"),
)


def since(repository: Repository, snapshot: Snapshot, store: Path | None = None) -> Diff:
    untouched = snapshots.untouched(snapshot, repository.top)
    with snapshots.aside(repository, store=store) as private:
        base = _base(private, snapshot)
        others = private.untracked()
        had = set(private.files_in(base)) if others else set()
        fresh = [path for path in others if path not in had and path.removesuffix("/") not in untouched]
        nested = [path for path in fresh if path.endswith("/")]
        plain = [path for path in fresh if not path.endswith("/")]
        # What the base has would look deleted if it were left out.
        include_untracked(private, [*had.intersection(others), *plain[:MAX_FILES]])
        outcome = private.attempt(*DIFF, base, *private.pathspec)
    if outcome.cut_short is CutShort.TIME or (outcome.code and not outcome.cut_short):
        raise failure("git diff", dataclasses.replace(outcome, output=b""), TIMEOUT_S)
    files = [file for file in _parse(outcome.output, bool(outcome.cut_short)) if file.path not in untouched]
    files += [FileDiff(path[:-1], None, "added", summary="A git repository of its own.") for path in nested]
    omitted = max(len(files) - MAX_FILES, 0) + max(len(plain) - MAX_FILES, 0)
    return Diff(snapshot.commit, list(_within_limits(repository.top, files[:MAX_FILES])), omitted)


def _base(repository: Repository, snapshot: Snapshot) -> str:
    if snapshot.tree and not repository.attempt("cat-file", "-e", snapshot.tree).code:
        return snapshot.tree
    return snapshot.commit or repository.empty_tree()


def include_untracked(repository: Repository, paths: list[str]) -> None:
    """Makes untracked files part of the diff, without reading them."""
    add = ("--literal-pathspecs", "add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
    if paths and repository.attempt(*add, stdin=listing(paths)).code:
        # An agent at work may have just removed one.
        repository.git(*add, stdin=listing(path for path in paths if os.path.lexists(repository.top / path)))


def _parse(output: bytes, is_cut: bool) -> list[FileDiff]:
    """Parses git's output. It lists the files, then their counts, then their patches, in one order."""
    table, _, text = output.partition(b"\0\0")
    fields = iter(os.fsdecode(table).split("\0") if table else [])
    files: list[FileDiff] = []
    counts: list[list[str]] = []
    for head in fields:
        if head.startswith(":"):
            letter = head.rpartition(" ")[2][0]
            old_path = next(fields) if letter == "R" else None
            files.append(FileDiff(next(fields), old_path, STATUSES.get(letter, "modified")))
        elif head:
            *numbers, path = head.split("\t", 2)
            counts.append(numbers)
            if not path:  # a rename's two names follow
                next(fields), next(fields)
    patches = _patches(text)[: -1 if is_cut else None]
    padded = itertools.chain(patches, itertools.repeat(None))
    return [_described(*parts) for parts in zip(files, counts, padded, strict=False)]


def _patches(text: bytes) -> list[bytes]:
    """Each file's patch. A file that became a link has two, under one heading."""
    pieces = re.split(rb"^(?=diff --git )", text, flags=re.MULTILINE)[1:]
    by_heading = itertools.groupby(pieces, key=lambda piece: piece.partition(b"\n")[0])
    return [b"".join(group) for _, group in by_heading]


def _described(file: FileDiff, numbers: list[str], patch: bytes | None) -> FileDiff:
    if "-" in numbers:
        return dataclasses.replace(file, summary="binary")
    file = dataclasses.replace(file, additions=int(numbers[0]), deletions=int(numbers[1]))
    if patch is None:
        return dataclasses.replace(file, summary="crowded")
    if len(patch) > MAX_PATCH_BYTES or patch.count(b"\n") > MAX_PATCH_LINES:
        return dataclasses.replace(file, summary="large")
    return dataclasses.replace(file, patch=patch.decode(errors="replace"))


def _within_limits(top: Path, files: list[FileDiff]) -> Iterator[FileDiff]:
    room = MAX_TOTAL_BYTES
    for file in files:
        if len(file.patch) > room:
            file = dataclasses.replace(file, patch="", summary="crowded")
        room -= len(file.patch)
        yield dataclasses.replace(
            file,
            path=legible(file.path),
            old_path=file.old_path and legible(file.old_path),
            summary=file.summary and _explained(file.summary, snapshots.size(top / file.path)),
        )


def _explained(reason: str, size: int) -> str:
    if reason == "binary" and size > MAX_FILE_BYTES:
        return f"A file of {size / (1 << 20):,.1f} MB, which is too large to compare."
    return {
        "binary": f"A binary file of {size:,} bytes." if size else "A binary or very large file.",
        "large": f"Too large to show: the limit is {MAX_PATCH_LINES:,} lines or {MAX_PATCH_BYTES >> 20} MB.",
        "crowded": f"Not shown, because the whole diff is larger than {MAX_TOTAL_BYTES >> 20} MB.",
    }.get(reason, reason)
