"""Carries terminals over a link, as notices. Each attachment has a number that the server chose."""

import asyncio
import enum
import itertools
import struct
from collections.abc import Callable

from node.holder.protocol import ACK, MAX_INPUT, MAX_OUTPUT, SIZE, WINDOW, clamp_size
from node.holder.viewer import ViewerSink
from node.launches.data import TerminalAttachment
from node.launches.operations import Launches
from node.wire import messages
from node.wire.link import BrokenProtocol, Link

ATTACH = "launches.attach"
HEADER = struct.Struct("!BQ")  # kind, the attachment's number
# A holder sends a program's last output past the window, and other frames only while there is room in it.
MAX_UNACKED = WINDOW + (16 << 20)
MAX_FRAMES_UNACKED = 100_000


class Notice(enum.IntEnum):
    START = 1  # the server is ready for the stream
    INPUT = 2
    RESIZE = 3
    ACK = 4
    CLOSE = 5  # from either end
    SNAPSHOT = 6
    OUTPUT = 7
    OWNER = 8


class Channel:
    """Sends the notices of one attachment."""

    def __init__(self, link: Link, number: int) -> None:
        self._link, self._number = link, number

    def send(self, kind: Notice, payload: bytes = b"") -> None:
        self._link.notify(HEADER.pack(kind, self._number) + payload)


def _read(notice: bytes) -> tuple[int, int, bytes]:
    kind, number = HEADER.unpack_from(notice)
    return kind, number, notice[HEADER.size :]


class ForwardingSink(Channel):
    """On the node: passes a holder's stream to the server, and keeps it until the server is ready."""

    def __init__(self, link: Link, number: int) -> None:
        super().__init__(link, number)
        self._kept: list[tuple[Notice, bytes]] | None = []

    def start(self) -> None:
        kept, self._kept = self._kept or [], None
        for kind, payload in kept:
            self.send(kind, payload)

    def send(self, kind: Notice, payload: bytes = b"") -> None:
        if self._kept is None:
            super().send(kind, payload)
        else:
            self._kept.append((kind, payload))

    def on_snapshot(self, cols: int, rows: int, owner: bool) -> None:
        self.send(Notice.SNAPSHOT, SIZE.pack(cols, rows, owner))

    def on_output(self, data: bytes) -> None:
        self.send(Notice.OUTPUT, data)

    def on_owner(self, owner: bool) -> None:
        self.send(Notice.OWNER, bytes([owner]))

    def on_closed(self) -> None:
        self.send(Notice.CLOSE)


class ServedTerminals:
    """On the node: the attachments that the server has asked for."""

    def __init__(self) -> None:
        self._open: dict[int, tuple[ForwardingSink, TerminalAttachment]] = {}

    async def attach(self, link: Link, launches: Launches, *, number: int, launch_id: str) -> bool:
        sink = ForwardingSink(link, number)
        if attachment := await launches.attach(launch_id, sink):
            self._open[number] = sink, attachment
        return attachment is not None

    def on_notice(self, notice: bytes) -> None:
        kind, number, payload = _read(notice)
        if number not in self._open:
            return
        sink, attachment = self._open[number]
        if kind == Notice.INPUT:
            attachment.input(payload)
        elif kind == Notice.ACK:
            attachment.ack(*ACK.unpack(payload))
        elif kind == Notice.RESIZE:
            cols, rows, claim = SIZE.unpack(payload)
            attachment.resize(cols, rows, claim=claim)
        elif kind == Notice.START:
            sink.start()
        elif kind == Notice.CLOSE:
            del self._open[number]
            attachment.close()


class RemoteAttachment:
    """On the server: one viewer's attachment. The viewer and the link each have an event loop."""

    def __init__(self, link: Link, number: int, sink: ViewerSink, forget: Callable[[], object]) -> None:
        self._link, self._channel, self._sink, self._forget = link, Channel(link, number), sink, forget
        self._viewers_loop = asyncio.get_running_loop()
        self._is_closed = False
        self._unacked = self._frames_unacked = 0

    def start(self) -> None:
        self._send(Notice.START)

    def input(self, data: bytes) -> None:
        """Types keys. They are dropped while the host leaves megabytes unread."""
        for start in range(0, len(data), MAX_INPUT):
            self._send(Notice.INPUT, data[start : start + MAX_INPUT])

    def resize(self, cols: int, rows: int, *, claim: bool = False) -> None:
        self._send(Notice.RESIZE, SIZE.pack(*clamp_size(cols, rows), claim))

    def ack(self, count: int) -> None:
        self._send(Notice.ACK, ACK.pack(min(max(count, 0), WINDOW)))

    def close(self) -> None:
        self._is_closed = True
        self._send(Notice.CLOSE)

    def take(self, kind: int, payload: bytes) -> None:
        """Takes a notice from the node, on the link's loop."""
        self._unacked += len(payload)
        self._frames_unacked += kind != Notice.OUTPUT or not payload
        if (
            len(payload) > MAX_OUTPUT
            or self._unacked > MAX_UNACKED
            or self._frames_unacked > MAX_FRAMES_UNACKED
        ):
            raise BrokenProtocol("more of a terminal than its viewer has room for")
        if kind == Notice.OUTPUT:
            self._deliver(self._sink.on_output, payload)
        elif kind == Notice.SNAPSHOT:
            cols, rows, owner = SIZE.unpack(payload)
            self._deliver(self._sink.on_snapshot, *clamp_size(cols, rows), owner)
        elif kind == Notice.OWNER:
            self._deliver(self._sink.on_owner, payload == b"\1")
        else:
            self._pass_on(Notice.CLOSE, b"")
            self._deliver(self._sink.on_closed)

    def _deliver(self, method: Callable[..., None], *arguments: object) -> None:
        def unless_closed() -> None:
            if not self._is_closed:
                method(*arguments)

        if not self._viewers_loop.is_closed():
            self._viewers_loop.call_soon_threadsafe(unless_closed)

    def _send(self, kind: Notice, payload: bytes = b"") -> None:
        self._link.ended.get_loop().call_soon_threadsafe(self._pass_on, kind, payload)

    def _pass_on(self, kind: Notice, payload: bytes) -> None:
        if kind == Notice.ACK:
            self._unacked, self._frames_unacked = max(self._unacked - ACK.unpack(payload)[0], 0), 0
        elif kind == Notice.CLOSE:
            self._forget()
        if kind != Notice.INPUT or not self._link.is_congested:
            self._channel.send(kind, payload)


class RemoteTerminals:
    """On the server: the attachments that are open over one link."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._open: dict[int, RemoteAttachment] = {}

    async def attach(self, link: Link, launch_id: str, sink: ViewerSink) -> RemoteAttachment | None:
        """Runs on the viewer's loop."""
        number = next(self._numbers)
        attachment = RemoteAttachment(link, number, sink, lambda: self._open.pop(number, None))
        self._open[number] = attachment
        call = link.call(messages.pack_call(ATTACH, number=number, launch_id=launch_id))
        is_attached = False
        try:
            answer = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, link.ended.get_loop()))
            is_attached = messages.read_answer(answer, bool)
        finally:
            if not is_attached:
                attachment.close()
        if not is_attached:
            return None
        attachment.start()
        return attachment

    def on_notice(self, notice: bytes) -> None:
        kind, number, payload = _read(notice)
        if attachment := self._open.get(number):
            attachment.take(kind, payload)

    def on_link_ended(self) -> None:
        # A turn later, so that an `attach` whose answer has just come returns first.
        for attachment in list(self._open.values()):
            asyncio.get_running_loop().call_soon(attachment.take, Notice.CLOSE, b"")
