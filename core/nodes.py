"""Gives the apps the node through which they reach an agent's machine.

The server keeps one leading link to each host. Bulky work, and every other process, uses a side link.

Models import this module, and `commander usage` loads those. So the node's code is imported only when a node
is asked for, and an annotation names its classes in quotes: `"nodes.Node"`.
"""

from __future__ import annotations

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent import futures
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from django.conf import settings
from django.db import connection

from common.errors import Refusal
from common.locks import KeyedLocks
from core import transactions
from core.models import Host
from node.launches.data import HookAnswerer
from node.transcripts.operations import Transcripts
from node.wire import limits
from node.wire.data import HostSilent, HostUnreachable
from node.wire.threads import on_own_thread

if TYPE_CHECKING:
    from node.operations import Node
    from node.wire.connection import Connection

__all__ = ["Connection", "Node", "on_own_thread"]  # the apps reach these through this module

Answer = TypeVar("Answer")

PATIENCE_S = 2.0
LOOK_FOR_LINK_S = 1.0
MAX_CUTS = 50  # of one call, which may itself be what ends the node
NEVER_REPEATED = {"accounts.ask", "transcripts.restore"}  # one costs money, and one fails the second time

leading_links: dict[int, Connection] | None = None  # by the host's id. Only the server has them.

_side_links: dict[int, Connection] = {}
_connecting = KeyedLocks()
_making_local = threading.Lock()
_check_in: ContextVar[Callable[[], None] | None] = ContextVar("while a link is awaited", default=None)


def local() -> Node:
    """The node of the server's own machine."""
    with _making_local:  # threads that ask while its code loads must all get the same one
        return _node_at(Path(settings.HOME))


def local_transcripts() -> Transcripts:
    """The same as `local().transcripts`, for a scan, which needs nothing else of the node."""
    return Transcripts(Path(settings.HOME))


def detach_local_steps() -> None:
    """Has this process's set-up commands and checks outlive it, as those on a host do."""
    from node.wire import detached

    detached.adopt(local())


def of(host_id: int | None) -> Node:
    """A host's node, or the local one for None. While a host is offline, operations raise HostUnreachable."""
    return local() if host_id is None else _remote(host_id, is_bulky=False)


def for_bulk(host_id: int | None) -> Node:
    """The same machine, for large transfers. It knows nothing that the leading node keeps in memory."""
    return local() if host_id is None else _remote(host_id, is_bulky=True)


def is_online(host_id: int | None) -> bool:
    """Whether the server has a link to a host at this moment."""
    link = (leading_links or {}).get(host_id or 0)
    return host_id is None or (link is not None and link.is_open)


def connect(host: Host, answerer: HookAnswerer | None = None) -> Connection:
    """Runs a host's command, with what the user's login shell exports and none of the server's secrets."""
    from node.wire.connection import Connection

    return Connection(host.node_command, local().shell.login().variables, key=host.key, answerer=answerer)


def install(entrance: list[str], key: str) -> str:
    """Copies the node's code through that command, and returns the program that runs it."""
    from node.wire import installing

    return installing.install(entrance, local().shell.login().variables, key=key)


@contextlib.contextmanager
def visiting(host_id: int, link: Connection) -> Iterator[None]:
    """Lets a command use a link of its own as the host's, whether or not a server runs."""
    _side_links[host_id] = link
    try:
        yield
    finally:
        close_side_link(host_id)


@contextlib.contextmanager
def outlasting_cuts(check_in: Callable[[], None]) -> Iterator[None]:
    """Has the block's calls wait for a host that is offline, and be sent again if their link is cut.

    The wait ends if the host is declared lost, or `check_in` raises. Bulky calls need `repeat_if_cut`.
    """
    token = _check_in.set(check_in)
    try:
        yield
    finally:
        _check_in.reset(token)


