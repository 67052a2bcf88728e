"""Runs uvicorn on a socket that is already bound, so that a taken port is known before anything starts."""

import asyncio
import contextlib
import logging
import signal
import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from uvicorn.server import HANDLED_SIGNALS

from commander_site.asgi import application

logger = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 1 << 20
KEEP_ALIVE_S = 150  # longer than a proxy's or a client's, or a request could meet a closing connection
FAREWELL_S = 3


async def _interruptible(scope: Any, receive: Any, send: Any) -> None:
    with contextlib.suppress(asyncio.CancelledError):  # uvicorn would log it as a crash
        await application(scope, receive, send)


class Server(uvicorn.Server):
    cut_off = 0

    def __init__(self, on_ready: Callable[[], None]) -> None:
        config = uvicorn.Config(
            _interruptible,
            loop="uvloop",
            http="h11",  # httptools takes headers of any size
            ws="websockets-sansio",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            h11_max_incomplete_event_size=MAX_MESSAGE_BYTES,
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            ws_ping_timeout=60,
            timeout_keep_alive=KEEP_ALIVE_S,
            timeout_graceful_shutdown=2 * FAREWELL_S,
        )
        super().__init__(config)
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        await asyncio.to_thread(self._on_ready)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """A late request gets no answer, since a 500 would claim that nothing was done."""
        farewell = asyncio.create_task(super().shutdown(sockets))
        await asyncio.wait([farewell], timeout=FAREWELL_S)
        self.cut_off = len(self.server_state.tasks)
        if self.cut_off:
            logger.warning("Stopping. Requests that were cut off: %d", self.cut_off)
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        while self.server_state.connections:
            await asyncio.sleep(0)
        for task in self.server_state.tasks:
            task.cancel()
        await farewell


def serve_forever(listener: socket.socket, *, on_ready: Callable[[], None]) -> int:
    """Returns how many requests were cut off. Their threads may still be running."""
    server = Server(on_ready)
    for number in HANDLED_SIGNALS:  # uvicorn raises them again as it ends, before the caller has tidied up
        signal.signal(number, server.handle_exit)
    server.run([listener])
    return server.cut_off
