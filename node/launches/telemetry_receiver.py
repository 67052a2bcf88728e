"""Takes the events of every launch on this machine, on loopback, and writes them to the launches' spools.

It needs no database. All that it knows of a launch is in that launch's own folder.
"""

import contextlib
import hmac
import logging
import re
import socketserver
import threading
from collections.abc import Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claude_code.telemetry import events, launching, spool
from claude_code.telemetry.forwarding import Collector

if TYPE_CHECKING:
    from node.launches.telemetry_forwarder import Forwarder

logger = logging.getLogger(__name__)

MAX_BODY_BYTES = 32 << 20
ADDRESS = re.compile(r"/(?P<launch_id>[0-9a-f-]{36})/(?P<token>[0-9a-f]{64})")


class TelemetryReceiver:
    def __init__(self, *, runtimes: Path, spools: Path) -> None:
        self.runtimes = runtimes
        self.spools = spools
        self.port: int | None = None  # for new launches, while it runs
        self._forwarders: dict[Collector, Forwarder] = {}
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Listens where the running launches were told to send, since nothing can tell them otherwise."""
        contacts = filter(None, map(launching.read_contact, self.runtimes.glob("*")))
        listeners = []
        for port in sorted({contact.port for contact in contacts}):
            try:
                listeners.append(_Listener(port, self))
            except OSError as error:
                logger.warning(
                    "Port %s is taken (%s), so running agents' side requests count when they end.",
                    port,
                    error,
                )
        listeners = listeners or [_Listener(0, self)]
        self.port = listeners[0].server_address[1]
        with contextlib.ExitStack() as stack:
            for listener in listeners:
                stack.enter_context(listener)
                stack.callback(listener.shutdown)
                threading.Thread(target=listener.serve_forever, name="telemetry", daemon=True).start()
            try:
                yield
            finally:
                self.port = None

    def forwarder(self, collector: Collector) -> "Forwarder":
        # Its httpx is slow to load, and few people have a collector.
        from node.launches.telemetry_forwarder import Forwarder

        with self._lock:
            if collector not in self._forwarders:
                self._forwarders[collector] = Forwarder(collector)
            return self._forwarders[collector]


class _Listener(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port: int, receiver: TelemetryReceiver) -> None:
        super().__init__(("127.0.0.1", port), _Delivery)
        self.receiver = receiver

    def handle_error(self, request: Any, client_address: Any) -> None:
        logger.exception("Could not take a launch's events")


class _Delivery(BaseHTTPRequestHandler):
    server: _Listener
    timeout = 10

    def log_message(self, format: str, *args: Any) -> None:
        """The address holds a token."""

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # a CLI that is stopped hangs up
            super().handle()

    def do_POST(self) -> None:
        self.send_response(self._take())
        self.send_header("Content-Length", "0")
        self.end_headers()

    def _take(self) -> HTTPStatus:
        receiver, address = self.server.receiver, ADDRESS.fullmatch(self.path)
        contact = launching.read_contact(receiver.runtimes / address["launch_id"]) if address else None
        if not (address and contact and hmac.compare_digest(contact.token, address["token"])):
            return HTTPStatus.FORBIDDEN
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            return HTTPStatus.LENGTH_REQUIRED
        if len(length) > len(str(MAX_BODY_BYTES)) or int(length) > MAX_BODY_BYTES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        body = self.rfile.read(int(length))
        try:
            export = events.decode(body, is_protobuf="protobuf" in self.headers.get_content_type())
        except (ValueError, RecursionError):
            return HTTPStatus.BAD_REQUEST
        if batch := events.batch_of(export):
            path = spool.path_of(receiver.spools, address["launch_id"])
            try:
                spool.append(path, spool.Line(contact.account_id, batch=batch))
            except OSError as error:
                logger.warning("Could not write %s: %s", path, error)
                return HTTPStatus.SERVICE_UNAVAILABLE  # the CLI tries again
        if contact.collector:
            receiver.forwarder(contact.collector).send(dict(self.headers), body)
        return HTTPStatus.OK
