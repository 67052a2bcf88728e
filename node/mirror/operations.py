"""`node.mirror`: lists and reads the files that the server keeps a copy of."""

import dataclasses
import os
import secrets
import stat
import time
from pathlib import Path

import msgspec

from claude_code.telemetry import spool
from claude_code.transcript import layout, lines
from common.files import writing
from node.files.serving import is_gone
from node.mirror.data import SPOOLS, Ask, Folders, Listing, Piece
from node.mirror.listing import Look

LOOK_S = 0.4
WALK_GAP = 40  # a whole walk is repeated after this many times the CPU time that it took


class Mirror:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._told = Listing(0, {}, {}, [], {})  # all that `changes` has said so far
        self._told_folders: Folders = {}
        self._next_walk = 0.0

    def changes(self, folders: Folders, since: str, wait_s: float) -> Listing:
        """What has changed since the listing with this token, once anything has. Else it lists all."""
        deadline = time.monotonic() + wait_s
        is_whole = not since or (since, folders) != (self._told.token, self._told_folders)
        while True:
            told, now = self._told, self._look(folders, must_walk=is_whole)
            self._told, self._told_folders = now, folders
            if is_whole or now.shared != told.shared:
                return dataclasses.replace(now, is_whole=True)
            changed = dict(now.stamps.items() - told.stamps.items())
            left = list(told.stamps.keys() - now.stamps.keys())
            if changed or left or set(now.ended) - set(told.ended) or time.monotonic() >= deadline:
                return dataclasses.replace(now, stamps=changed, left=left)
            time.sleep(LOOK_S)

    def list_all(self, folders: Folders) -> Listing:
        look = Look(self._home, folders)
        look.add_all()
        look.add_spools()
        return dataclasses.replace(look.listing(), is_whole=True)

    def list_some(self, folders: Folders, conversation_ids: list[str], launch_id: str) -> Listing:
        """The files of these conversations, and this launch's spool."""
        look = Look(self._home, folders)
        look.add_conversations(conversation_ids)
        if launch_id:
            look.add_spools(launch_id)
        return look.listing()

    def read(self, folders: Folders, asks: list[Ask], most_bytes: int) -> bytes:
        """A list of `Piece`s in MessagePack, for as many of the asks as fit."""
        pieces: list[Piece] = []
        for ask in asks:
            try:
                pieces.append(_read(self._path(folders, ask.name), ask, most_bytes))
            except FileNotFoundError:
                pieces.append(Piece())
            except OSError as error:
                pieces.append(Piece(problem=error.strerror or str(error)))
            most_bytes -= len(pieces[-1].content)
            if most_bytes <= 0:
                break
        return msgspec.msgpack.encode(pieces)

    def deleted(self, folders: Folders, names: list[str]) -> list[str]:
        """Those that are surely gone. A config folder that is missing whole may be on a disk that is away."""
        present = {SPOOLS, *(label for label, folder in folders.items() if os.path.isdir(folder))}
        seen = (name for name in names if name.partition("/")[0] in present)
        return [name for name in seen if is_gone(str(self._path(folders, name)))]

    def add_total(self, launch_id: str, account_id: int, total: spool.RunningTotal) -> None:
        with writing():
            spool.append(spool.path_of(self._home / SPOOLS, launch_id), spool.Line(account_id, total=total))

    def remove_spools(self, names: list[str]) -> None:
        with writing():
            for name in names:
                (self._home / SPOOLS / Path(name).name).unlink(missing_ok=True)

    def _look(self, folders: Folders, *, must_walk: bool) -> Listing:
        """Between whole walks, it looks only at the spools and the open conversations."""
        look = Look(self._home, folders)
        if must_walk or time.monotonic() >= self._next_walk or look.shared != self._told.shared:
            started = time.thread_time()
            look.add_all()
            self._next_walk = time.monotonic() + WALK_GAP * (time.thread_time() - started)
        else:
            look.stamps |= {name: at for name, at in self._told.stamps.items() if not name.startswith(SPOOLS)}
            look.unreadable |= self._told.unreadable
            for folder in folders.values():
                look.add_conversations(layout.open_conversations(Path(folder)))
        look.add_spools()
        return dataclasses.replace(look.listing(), token=secrets.token_hex(8))

    def _path(self, folders: Folders, name: str) -> Path:
        label, _, rest = name.partition("/")
        return self._home / name if label == SPOOLS else Path(folders[label], rest)


def _read(path: Path, ask: Ask, most_bytes: int) -> Piece:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        facts = os.fstat(descriptor)
        if not stat.S_ISREG(facts.st_mode):
            return Piece(problem="It is not a regular file")
        stamp = lines.stamp_of(facts)
        goes_on = (
            ask.offset <= facts.st_size
            and (not ask.stamp or lines.may_continue(ask.stamp, stamp))
            and ask.checksum == lines.checksum(lambda at, size: os.pread(descriptor, size, at), ask.offset)
        )
        offset = ask.offset if goes_on else 0
        return Piece(offset, os.pread(descriptor, min(most_bytes, facts.st_size - offset), offset), stamp)
    finally:
        os.close(descriptor)
