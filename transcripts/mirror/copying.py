"""Brings a host's mirror up to date. The server asks for every byte, and checks every answer."""

import contextlib
import functools
import itertools
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from claude_code.transcript.records import storable
from common import home
from common.files import writing
from core import accounts
from core.models import Host
from node.mirror.data import Ask, Folders, Listing, Piece
from node.wire.data import NodeFailed
from transcripts.mirror import limits, places
from transcripts.mirror.files import STAMP, MirrorFiles, size_in

FILES_A_STEP = 200
MOST_PROBLEMS = 20

_mirrors: dict[int, "HostMirror"] = {}
_choosing = threading.Lock()


@dataclass
class Backlog:
    """What is still to be copied, of the listings that were taken."""

    folders: Folders
    stamps: dict[str, str] = field(default_factory=dict)  # by name, in the order of copying
    ended: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)  # the reason, by name


class HostMirror:
    """One host's mirror. Any number of threads may work on it, each with a backlog of its own."""

    def __init__(self, host_id: int) -> None:
        self.host_id = host_id
        self.folder = places.folder(host_id)
        self.ahead_ns = 0  # how far the host's clock is ahead
        self.problems: dict[str, str] = {}  # by path, for the Usage page
        self.allowance = limits.Allowance()

    @functools.cached_property
    def files(self) -> MirrorFiles:
        return MirrorFiles(self.folder)

    @functools.cached_property
    def _is_pooled(self) -> bool:
        """A pool's host may be made again, empty. So its mirror keeps what the host no longer has."""
        return Host.objects.filter(pk=self.host_id).exclude(phase="").exists()

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps all other copying out. Take it after the scan lock, and never twice."""
        with writing(), contextlib.ExitStack() as stack:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Whoever is next waits inside this lock, so a long backlog cannot jump the queue.
            with home.locked(self.folder.with_name("queue.lock")):
                stack.enter_context(home.locked(self.folder.with_name("mirror.lock")))
            yield

    def take(self, listing: Listing, backlog: Backlog, *, all_of: Iterable[str] = ()) -> None:
        """Follows what has moved or gone, and adds the rest to the backlog.

        `all_of` names the conversations of which the listing has every file.
        """
        self.ahead_ns = listing.now_ns - time.time_ns()
        labels = backlog.folders.keys() - listing.shared.keys()
        if max(len(listing.stamps), len(backlog.stamps) + len(backlog.failed)) > limits.MAX_FILES:
            raise limits.MirrorFull(f"The host has more than {limits.MAX_FILES:,} files to mirror.")
        if not labels.issuperset(listing.shared.values()):
            raise NodeFailed("The host named an account that is not its own.")
        stamps = {}
        for name, stamp in listing.stamps.items():
            if places.is_allowed(name, labels) and STAMP.fullmatch(stamp):
                stamps[name] = stamp
            else:
                self.note_problems({name: "Its name cannot be mirrored"})
        with self.locked():
            for label in backlog.folders:
                self.files.share(label, with_label=listing.shared.get(label))
            if listing.is_whole:
                self.files.count()
                self.files.remove_drafts(but_of=stamps)
            missing = {*self._missing(listing, set(all_of)), *self._namesakes(stamps)}
            self._follow([name for name in missing if places.is_allowed(name, labels)], stamps, backlog)
            fresh = self._to_copy(stamps, backlog)
            self.files.save_stamps()
        earlier = {name: stamp for name, stamp in backlog.stamps.items() if name not in stamps}
        backlog.stamps = {name: stamps[name] for name in fresh} | earlier
        backlog.ended = set(filter(places.SPOOL_NAME.fullmatch, listing.ended))

    def step(self, backlog: Backlog) -> None:
        """Copies for about half a second."""
        self.allowance.wait_for_turn()
        with self.locked():
            held = [self.files.sizes[name] for name in self.files.names()]
            self.allowance.require_room(files=len(self.files.sizes), held_bytes=sum(held))
            asks = list(map(self.files.ask, itertools.islice(backlog.stamps, FILES_A_STEP)))
            pieces = self._read(asks, backlog.folders)
            for ask, piece in zip(asks, pieces, strict=False):
                if self._write(ask, piece, backlog):
                    del backlog.stamps[ask.name]

    def end_spools(self, backlog: Backlog) -> None:
        """Hands the complete spools of ended launches to the ledger, and has the host delete them."""
        if names := list(backlog.ended - backlog.stamps.keys() - backlog.failed.keys()):
            with self.locked(), limits.answering(self.host_id) as node:
                for name in names:
                    self.files.end_spool(name)
                node.mirror.remove_spools(names)
            backlog.ended -= set(names)

    def note_problems(self, found: dict[str, str]) -> None:
        for name, reason in itertools.islice(found.items(), max(MOST_PROBLEMS - len(self.problems), 0)):
            shown = f"{self.folder}/{name[:300].lstrip('/')}".rstrip("/")
            self.problems[storable(shown)] = storable(reason[:300])

    def _missing(self, listing: Listing, conversation_ids: set[str]) -> list[str]:
        if not (listing.is_whole or conversation_ids):
            return listing.left[: limits.MAX_FILES]
        unlisted = [name for name in self.files.names() if name not in listing.stamps]
        if listing.is_whole:
            return unlisted
        return [name for name in unlisted if places.conversation_of(name) in conversation_ids]

    def _namesakes(self, stamps: dict[str, str]) -> list[str]:
        """The files that may have become one of the new ones, by moving to another project's folder."""
        new = {places.within_project(name) for name in stamps if name not in self.files.sizes}
        held = (name for name in (self.files.names() if new else ()) if not places.is_spool(name))
        return [name for name in held if name not in stamps and places.within_project(name) in new]

    def _to_copy(self, stamps: dict[str, str], backlog: Backlog) -> list[str]:
        """Small additions come first, so that a live turn never waits behind a backlog."""
        changed = (name for name, stamp in stamps.items() if not self.files.is_current(name, stamp))
        growth = {name: self.files.lacks_bytes(name, stamps[name]) for name in changed}
        held_bytes, names = sum(self.files.sizes.values()), []
        for name in sorted(growth, key=lambda name: abs(growth[name])):
            try:  # now, or half of one huge file would take the room of all others
                self.allowance.require_size(held_bytes + growth[name])
            except limits.MirrorFull as refusal:
                backlog.failed[name] = str(refusal)
            else:
                held_bytes += growth[name]
                names.append(name)
        return names

    def _follow(self, missing: list[str], stamps: dict[str, str], backlog: Backlog) -> None:
        """Removes or renames files. The host is asked again, since a listing may be older than a copy."""
        if not missing:
            return
        with limits.answering(self.host_id) as node:
            deleted = set(node.mirror.deleted(backlog.folders, missing)).intersection(missing)
        arrived = {places.within_project(name): name for name in stamps if name not in self.files.sizes}
        for name in deleted:
            if places.is_spool(name):
                self.files.end_spool(name)
            elif (moved := arrived.pop(places.within_project(name), "")) and (self.folder / name).is_file():
                self.files.rename(name, moved)
            elif not self._is_pooled:
                self.files.remove(name)

    def _read(self, asks: list[Ask], folders: Folders) -> list[Piece]:
        started, most_bytes = time.monotonic(), self.allowance.step_bytes
        with limits.answering(self.host_id) as node:
            answer = node.mirror.read(folders, asks, most_bytes)
        self.allowance.note_step(len(answer), took_s=time.monotonic() - started)
        if len(answer) <= most_bytes + 1000 * len(asks):
            with contextlib.suppress(ValueError):
                if pieces := msgspec.msgpack.decode(answer, type=list[Piece]):
                    return pieces[: len(asks)]
        raise NodeFailed("The host did not send the files that it was asked for.")

    def _write(self, ask: Ask, piece: Piece, backlog: Backlog) -> bool:
        """Returns whether the backlog is done with this file."""
        backlog.failed.pop(ask.name, None)
        if not piece.stamp:
            if piece.problem:
                backlog.failed[ask.name] = piece.problem[:300]
            else:
                self.files.remove_draft(ask.name)
            return True
        if not STAMP.fullmatch(piece.stamp) or piece.offset not in (0, ask.offset):
            raise NodeFailed("The host sent another part of a file than it was asked for.")
        # Not to the file's present end, which an agent may move faster than it is copied.
        end = min(size_in(piece.stamp), size_in(backlog.stamps[ask.name]))
        is_last = piece.offset + len(piece.content) >= end
        try:
            if not (is_last or piece.content):
                raise OSError("It shrank while it was read")
            self.files.write(ask.name, piece, is_last=is_last, ahead_ns=self.ahead_ns)
        except OSError as error:
            backlog.failed[ask.name] = error.strerror or str(error)
            return True
        return is_last


def of(host_id: int) -> HostMirror:
    with _choosing:
        return _mirrors.get(host_id) or _mirrors.setdefault(host_id, HostMirror(host_id))


def forget(host_id: int) -> None:
    _mirrors.pop(host_id, None)


def problems() -> dict[str, str]:
    return {path: why for mirror in list(_mirrors.values()) for path, why in mirror.problems.copy().items()}


def folders_by_host() -> dict[int, Folders]:
    """Each host's config folders, labelled with their accounts' ids."""
    found: dict[int, Folders] = {}
    for account in sorted(accounts.folders(with_destroyed=False), key=lambda account: account.pk):
        if account.host_id is not None:
            found.setdefault(account.host_id, {})[str(account.pk)] = account.config_dir
    return found


def folders_of(host_id: int) -> Folders:
    return folders_by_host().get(host_id, {})
