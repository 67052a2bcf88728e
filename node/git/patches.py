"""Reads what `git diff` prints, and keeps it within the limits."""

import dataclasses
import hashlib
import itertools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from node.git import snapshots
from node.git.data import FileDiff
from node.git.repository import legible
from node.git.snapshots import MAX_FILE_BYTES

MAX_PATCH_BYTES = 1 << 20
MAX_PATCH_LINES = 20_000
MAX_TOTAL_BYTES = 8 << 20

FORMAT = ("--raw", "--no-abbrev", "--numstat", "--patch", "-z")
STATUSES = {"A": "added", "D": "deleted", "R": "renamed"}

# The parts of a patch that a rebase changes: the ids of whole files, and line numbers.
POSITIONS = re.compile(rb"^(?:index |similarity index |(?=@@ )).*", re.MULTILINE)
NEW_ID = re.compile(rb"^index \w+\.\.(\w{1,7})", re.MULTILINE)
LFS_VERSION = b"version https://git-lfs.github.com/spec/v1\n"
LFS_POINTER = re.compile(
    re.escape(LFS_VERSION) + rb"(?:ext-\d-\w+ sha256:\w{64}\n)*oid sha256:\w{64}\nsize (\d{1,18})\n"
)


@dataclass(frozen=True)
class Entry:
    """One file of git's output."""

    file: FileDiff
    before: str  # "<mode> <object id>" on the old side


def parse(output: bytes, *, is_cut: bool) -> list[Entry]:
    """Parses output in `FORMAT`. It lists the files, then their counts, then their patches, in one order."""
    table, _, text = output.partition(b"\0\0")
    fields = iter(os.fsdecode(table).split("\0") if table else [])
    entries: list[Entry] = []
    counts: list[list[str]] = []
    for head in fields:
        if head.startswith(":"):
            old_mode, _, old_id, _, status = head[1:].split()
            old_path = next(fields) if status[0] == "R" else None
            file = FileDiff(next(fields), old_path, STATUSES.get(status[0], "modified"))
            entries.append(Entry(file, f"{old_mode} {old_id}"))
        elif head:
            *numbers, path = head.split("\t", 2)
            counts.append(numbers)
            if not path:  # a rename's two names follow
                next(fields), next(fields)
    patches = itertools.chain(_split(text)[: -1 if is_cut else None], itertools.repeat(None))
    return [
        Entry(_described(entry.file, numbers, patch), entry.before)
        for entry, numbers, patch in zip(entries, counts, patches, strict=False)
    ]


def _split(text: bytes) -> list[bytes]:
    """Each file's patch. A file that became a link has two, under one heading."""
    pieces = re.split(rb"^(?=diff --git )", text, flags=re.MULTILINE)[1:]
    by_heading = itertools.groupby(pieces, key=lambda piece: piece.partition(b"\n")[0])
    return [b"".join(group) for _, group in by_heading]


def _described(file: FileDiff, numbers: list[str], patch: bytes | None) -> FileDiff:
    is_binary = "-" in numbers
    if patch is not None:
        new_ids = NEW_ID.findall(patch) if is_binary else []
        file = dataclasses.replace(file, fingerprint=_digest(POSITIONS.sub(b"", patch) + b"".join(new_ids)))
    if is_binary:
        return dataclasses.replace(file, summary="binary")
    if patch and (summary := _lfs_summary(patch)):
        return dataclasses.replace(file, summary=summary)
    file = dataclasses.replace(file, additions=int(numbers[0]), deletions=int(numbers[1]))
    if patch is None:
        return dataclasses.replace(file, summary="crowded")
    if len(patch) > MAX_PATCH_BYTES or patch.count(b"\n") > MAX_PATCH_LINES:
        return dataclasses.replace(file, summary="large")
    return dataclasses.replace(file, patch=patch.decode(errors="replace"))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _lfs_summary(patch: bytes) -> str:
    """What a patch of an LFS pointer means. Nothing if the new side holds anything else."""
    if LFS_VERSION not in patch:
        return ""
    lines = patch.partition(b"\n@@ ")[2].split(b"\n")[1:-1]
    old, new = (b"".join(line[1:] + b"\n" for line in lines if line[:1] != sign) for sign in (b"+", b"-"))
    before, after = LFS_POINTER.fullmatch(old), LFS_POINTER.fullmatch(new)
    if before and after:
        return f"A Git LFS file of {_amount(int(after[1]))}. It had {_amount(int(before[1]))}."
    if pointer := after or (None if new else before):
        return f"A Git LFS file of {_amount(int(pointer[1]))}."
    return ""


def within_limits(top: Path, files: list[FileDiff]) -> Iterator[FileDiff]:
    """The files as they are shown: with legible names, and a sentence in place of each missing patch."""
    room = MAX_TOTAL_BYTES
    for file in files:
        if len(file.patch) > room:
            file = dataclasses.replace(file, patch="", summary="crowded")
        room -= len(file.patch)
        path = top / file.path
        yield dataclasses.replace(
            file,
            path=legible(file.path),
            old_path=file.old_path and legible(file.old_path),
            summary=file.summary and _explained(file.summary, snapshots.size(path)),
            fingerprint=file.fingerprint or _digest(os.fsencode(f"{file.path} {snapshots.stamp(path)}")),
        )


def _amount(size: int) -> str:
    return f"{size / (1 << 20):,.1f} MB" if size > MAX_FILE_BYTES else f"{size:,} bytes"


def _explained(reason: str, size: int) -> str:
    if reason == "binary" and size > MAX_FILE_BYTES:
        return f"A file of {_amount(size)}, which is too large to compare."
    return {
        "binary": f"A binary file of {_amount(size)}." if size else "A binary or very large file.",
        "large": f"Too large to show: the limit is {MAX_PATCH_LINES:,} lines or {MAX_PATCH_BYTES >> 20} MB.",
        "crowded": f"Not shown, because the whole diff is larger than {MAX_TOTAL_BYTES >> 20} MB.",
    }.get(reason, reason)