def repeat_if_cut(transfer: Callable[[], None], *host_ids: int | None) -> None:
    """Does a transfer between these machines. Inside `outlasting_cuts`, one that is cut begins again."""
    if (check_in := _check_in.get()) is None or leading_links is None:
        return transfer()

    def once_online() -> None:
        for host_id in host_ids:
            await_link(host_id, check_in)
        try:
            transfer()
        except HostUnreachable:
            time.sleep(LOOK_FOR_LINK_S)  # the leading link may not have noticed yet
            raise

    return _send_until_answered(once_online)


def await_link(host_id: int | None, check_in: Callable[[], None]) -> None:
    while host_id is not None and not is_online(host_id):
        check_in()
        if leading_links is None or not Host.objects.filter(pk=host_id).exclude(state=Host.State.LOST):
            raise HostUnreachable("The host is not online, and Commander is not trying to reach it.")
        connection.close()  # a wait can last days, and a database has few connections
        time.sleep(LOOK_FOR_LINK_S)
    check_in()


def ask_each(
    host_ids: Iterable[int | None], question: Callable[[int | None], Answer]
) -> dict[int | None, Answer]:
    """Asks several machines at once. A host that is offline, refuses or is slow is left out.

    For a host, `question` runs on another thread, and must make no query.
    """
    wanted = set(host_ids)
    online = [host_id for host_id in wanted if host_id is not None and is_online(host_id)]
    threads = futures.ThreadPoolExecutor(len(online) or 1, "question")
    asked = {host_id: threads.submit(question, host_id) for host_id in online}
    threads.shutdown(wait=False)
    deadline = time.monotonic() + PATIENCE_S
    answers: dict[int | None, Answer] = {None: question(None)} if None in wanted else {}
    for host_id, answer in asked.items():
        with contextlib.suppress(Refusal, TimeoutError):
            answers[host_id] = answer.result(max(deadline - time.monotonic(), 0))
    return answers


def clock_lead_s(host_id: int | None) -> float:
    """How far a machine's clock is ahead of the server's, to within one round trip."""
    return 0.0 if host_id is None else of(host_id).shell.now() - time.time()


def close_side_link(host_id: int) -> None:
    if link := _side_links.pop(host_id, None):
        link.close()


def node_behind(link: Callable[[], Connection]) -> Node:
    """The node at the other end of a link that the caller holds."""
    from node.wire import remote

    return remote.node_behind(link)


@functools.cache
def _node_at(home: Path) -> Node:
    from node.operations import Node

    return Node(home)


@functools.lru_cache(maxsize=1024)
def _remote(host_id: int, *, is_bulky: bool) -> Node:
    from node.wire import remote

    def sender(name: str, arguments: Mapping[str, object], send: Callable[[], Any]) -> Any:
        if transactions.is_open():
            return transactions.outside((host_id, name, repr(arguments)), send)
        if limits.of(name, arguments).total_s > limits.WORK_S and not connection.in_atomic_block:
            connection.close()  # a database has few connections, and a host's hooks fewer
        if _check_in.get() and leading_links is not None and not is_bulky and name not in NEVER_REPEATED:
            return _send_until_answered(send)
        return send()

    return remote.node_behind(functools.partial(_side_link if is_bulky else _usual_link, host_id), sender)


def _send_until_answered(send: Callable[[], Answer]) -> Answer:
    for _ in range(MAX_CUTS):
        try:
            return send()
        except HostSilent:
            raise
        except HostUnreachable:
            continue
    return send()


def _usual_link(host_id: int) -> Connection:
    """Unless it waits, it makes no query in the server, since a terminal asks for it on the event loop."""
    if leading_links is None:
        return _side_link(host_id)
    if not is_online(host_id) and (check_in := _check_in.get()) and not transactions.is_open():
        await_link(host_id, check_in)
    if link := leading_links.get(host_id):
        return link
    raise HostUnreachable("The host is offline. Commander keeps trying to reach it.")


def _side_link(host_id: int) -> Connection:
    with _connecting[host_id]:
        link = _side_links.get(host_id)
        if link is None or link.has_ended.is_set():
            host = Host.objects.filter(pk=host_id, state=Host.State.ONLINE).first()
            if host is None:
                raise HostUnreachable("The host is offline.")
            link = _side_links[host_id] = connect(host)
        return link
