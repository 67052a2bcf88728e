"""Finds out which transcripts there are, and how large."""

import contextlib
import heapq
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from claude_code.transcript import layout
from core import accounts as account_service
from core import nodes
from core.models import Account
from transcripts.mirror import copying, places
from transcripts.scanning.readers import Source

# A whole walk is repeated after this many times its own duration, which bounds an idle indexer's CPU use.
WALK_GAP = 40
RECENT_NS = 15 * 60 * 10**9
MOST_RECENT = 300  # after a copy or a restore, every file is recent


class SeenFile(NamedTuple):
    account_id: int
    facts: os.stat_result


@dataclass
class Survey:
    """The transcripts that one look found, by path. Only a whole one shows that a file is gone."""

    is_whole: bool
    files: dict[str, SeenFile] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)


def roots(*, with_destroyed: bool = False) -> dict[str, list[Account]]:
    """Each folder of transcripts, with the accounts that share it, the default one first.

    For a host's account it is the mirror. That of a destroyed host never grows, and there may be thousands.
    """
    found: dict[str, list[Account]] = {}
    every = account_service.folders(with_destroyed=with_destroyed)
    for account in sorted(every, key=lambda one: (one.host_id or 0, not one.is_default, one.pk)):
        found.setdefault(root_of(account), []).append(account)
    return found


def root_of(account: Account) -> str:
    if account.host_id is None:
        return nodes.local_transcripts().root(account.config_dir)
    return places.root(account.host_id, account.pk)


class Surveyor:
    """Looks for transcripts: between whole walks, only at open or recent ones and in changed folders."""

    def __init__(self) -> None:
        self._next_walk = 0.0
        self._folder_times: dict[str, int] = {}
        self._roots: list[str] = []

    def is_walk_due(self) -> bool:
        return time.monotonic() >= self._next_walk

    def look(self, folders: dict[str, list[Account]], known: Sequence[Source], *, whole: bool) -> Survey:
        started, self._roots = time.thread_time(), list(folders)
        found = Survey(is_whole=whole, unreadable=copying.problems())
        by_mirror = defaultdict(list)
        for source in () if whole else known:
            by_mirror[places.root_of(source.path)].append(source)
        for root, accounts in folders.items():
            changed = self._changed_folders(root)
            if found.is_whole:
                files = layout.walk(root, found.unreadable)
            else:
                files = self._glance(root, changed, accounts, by_mirror[places.root_of(root)])
            for path, facts in files:
                found.files.setdefault(path, SeenFile(accounts[0].pk, facts))
        if found.is_whole:
            self._next_walk = time.monotonic() + WALK_GAP * (time.thread_time() - started)
        return found

    def likely_places(self, known: Iterable[Source]) -> set[str]:
        """The roots, their folders, and the newest transcripts with the folders that they are in."""
        newest = [source.path for source in heapq.nlargest(MOST_RECENT, known, key=lambda one: one.mtime_ns)]
        roots = set(self._roots)
        folders = (path for path in self._folder_times if os.path.dirname(path) in roots)
        return {*roots, *folders, *newest, *map(os.path.dirname, newest)}

    def _changed_folders(self, root: str) -> list[str]:
        times = {}
        with contextlib.suppress(OSError):
            times = {entry.path: entry.stat().st_mtime_ns for entry in os.scandir(root) if entry.is_dir()}
        changed = [path for path, mtime_ns in times.items() if self._folder_times.get(path) != mtime_ns]
        self._folder_times.update(times)
        return [
            path for path in changed if not os.path.islink(path)
        ]  # the walk decides which links to follow

    def _glance(
        self, root: str, changed: list[str], accounts: list[Account], known: Sequence[Source]
    ) -> Iterator[tuple[str, os.stat_result]]:
        for folder in changed:
            yield from layout.walk(folder, {})
        open_conversations = nodes.local_transcripts().open_conversations
        own = (account.config_dir for account in accounts if account.host_id is None)
        live = {name for folder in own for name in open_conversations(folder)}
        recent = time.time_ns() - RECENT_NS
        lately = heapq.nlargest(
            MOST_RECENT, (source.mtime_ns for source in known if source.mtime_ns > recent)
        )
        for source in known:
            is_active = source.claude_session_id in live or (lately and source.mtime_ns >= lately[-1])
            if is_active and source.path.startswith(f"{root}/"):
                with contextlib.suppress(OSError):
                    yield source.path, os.stat(source.path)
                if source.kind == layout.PRIMARY:
                    yield from layout.walk(source.path.removesuffix(layout.SUFFIX), {})
