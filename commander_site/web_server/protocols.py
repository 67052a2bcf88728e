"""Daphne's HTTP and WebSocket protocols, with size limits and flow control.

Daphne stores a whole request before the application sees any of it, so middleware would refuse too late.
"""

import asyncio
import json
from http import HTTPStatus
from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest
from daphne.ws_protocol import WebSocketProtocol
from django.conf import settings
from twisted.web import http

MAX_LINE_BYTES = 16 << 10
MAX_HEAD_BYTES = 1 << 20
KEEP_ALIVE_S = 150  # longer than a proxy's or a client's, or a request could meet a closing connection
LINGER_S = 30
MAX_WAITING_MESSAGES = 16
BACKLOG_POLL_S = 0.01
SERVICE_RESTART = 1012

HTTPChannel: Any = http.HTTPChannel  # few of its methods have types


class RequestTooLarge(Exception):
    """A request is past a size limit, which the message names."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status

    def as_response(self) -> bytes:
        body = json.dumps({"error": str(self), "code": "TOO_LARGE"})
        lines = [
            f"HTTP/1.1 {self.status.value} {self.status.phrase}",
            "Content-Type: application/json",
            f"Content-Length: {len(body)}",
            "Connection: close",
            "",
            body,
        ]
        return "\r\n".join(lines).encode()


def _check_body_size(size: int) -> None:
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if size > limit:
        message = f"The request is larger than the limit of {limit >> 20} MB."
        raise RequestTooLarge(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)


class HttpRequest(WebRequest):
    """One request. Its body is measured as it arrives."""

    def __init__(self, channel: "HttpConnection", *arguments: Any) -> None:
        # Twisted would parse a form on the event loop, with no limits, for nobody to read.
        super().__init__(channel, *arguments, parsePOSTFormSubmission=False)
        self.writable = channel.writable
        self._body_bytes = 0

    def gotLength(self, length: int | None) -> None:
        _check_body_size(length or 0)
        super().gotLength(length)

    def handleContentChunk(self, data: bytes) -> None:
        self._body_bytes += len(data)
        _check_body_size(self._body_bytes)
        super().handleContentChunk(data)

    def process(self) -> None:
        if self._body_bytes:  # Django would take a body that came in chunks for an empty one
            self.requestHeaders.setRawHeaders("Content-Length", [str(self._body_bytes)])
        self._make_headers_acceptable()
        self.setHeader("Date", http.datetimeToString())  # type: ignore[no-untyped-call]
        super().process()
        if self.transport is None:  # Daphne has given it to a WebSocket
            self.channel.factory.connections.discard(self.channel)

    def _make_headers_acceptable(self) -> None:
        """Escapes the byte 0x85, which Daphne refuses as a line's end.

        It is a part of letters such as Å, in a cookie of another program on this host or a proxy's user name.
        """
        self.requestHeaders.removeHeader("Daphne-Root-Path")  # the base path is a setting
        for name, values in list(self.requestHeaders.getAllRawHeaders()):
            self.requestHeaders.setRawHeaders(name, [value.replace(b"\x85", b"%85") for value in values])


class HttpConnection(HTTPChannel):
    """A client's connection. It answers a request that is too large, and knows when the client lags."""

    MAX_LENGTH = MAX_LINE_BYTES
    totalHeadersSize = MAX_HEAD_BYTES  # noqa: N815

    def __init__(self) -> None:
        super().__init__()
        self.writable = asyncio.Event()
        self.writable.set()
        self._is_refused = False

    def connectionMade(self) -> None:
        super().connectionMade()
        self.factory.connections.add(self)

    def connectionLost(self, reason: Any) -> None:
        super().connectionLost(reason)
        self.factory.connections.discard(self)
        self.writable.set()

    def dataReceived(self, data: bytes) -> None:
        if self._is_refused:
            return
        try:
            super().dataReceived(data)
        except RequestTooLarge as refusal:
            # The rest is read and dropped. Closing on a client that still sends could lose it the answer.
            self._is_refused = True
            self.transport.write(refusal.as_response())
            self.setTimeout(LINGER_S)

    def lineLengthExceeded(self, line: bytes) -> None:
        message = f"The address, or a header, is longer than the limit of {MAX_LINE_BYTES} bytes."
        raise RequestTooLarge(HTTPStatus.REQUEST_URI_TOO_LONG, message)

    def pauseProducing(self) -> None:
        super().pauseProducing()
        self.writable.clear()

    def resumeProducing(self) -> None:
        super().resumeProducing()
        self.writable.set()

    def close_when_answered(self) -> None:
        if any(request.application_queue for request in self.requests):
            self.persistent = False
        else:
            self.loseConnection()


