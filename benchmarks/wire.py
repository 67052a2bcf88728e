"""A blocking WebSocket client with no thread or event loop, which would add to both sides' times."""

import socket
from collections import deque
from collections.abc import Mapping

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

TIMEOUT_S = 60


class Wire:
    def __init__(self, url: str, *, headers: Mapping[str, str] = {}, subprotocol: str = "") -> None:
        uri = parse_uri(url)
        self._socket = socket.create_connection((uri.host, uri.port), TIMEOUT_S)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol = ClientProtocol(
            uri, subprotocols=[Subprotocol(subprotocol)] if subprotocol else None, max_size=None
        )
        self._frames: deque[Frame] = deque()
        request = self._protocol.connect()
        request.headers.update(headers)
        self._protocol.send_request(request)
        self._flush()
        while self._protocol.state is not State.OPEN:
            self._read()

    def send(self, message: str | bytes) -> None:
        if isinstance(message, str):
            self._protocol.send_text(message.encode())
        else:
            self._protocol.send_binary(message)
        self._flush()

    def receive_binary(self) -> bytes:
        """The next binary message. Text messages are passed over."""
        pieces: list[bytes | bytearray | memoryview] = []
        while True:
            while not self._frames:
                self._read()
            frame = self._frames.popleft()
            if frame.opcode is Opcode.BINARY or (pieces and frame.opcode is Opcode.CONT):
                pieces.append(frame.data)
                if frame.fin:
                    return b"".join(pieces)

    def close(self) -> None:
        self._socket.close()

    def _read(self) -> None:
        data = self._socket.recv(1 << 18)
        if not data:
            raise ConnectionError("The server closed the WebSocket.")
        self._protocol.receive_data(data)
        if self._protocol.handshake_exc:
            raise self._protocol.handshake_exc
        self._frames.extend(event for event in self._protocol.events_received() if isinstance(event, Frame))
        self._flush()  # answers to pings

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            self._socket.sendall(data)
