"""Runs daphne on a socket that is already bound, so that a taken port is known before anything starts."""

import json
import socket
from collections.abc import Callable
from typing import Any

from daphne.server import Server  # first: it installs the asyncio reactor
from daphne.ws_protocol import WebSocketProtocol
from twisted.internet import reactor
from twisted.web.http import HTTPChannel

from commander_site.asgi import application

SMALL_FRAME = 4096


class PromptSocket(WebSocketProtocol):  # type: ignore[misc]
    def serverSend(self, content: bytes | str, binary: bool = False) -> None:  # noqa: N802
        """Twisted would write on its loop's next turn, which delays the echo of every key."""
        super().serverSend(content, binary)
        if len(content) < SMALL_FRAME:
            self.transport.doWrite()  # after a failure, the loop tries again and tidies up


def _refuse_long_line(channel: Any, line: bytes) -> None:
    """Twisted would hang up without a word."""
    message = f"The address, or a header, is longer than the limit of {channel.MAX_LENGTH} bytes."
    body = json.dumps({"error": message, "code": "TOO_LARGE"})
    head = f"HTTP/1.1 414 URI Too Long\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    channel.transport.write(f"{head}\r\nConnection: close\r\n\r\n{body}".encode())
    channel.transport.loseConnection()


def serve_forever(listener: socket.socket, *, on_ready: Callable[[], None]) -> None:
    HTTPChannel.lineLengthExceeded = _refuse_long_line  # type: ignore[method-assign]

    def adopt() -> None:
        server.ws_factory.protocol = PromptSocket
        twisted: Any = reactor
        twisted.adoptStreamPort(listener.fileno(), listener.family, server.http_factory)
        twisted.callWhenRunning(on_ready)

    # daphne insists on an endpoint, and its own way to adopt a socket cannot do IPv6.
    server = Server(application, endpoints=["adopted"], websocket_timeout=-1, ready_callable=adopt)
    server.endpoints = []
    server.run()
