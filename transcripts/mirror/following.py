"""Keeps the mirror of each online host current. It runs in the indexer, so that it delays no key."""

import contextlib
import time

from django.db import connections

from common.errors import Refusal
from core import nodes
from core.background import Loop
from core.models import Host
from node.mirror.data import Folders
from node.wire.data import HostUnreachable
from transcripts.mirror import copying, unwanted
from transcripts.mirror.copying import Backlog

CHECK_S = 1.0
NO_HOSTS_S = 10.0  # a change to a host wakes it
WAIT_S = 3.0  # for a change on the host, before the server looks at its own side again
LIST_GAP_S = 0.3
RETRY_S, LONGEST_RETRY_S = 0.5, 30.0


class Followers(Loop):
    """Has a follower for each host that is online."""

    def __init__(self) -> None:
        super().__init__("mirrors", self._compare)
        self._followers: dict[int, Follower] = {}
        self._commands: dict[int, list[str]] = {}  # another command may reach another machine

    def _compare(self) -> float:
        online = dict(Host.objects.filter(state=Host.State.ONLINE).values_list("pk", "command"))
        for host_id in list(self._followers):
            if online.get(host_id) != self._commands[host_id]:
                self._followers.pop(host_id).stop()
        self._commands = online
        folders = copying.folders_by_host() if online else {}
        for host_id in online:
            if follower := self._followers.get(host_id):
                follower.folders = folders.get(host_id, {})
            else:
                self._followers[host_id] = Follower(host_id, folders.get(host_id, {}))
        return CHECK_S if online else NO_HOSTS_S


class Follower:
    """Copies what changes on one host, on a thread of its own."""

    def __init__(self, host_id: int, folders: Folders) -> None:
        self.folders = folders
        self._mirror = copying.of(host_id)
        self._backlog = Backlog(folders)
        self._token = ""
        self._list_at = self._retry_files_at = 0.0
        self._pause = RETRY_S
        self._is_stopping = False
        self._running = contextlib.ExitStack()
        self._running.enter_context(Loop(f"mirror of host {host_id}", self._step).running())

    def stop(self) -> None:
        self._is_stopping = True
        nodes.close_side_link(self._mirror.host_id)
        self._running.close()
        self._mirror.problems = {}

    def _step(self) -> float:
        if self._is_stopping:
            return LONGEST_RETRY_S
        try:
            if time.monotonic() >= self._list_at:
                self._list()
            if self._backlog.stamps:
                self._mirror.step(self._backlog)
            self._mirror.note_problems(self._backlog.failed)
            self._mirror.end_spools(self._backlog)
        except Refusal as refusal:
            self._token, self._list_at = "", 0.0
            is_offline = isinstance(refusal, HostUnreachable)
            self._pause = min(2 * self._pause, WAIT_S if is_offline else LONGEST_RETRY_S)
            self._mirror.problems = {}
            if not is_offline or self._pause == WAIT_S:
                self._mirror.note_problems({"": str(refusal)})
            return self._pause
        finally:
            connections.close_all()  # making a link asks the database, and there may be many hosts
        self._pause = RETRY_S
        return 0 if self._backlog.stamps else max(self._list_at - time.monotonic(), 0)

    def _list(self) -> None:
        folders, now = self.folders, time.monotonic()
        must_retry = self._backlog.failed and now >= self._retry_files_at
        is_fresh = not self._token or must_retry or folders != self._backlog.folders
        unwanted.remove_from_host(self._mirror, folders)
        since, self._token = "" if is_fresh else self._token, ""
        wait_s = 0 if self._backlog.stamps else WAIT_S
        listing = nodes.for_bulk(self._mirror.host_id).mirror.changes(folders, since, wait_s)
        if is_fresh or listing.is_whole:
            self._backlog, self._mirror.problems = Backlog(folders), {}
            self._retry_files_at = now + LONGEST_RETRY_S
        started = time.monotonic()
        self._mirror.take(listing, self._backlog)
        self._mirror.note_problems(listing.unreadable)
        # A host that sends long listings is asked less often.
        self._list_at = time.monotonic() + max(LIST_GAP_S, 4 * (time.monotonic() - started))
        self._token = listing.token
