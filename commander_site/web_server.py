"""Runs uvicorn on a socket that is already bound, so that a taken port is known before anything starts."""

import asyncio
import signal
import socket
from collections.abc import Callable

import uvicorn
from uvicorn.server import HANDLED_SIGNALS

from commander_site.asgi import application

MAX_MESSAGE_BYTES = 1 << 20
KEEP_ALIVE_S = 150  # longer than a proxy's or a client's, or a request could meet a closing connection
FAREWELL_S = 3


class Server(uvicorn.Server):
    def __init__(self, on_ready: Callable[[], None]) -> None:
        config = uvicorn.Config(
            application,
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
            timeout_graceful_shutdown=FAREWELL_S,
        )
        super().__init__(config)
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        await asyncio.to_thread(self._on_ready)


def serve_forever(listener: socket.socket, *, on_ready: Callable[[], None]) -> None:
    server = Server(on_ready)
    for number in HANDLED_SIGNALS:  # uvicorn raises them again as it ends, before the caller has tidied up
        signal.signal(number, server.handle_exit)
    server.run([listener])
