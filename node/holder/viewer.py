"""A live view of a holder's terminal, for the server's event loop."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Protocol, cast

from .errors import HolderGone, HolderRefused, HolderTimeout, check_greeting
from .protocol import (
    ACK,
    HELLO,
    MAX_INPUT,
    MAX_REPLY,
    SIZE,
    VERSION,
    WINDOW,
    FrameKind,
    FrameReader,
    ProtocolError,
    clamp_size,
    frame,
    greeting,
)

CONNECT_TIMEOUT_S = 15.0
MAX_UNSENT = 4 * MAX_INPUT
GREETING = (FrameKind.HELLO, HELLO.pack(VERSION))


class ViewerSink(Protocol):
    """Takes a viewer's stream.

    Called on the event loop, in stream order, and never before `connect` has returned.
    """

    def on_snapshot(self, cols: int, rows: int, owner: bool) -> None:
        """Reset the screen to this size. The snapshot's bytes follow through `on_output`."""

    def on_output(self, data: bytes) -> None:
        """Whole UTF-8 characters. Every byte must be acknowledged, a snapshot's too."""

    def on_owner(self, owner: bool) -> None:
        """Ownership of the size changed, and the size did not."""

    def on_closed(self) -> None:
        """The holder went away. Not called after `close`."""


class Viewer(asyncio.Protocol):
    """A connection that watches a terminal and types in it.

    No method blocks, and all do nothing once the connection has ended.
    """

    _transport: asyncio.Transport

    def __init__(self, sink: ViewerSink) -> None:
        self._sink = sink
        self._reader = FrameReader(MAX_REPLY)
        self._frames: list[tuple[int, bytes]] = []
        self._answered = asyncio.Event()
        self._delivering = False
        self._lost = False
        self._congested = False
        self._unsent_ack = 0
        self._unsent_size: tuple[int, int, bool] | None = None

    @classmethod
    async def connect(cls, socket_path: Path, sink: ViewerSink) -> Viewer:
        """Takes a snapshot and subscribes, in one step. Raises HolderGone or HolderTimeout."""
        loop = asyncio.get_running_loop()
        viewer = cls(sink)
        try:
            await loop.create_unix_connection(lambda: viewer, str(socket_path))
        except OSError as error:
            raise HolderGone(f"The terminal cannot be reached: {error}.") from error
        try:
            await viewer._handshake()
        except BaseException:
            viewer.close()
            raise
        loop.call_soon(viewer._deliver)
        return viewer

    def input(self, data: bytes) -> None:
        """Types keys. Dropped if the holder has left megabytes unread."""
        if self._congested:
            return
        for start in range(0, len(data), MAX_INPUT):
            self._send(FrameKind.INPUT, data[start : start + MAX_INPUT])

    def resize(self, cols: int, rows: int, *, claim: bool = False) -> None:
        if self._unsent_size is not None:
            claim = claim or self._unsent_size[2]
        self._unsent_size = (*clamp_size(cols, rows), claim)
        self._send_unsent()

    def ack(self, count: int) -> None:
        self._unsent_ack = min(self._unsent_ack + max(count, 0), WINDOW)
        self._send_unsent()

    def close(self) -> None:
        self._delivering = False
        self._transport.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(high=MAX_UNSENT)
        self._transport.write(greeting() + frame(FrameKind.WATCH))

    def data_received(self, data: bytes) -> None:
        try:
            self._frames += self._reader.feed(data)
        except ProtocolError:
            self._transport.abort()
            return
        if self._delivering:
            self._deliver()
        elif len(self._frames) >= 2 or (self._frames and self._frames[0] != GREETING):
            self._answered.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost = True
        self._answered.set()
        if self._delivering:
            self._deliver()

    def pause_writing(self) -> None:
        self._congested = True

    def resume_writing(self) -> None:
        self._congested = False
        self._send_unsent()

    async def _handshake(self) -> None:
        try:
            await asyncio.wait_for(self._answered.wait(), CONNECT_TIMEOUT_S)
        except TimeoutError:
            raise HolderTimeout(f"The terminal did not answer in {CONNECT_TIMEOUT_S:g} seconds.") from None
        if self._frames:
            check_greeting(*self._frames.pop(0))
        if not self._frames:
            raise HolderGone("The terminal ended before it answered.")
        kind, payload = self._frames[0]
        if kind == FrameKind.REFUSED:
            raise HolderRefused(f"The terminal refused: {payload.decode(errors='replace')}")
        self._delivering = True

    def _deliver(self) -> None:
        frames, self._frames = self._frames, []
        for kind, payload in frames:
            if not self._delivering:  # the sink closed us
                return
            if kind == FrameKind.OUTPUT:
                self._sink.on_output(payload)
            elif kind == FrameKind.SNAPSHOT:
                self._sink.on_snapshot(*SIZE.unpack(payload))
            elif kind == FrameKind.OWNER:
                self._sink.on_owner(payload == b"\1")
        if self._lost and self._delivering:
            self._delivering = False
            self._sink.on_closed()

    def _send_unsent(self) -> None:
        """Sends the pending size and ack. Under congestion, acks add up and only the last size is kept."""
        if self._congested:
            return
        if self._unsent_size is not None:
            self._send(FrameKind.RESIZE, SIZE.pack(*self._unsent_size))
            self._unsent_size = None
        if self._unsent_ack:
            self._send(FrameKind.ACK, ACK.pack(self._unsent_ack))
            self._unsent_ack = 0

    def _send(self, kind: FrameKind, payload: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(frame(kind, payload))
