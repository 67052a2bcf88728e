"""Tells the home's other processes at once that topics have changed. A ring is a hint, and can be lost.

The server and the indexer each listen on a datagram socket. A ring holds the topics' names.
"""

import contextlib
import socket
from collections.abc import Callable, Iterable
from pathlib import Path

from django.conf import settings

from common import home
from core.background import Loop

SERVER, INDEXER = "server", "indexer"
CHECK_S = 5.0  # for a socket that was deleted
MAX_RING_BYTES = 2048


def ring(names: Iterable[str], topics: Iterable[str]) -> None:
    """Never waits. Nobody may be listening, or the listener may have enough rings waiting already."""
    message = " ".join(topics).encode()
    for name in names:
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.sendto(message, socket.MSG_DONTWAIT, str(_path_of(name)))


def _path_of(name: str) -> Path:
    return home.socket_folder(Path(settings.HOME)) / f"{name}-doorbell.sock"


class Doorbell(Loop):
    """Calls `on_ring`, which must not block, with the topics of each ring."""

    def __init__(self, name: str, on_ring: Callable[[frozenset[str]], None]) -> None:
        super().__init__(f"{name}'s doorbell", self._receive)
        self._listener_name = name
        self._on_ring = on_ring
        self._socket: socket.socket | None = None

    def wake(self) -> None:
        super().wake()
        ring([self._listener_name], [])

    def close(self) -> None:
        if self._socket:
            self._socket.close()
            self._socket = None
            _path_of(self._listener_name).unlink(missing_ok=True)

    def _receive(self) -> float:
        if self._socket is None or not _path_of(self._listener_name).exists():
            self.close()
            self._socket = self._bind()
            self._on_ring(frozenset())  # for the rings that found no socket
            return 0
        with contextlib.suppress(TimeoutError):
            self._on_ring(frozenset(self._socket.recv(MAX_RING_BYTES).decode(errors="replace").split()))
        return 0

    def _bind(self) -> socket.socket:
        path = _path_of(self._listener_name)
        home.private_folder(path.parent)
        path.unlink(missing_ok=True)
        listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        listener.settimeout(CHECK_S)
        listener.bind(str(path))
        return listener
