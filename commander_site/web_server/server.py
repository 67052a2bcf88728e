"""Daphne's server, with Commander's socket, time limits and way of stopping."""

import asyncio
import contextlib
import logging
import math
import signal
import socket
from collections.abc import Callable
from typing import Any

from daphne.server import Server
from twisted.internet import reactor
from twisted.logger import STDLibLogObserver, globalLogPublisher

from commander_site.asgi import application
from commander_site.web_server.protocols import HttpConnectionFactory, HttpRequest, WebSocket

logger = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 1 << 20
PING_EVERY_S = 15  # Daphne may be 2 s late, and a busy machine later. Proxies are promised 20.
STOP_GRACE_S = 3
STOP_POLL_S = 0.02


class WebServer(Server):
    """Serves on a socket that is already bound, so that a taken port is known before anything starts."""

    def __init__(
        self, loop: asyncio.AbstractEventLoop, listener: socket.socket, on_ready: Callable[[], None]
    ) -> None:
        super().__init__(
            application,
            endpoints=["unused"],  # Daphne insists on one, but its `fd:` endpoint cannot adopt an IPv6 socket
            signal_handlers=False,
            server_name="",
            request_buffer_size=1 << 16,
            application_close_timeout=math.inf,  # a view finishes its work, even if its client has left
            websocket_timeout=-1,  # never
            websocket_handshake_timeout=30,
            websocket_max_message_size=MAX_MESSAGE_BYTES,
            websocket_max_frame_size=MAX_MESSAGE_BYTES,
            ping_interval=PING_EVERY_S,
            ping_timeout=60,
        )
        self.endpoints: list[str] = []
        self._loop = loop
        self._listener = listener
        self._on_ready = on_ready
        self._factory = HttpConnectionFactory(self)
        self._told_to_stop = asyncio.Event()

    def serve(self) -> int:
        """Runs until a signal stops it, and returns how many requests were cut off."""
        # Daphne would discard Twisted's errors.
        globalLogPublisher.addObserver(STDLibLogObserver())  # type: ignore[arg-type]
        # These stay in place afterwards, so that a second signal cannot interrupt the caller's tidying up.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self._loop.call_soon_threadsafe(self._told_to_stop.set))
        lifetime = self._loop.create_task(self._listen_until_stopped())
        lifetime.add_done_callback(lambda _: self.stop())
        self.run()
        return lifetime.result()

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        """Sends part of an answer once the client has taken the last. Daphne would buffer all of it."""
        if isinstance(protocol, HttpRequest):
            await protocol.writable.wait()
        await super().handle_reply(protocol, message)

    def kill_all_applications(self) -> None:
        """Leaves the applications alone: cancelling a request would wait for its view's thread."""

    async def _listen_until_stopped(self) -> int:
        self.ws_factory.protocol = WebSocket
        # A client is told why its frame was refused. The consumers judge every origin.
        self.ws_factory.setProtocolOptions(failByDrop=False, allowNullOrigin=True)
        port = reactor.adoptStreamPort(self._listener.fileno(), self._listener.family, self._factory)
        self._listener.close()  # the port has a copy
        await asyncio.to_thread(self._on_ready)
        await self._told_to_stop.wait()
        port.stopListening()
        return await self._finish_connections()

    async def _finish_connections(self) -> int:
        """Gives requests a moment to finish. A late one gets no 500, which would mean "not done"."""
        for connection in list(self._factory.connections):
            connection.close_when_answered()
        for websocket in self._running(WebSocket):
            websocket.close_for_restart()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(STOP_GRACE_S):
                while self._factory.connections or self._running(HttpRequest) or self._running(WebSocket):
                    await asyncio.sleep(STOP_POLL_S)
        if cut_off := len(self._running(HttpRequest)):
            logger.warning("Stopping. Requests that were cut off: %d", cut_off)
        return cut_off

    def _running(self, kind: type) -> list[Any]:
        """The requests or sockets whose application has not returned."""
        running = []
        for protocol, details in self.connections.items():
            task = details.get("application_instance")
            if isinstance(protocol, kind) and task is not None and not task.done():
                running.append(protocol)
        return running