class HttpConnectionFactory(HTTPFactory):
    """Makes a connection for each client, and keeps those that are open."""

    protocol = HttpConnection

    def __init__(self, server: Any) -> None:
        super().__init__(server)
        self.timeOut = KEEP_ALIVE_S
        self.connections: set[HttpConnection] = set()

    def buildProtocol(self, address: Any) -> Any:
        connection = super().buildProtocol(address)
        connection.requestFactory = HttpRequest
        return connection


class WebSocket(WebSocketProtocol):
    """A WebSocket that its consumer can send on without knowing its state.

    Each key passes through it twice, so it leaves out what Autobahn does for nobody: it colours a debug
    line for each read and write, whatever the log's level, and offers each message to further listeners.
    """

    _is_paused = False
    _is_drained = False  # nothing waits in Twisted's buffer

    def dataReceived(self, data: bytes) -> None:
        self._dataReceived(data)

    def onMessageEnd(self) -> None:
        if not self.failedByMe:
            self.onMessage(b"".join(self.message_data), self.message_is_binary)
        self.message_data.clear()

    def sendData(self, data: bytes, sync: bool = False, chopsize: int | None = None) -> None:
        """Writes at once, where Twisted would wait a turn of the loop. It meets any error again then."""
        if self.state != self.STATE_OPEN or self.transport.disconnecting:
            self._is_drained = False
            super().sendData(data)
            return
        if self._is_drained and isinstance(sent := self.transport.writeSomeData(data), int):
            data = data[sent:]
        if data:
            self.transport.write(data)
            self.transport.doWrite()
            self._is_drained = not self.transport.dataBuffer

    def onMessage(self, *arguments: Any) -> None:
        """Stops reading while the consumer lags. Daphne would queue all that a client sends."""
        super().onMessage(*arguments)
        if not self._is_paused:
            self._pace_reading()

    def _pace_reading(self) -> None:
        was_paused = self._is_paused
        self._is_paused = (
            self.state == self.STATE_OPEN and self.application_queue.qsize() > MAX_WAITING_MESSAGES
        )
        if self._is_paused:
            self.transport.pauseProducing()
            asyncio.get_running_loop().call_later(BACKLOG_POLL_S, self._pace_reading)
        elif was_paused:
            self.transport.resumeProducing()

    def handle_reply(self, message: dict[str, Any]) -> None:
        """Drops what is sent between either side's closing and the event that tells the consumer."""
        if self.state not in (self.STATE_CLOSING, self.STATE_CLOSED):
            super().handle_reply(message)

    def sendCloseFrame(self, *arguments: Any, **options: Any) -> None:
        """Gives a client whose frame is refused the time to finish sending it. The rest is read and dropped.

        Autobahn would reset the connection within a second, which could lose the client the reason.
        """
        if self.failedByMe:
            self.closeHandshakeTimeout = LINGER_S
        super().sendCloseFrame(*arguments, **options)

    def onClose(self, *arguments: Any) -> None:
        # Daphne fails here for a handshake that was malformed, or that it refused and has since forgotten.
        if self in self.factory.server_class.connections:
            super().onClose(*arguments)

    def close_for_restart(self) -> None:
        if self.state == self.STATE_OPEN:
            self.sendCloseFrame(code=SERVICE_RESTART)
        else:
            self.dropConnection(abort=True)
