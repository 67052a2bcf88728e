"""Runs daphne on a socket that is already bound, so that a taken port is known before anything starts."""

import socket
from collections.abc import Callable
from typing import Any

from daphne.server import Server  # first: it installs the asyncio reactor
from twisted.internet import reactor

from commander_site.asgi import application


def serve_forever(listener: socket.socket, *, on_ready: Callable[[], None]) -> None:
    def adopt() -> None:
        twisted: Any = reactor
        twisted.adoptStreamPort(listener.fileno(), listener.family, server.http_factory)
        twisted.callWhenRunning(on_ready)

    # daphne insists on an endpoint, and its own way to adopt a socket cannot do IPv6.
    server = Server(application, endpoints=["adopted"], websocket_timeout=-1, ready_callable=adopt)
    server.endpoints = []
    server.run()
