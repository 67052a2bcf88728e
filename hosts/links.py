"""Keeps a leading link to each host.

To a host's agents, a lost link looks like a stopped server, and a new link like a restarted one.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from django.db import connections, transaction

from claude_code.transcript.masking import mask_all
from claude_code.transcript.records import storable
from common.errors import Refusal
from core import changes, installing, nodes
from core.models import HOSTS_TOPIC, Host
from hosts import returning
from hosts.hook_connections import HookConnections
from node.launches.data import HookRequest
from node.wire.data import HostUnreachable
from sessions_app import hook_server
from sessions_app.launch import abandoned
from sessions_app.models import SESSIONS_TOPIC, Launch
from sessions_app.monitoring.monitor import LaunchMonitor

logger = logging.getLogger(__name__)

RECHECK_S = 3600.0  # a change wakes it
FIRST_RETRY_S, LONGEST_RETRY_S = 0.25, 15.0
STEADY_AFTER_S = 30.0  # a link that lasted this long is tried again at once

_try_now: dict[int, threading.Event] = {}


def wake(host_id: int) -> None:
    """Has a host that is offline tried now, and not after the usual pause."""
    if event := _try_now.get(host_id):
        event.set()


class HostLinks(changes.Reactor):
    """Has a keeper for each host that is not lost, and replaces it when the host's command changes."""

    topics = {HOSTS_TOPIC}

    def __init__(self) -> None:
        super().__init__("host links", self._compare)
        self._keepers: dict[int, LinkKeeper] = {}

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        nodes.leading_links = {}
        for host in Host.objects.filter(state=Host.State.ONLINE):
            _note_offline(host.pk, "Commander has just started.")
        try:
            with super().running():
                yield
        finally:
            for keeper in self._keepers.values():
                keeper.stop()

    def _compare(self) -> float:
        wanted = Host.objects.exclude(state=Host.State.LOST).in_bulk()
        for host_id, keeper in list(self._keepers.items()):
            if host_id not in wanted or wanted[host_id].command != keeper.host.command:
                keeper.stop()
            if keeper.has_finished:
                del self._keepers[host_id]
        for host_id in wanted.keys() - self._keepers.keys():
            self._keepers[host_id] = LinkKeeper(wanted[host_id], on_finish=self.wake)
        return RECHECK_S


class LinkKeeper:
    """Connects to one host again and again, on a thread of its own."""

    def __init__(self, host: Host, *, on_finish: Callable[[], None]) -> None:
        self.host = host
        self.has_finished = False
        self._on_finish = on_finish
        self._stopping = threading.Event()
        self._woken = _try_now[host.pk] = threading.Event()
        self._link: nodes.Connection | None = None
        self._hook_connections = HookConnections()
        self._connector = installing.Connector(host, lambda: _note_offline(host.pk, installing.INSTALLING))
        threading.Thread(target=self._run, name=f"link to host {host.pk}", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()
        if self._link:
            self._link.end()

    def _run(self) -> None:
        pause = FIRST_RETRY_S
        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                _note_offline(self.host.pk, self._serve())
            except Exception:
                logger.exception("The link to the host %s failed", self.host)
            connections.close_all()
            pause = FIRST_RETRY_S if time.monotonic() - began > STEADY_AFTER_S else pause
            if not self._stopping.is_set() and self._woken.wait(pause):
                self._woken.clear()
                self._connector.end_rest()
            pause = min(2 * pause, LONGEST_RETRY_S)
        self.has_finished = True
        self._on_finish()

    def _serve(self) -> str:
        """Makes one link, and returns why it ended."""
        try:
            link = self._link = self._connector.connect(self._answer_hook)
        except Refusal as refusal:
            return str(refusal)
        try:
            with contextlib.closing(link):
                if not self._stopping.is_set():
                    self._lead(link)
        except Refusal as refusal:
            return str(refusal)
        return link.reason

    def _lead(self, link: "nodes.Connection") -> None:
        """Nobody else gets the link until its node has answered, so one that is stuck stays offline."""
        host_id, node = self.host.pk, nodes.node_behind(lambda: link)
        returning.end_strays(host_id, node)
        returning.end_unwanted_steps(host_id, node)
        with contextlib.ExitStack() as stack, _leading(host_id, link):
            _note_online(host_id)
            stack.enter_context(LaunchMonitor(host_id).running())
            returning.end_unwanted_steps(host_id, node)  # any that was stopped just now
            returning.remove_scratch(host_id)
            connections.close_all()
            link.has_ended.wait()

    def _answer_hook(self, request: HookRequest, is_cancelled: Callable[[], bool]) -> Mapping[str, Any]:
        if not nodes.is_online(self.host.pk):  # with no answer, the script calls again
            raise HostUnreachable("The link is not ready yet.")
        with self._hook_connections.taking_turns(request.event):
            return hook_server.answer(self.host.pk, request, is_cancelled)


@contextlib.contextmanager
def _leading(host_id: int, link: "nodes.Connection") -> Iterator[None]:
    assert nodes.leading_links is not None
    nodes.leading_links[host_id] = link
    try:
        yield
    finally:
        del nodes.leading_links[host_id]
        link.close()
        nodes.close_side_link(host_id)


def _note_online(host_id: int) -> None:
    Host.objects.filter(pk=host_id, state=Host.State.OFFLINE).update(state=Host.State.ONLINE, problem="")
    if Launch.objects.filter(Launch.UNSTARTED, host=host_id, is_reachable=False).update(is_reachable=True):
        changes.announce(SESSIONS_TOPIC)
    changes.announce(HOSTS_TOPIC)
    abandoned.sweeper.wake()


@transaction.atomic
def _note_offline(host_id: int, reason: str) -> None:
    now = {"state": Host.State.OFFLINE, "problem": storable(mask_all(reason))}
    if Host.objects.filter(pk=host_id).exclude(state=Host.State.LOST).exclude(**now).update(**now):
        changes.announce(HOSTS_TOPIC)
    live = Launch.objects.filter(host=host_id, is_reachable=True).exclude(state=Launch.State.ENDED)
    if live.update(is_reachable=False):
        changes.announce(SESSIONS_TOPIC)
