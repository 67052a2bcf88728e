"""One client's socket, which never blocks the holder."""

import contextlib
import socket

from ..protocol import MAX_REQUEST, FrameKind, FrameReader, frame, greeting

READ_BYTES = 64 << 10


class Connection:
    def __init__(self, peer: socket.socket) -> None:
        peer.setblocking(False)
        self._socket = peer
        self._reader = FrameReader(MAX_REQUEST)
        self.fd = peer.fileno()
        self.outbox = bytearray(greeting())
        self.greeted = False
        self.finishing = False
        self.peer_left = False

    def receive(self) -> list[tuple[int, bytes]]:
        try:
            data = self._socket.recv(READ_BYTES)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        self.peer_left = not data
        return [] if self.finishing else self._reader.feed(data)

    def send(self, kind: FrameKind, payload: bytes = b"") -> None:
        if not self.finishing:
            self.outbox += frame(kind, payload)
            self.flush()

    def finish(self) -> None:
        """Ends our side once the outbox is sent, and discards input until the peer hangs up.

        Closing at once would fail the peer's next write, and cost it what it had not yet read.
        """
        self.finishing = True
        self.flush()

    def flush(self) -> None:
        try:
            if self.outbox:
                del self.outbox[: self._socket.send(self.outbox)]
        except BlockingIOError:
            return
        except OSError:
            self.outbox.clear()  # `receive` will see that the peer left, after its last frames
        if self.finishing and not self.outbox:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self._socket.close()
