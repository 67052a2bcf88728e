"""One mirror's files on the server's disk. Whoever changes them holds the mirror's lock.

A file grows in place, since a scan's cursor knows its inode. A new or rewritten one is a draft until it is
whole. The files themselves say how far the copying has come, so a crash loses nothing.
"""

import contextlib
import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

import msgspec

from claude_code.transcript import lines, side_files
from common import files
from node.mirror.data import PROJECTS, Ask, Piece
from transcripts.mirror import places

STAMP = re.compile(r"\d{1,18}:-?\d{1,19}:\d{1,20}", re.ASCII)  # size, time and inode
SAVE_STAMPS_S = 30.0


def size_in(stamp: str) -> int:
    return int(stamp.partition(":")[0])


class MirrorFiles:
    def __init__(self, folder: Path) -> None:
        self.sizes: dict[str, int] = {}  # by name, of drafts too
        self._folder = folder
        # The host's stamps from which files and drafts were read. One that is missing or old costs one ask.
        self._stamps: dict[str, str] = {}
        self._draft_stamps: dict[str, str] = {}
        self._save_at: float | None = None
        with contextlib.suppress(OSError, ValueError):
            self._stamps = msgspec.json.decode((folder / places.STAMPS).read_bytes(), type=dict[str, str])
        self.count()

    def count(self) -> None:
        """Finds out again what there is, after others have changed it."""
        self.sizes = {}
        for path in side_files.plain_files(self._folder):
            name = str(path.relative_to(self._folder))
            if name[0].isdecimal() or name.startswith(places.DRAFTS) or places.SPOOL_NAME.fullmatch(name):
                self.sizes[name] = _size_of(path) or 0
        self._stamps = {name: stamp for name, stamp in self._stamps.items() if name in self.sizes}

    def names(self) -> list[str]:
        return [name for name in self.sizes if not name.startswith(places.DRAFTS)]

    def is_current(self, name: str, stamp: str) -> bool:
        return self._stamps.get(name) == stamp and _size_of(self._folder / name) == size_in(stamp)

    def ask(self, name: str) -> Ask:
        has_draft = (self._folder / _draft_of(name)).exists()
        stamp = (self._draft_stamps if has_draft else self._stamps).get(name, "")
        try:
            with open(self._folder / (_draft_of(name) if has_draft else name), "rb", buffering=0) as file:
                size = os.fstat(file.fileno()).st_size
                checksum = lines.checksum(lambda at, length: os.pread(file.fileno(), length, at), size)
        except OSError:
            return Ask(name, 0, "", "")
        return Ask(name, size, checksum, stamp)

    def write(self, name: str, piece: Piece, *, is_last: bool, ahead_ns: int) -> None:
        """Adds the answer to `ask`. The host's clock is `ahead_ns` ahead of ours."""
        draft = _draft_of(name)
        if piece.offset and not (self._folder / draft).exists():
            self._append(name, piece)
        else:
            self._append(draft, piece)
            self._draft_stamps[name] = piece.stamp
            if not is_last:
                return
            # Only here: to a reader, a file whose time changes while its size does not has been rewritten.
            written_ns = min(max(int(piece.stamp.split(":")[1]) - ahead_ns, 0), time.time_ns())
            os.utime(self._folder / draft, ns=(written_ns, written_ns))
            self._move(draft, name)
            del self._draft_stamps[name]
        self._note(name, piece.stamp)

    def rename(self, old: str, new: str) -> None:
        self._move(old, new)
        self._note(new, self._stamps.get(old, ""))
        self.remove(old)

    def remove(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)
        self.sizes.pop(name, None)
        self.remove_draft(name)
        self._note(name, "")
        with contextlib.suppress(OSError):
            for parent in Path(name).parents[:-3]:  # their names tell where the user worked
                (self._folder / parent).rmdir()

    def lacks_bytes(self, name: str, stamp: str) -> int:
        """How many more bytes the mirror has, once it has this file."""
        return size_in(stamp) - (self.sizes.get(name) or self.sizes.get(_draft_of(name), 0))

    def remove_draft(self, name: str) -> None:
        (self._folder / _draft_of(name)).unlink(missing_ok=True)
        self.sizes.pop(_draft_of(name), None)

    def remove_drafts(self, *, but_of: Iterable[str] = ()) -> None:
        drafts = {name for name in self.sizes if name.startswith(places.DRAFTS)}
        for name in drafts.difference(map(_draft_of, but_of if drafts else ())):
            (self._folder / name).unlink(missing_ok=True)
            del self.sizes[name]

    def end_spool(self, name: str) -> None:
        """Tells the ledger that a spool is complete, once it would outlive a loss of power."""
        with contextlib.suppress(FileNotFoundError), (self._folder / name).open("rb") as file:
            os.fsync(file.fileno())
            (self._folder / name).with_suffix(places.ENDED_SUFFIX).touch()
        self.sizes.pop(name, None)
        self._note(name, "")

    def share(self, label: str, *, with_label: str | None) -> None:
        """Links an account's folder to another's, as on the host, or takes such a link away."""
        root, target = self._folder / label / PROJECTS, Path("..", with_label or label, PROJECTS)
        if root.is_symlink() and root.readlink() != target:
            root.unlink()
        if with_label and not root.is_symlink():
            if root.exists():
                shutil.rmtree(root)
                self.count()
            root.parent.mkdir(mode=0o700, exist_ok=True)
            root.symlink_to(target)

    def save_stamps(self) -> None:
        """Now and then, so that a new indexer need not ask about every file."""
        if self._save_at is not None and time.monotonic() >= self._save_at:
            files.replace_whole(self._folder / places.STAMPS, msgspec.json.encode(self._stamps))
            self._save_at = None

    def _note(self, name: str, stamp: str) -> None:
        if stamp:
            self._stamps[name] = stamp
        else:
            self._stamps.pop(name, None)
        self._save_at = self._save_at or time.monotonic() + SAVE_STAMPS_S

    def _append(self, name: str, piece: Piece) -> None:
        path = self._folder / name
        if not piece.offset:
            path.parent.mkdir(mode=0o700, exist_ok=True)
        flags = os.O_WRONLY | (os.O_APPEND if piece.offset else os.O_CREAT | os.O_TRUNC)
        with open(os.open(path, flags, 0o600), "wb") as file:
            file.write(piece.content)
        self.sizes[name] = piece.offset + len(piece.content)

    def _move(self, old: str, new: str) -> None:
        (self._folder / new).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self._folder / old).replace(self._folder / new)
        self.sizes[new] = self.sizes.pop(old, 0)


def _draft_of(name: str) -> str:
    return f"{places.DRAFTS}/{hashlib.sha256(name.encode()).hexdigest()[:32]}"


def _size_of(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except OSError:
        return None
