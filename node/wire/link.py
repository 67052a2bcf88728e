"""Calls, answers and notices in both directions of one byte stream, with a heartbeat."""

import asyncio
import contextlib
import enum
import itertools
import struct
from collections.abc import Awaitable, Callable

from node.wire.data import HostUnreachable

HEADER = struct.Struct("!B?QI")  # kind, whether more of the message follows, the call's number, length
PART_BYTES = 32 << 10  # a notice waits behind few bytes of a long message
MAX_FRAME_BYTES = 2 << 20
MAX_MESSAGE_BYTES = 128 << 20  # also for all the messages that have begun and not ended
MAX_UNSENT_BYTES = 16 << 20
MAX_OPEN_CALLS = 1000
HEARTBEAT_S = 2.0
SILENT_BEATS = 5


class Kind(enum.IntEnum):
    HEARTBEAT = 1
    CALL = 2
    ANSWER = 3
    CANCEL = 4
    NOTICE = 5


class BrokenProtocol(Exception):
    """The other end sent something that no Commander sends."""


class Link:
    """One end of a stream. All of its methods are for one event loop.

    `answer` runs as a task for each call, and is cancelled with the call or the link. `on_notice` is
    given each notice in order, and must not block.
    """

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        *,
        answer: Callable[[bytes], Awaitable[bytes]],
        on_notice: Callable[[bytes], None],
    ) -> None:
        self.ended: asyncio.Future[str] = asyncio.get_running_loop().create_future()  # gives the reason
        self.progress = 0  # counts the frames of answers that came, and the parts of messages that went
        self._reader, self._writer = reader, writer
        self._answer, self._on_notice = answer, on_notice
        self._numbers = itertools.count(1)
        self._asked: dict[int, asyncio.Future[bytes]] = {}
        self._answering: dict[int, asyncio.Task[None]] = {}
        self._unfinished: dict[tuple[int, int], bytearray] = {}
        self._long_message = asyncio.Lock()
        self._silent_beats = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._spawn(self._read())
        self._spawn(self._beat())

    async def call(self, body: bytes) -> bytes:
        """Waits for the answer for as long as the link lives."""
        if self.ended.done():
            raise HostUnreachable(self.ended.result())
        number = next(self._numbers)
        answer: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._asked[number] = answer
        self._spawn(self._send(Kind.CALL, number, body))
        try:
            return await answer
        except asyncio.CancelledError:
            self._spawn(self._send(Kind.CANCEL, number, b"", is_in_turn=len(body) > PART_BYTES))
            raise
        finally:
            del self._asked[number]

    def notify(self, body: bytes) -> None:
        self._write(Kind.NOTICE, 0, body)

    @property
    def is_congested(self) -> bool:
        return self._writer.transport.get_write_buffer_size() > MAX_UNSENT_BYTES // 2

    def end(self, reason: str) -> None:
        if self.ended.done():
            return
        self.ended.set_result(reason)
        self._writer.transport.abort()
        for answer in self._asked.values():
            if not answer.done():
                answer.set_exception(HostUnreachable(reason))
        for task in self._tasks:
            task.cancel()

    async def _beat(self) -> None:
        """Counts beats and not seconds, so that a pause of this process is not blamed on the other."""
        while self._silent_beats < SILENT_BEATS:
            self._write(Kind.HEARTBEAT, 0, b"")
            await asyncio.sleep(HEARTBEAT_S)
            self._silent_beats += 1
        self.end(f"Nothing came from the other end for {SILENT_BEATS * HEARTBEAT_S:g} seconds.")

    async def _read(self) -> None:
        while True:
            kind, has_more, number, length = HEADER.unpack(await self._reader.readexactly(HEADER.size))
            if length > MAX_FRAME_BYTES:
                raise BrokenProtocol(f"a frame of {length} bytes")
            body = await self._reader.readexactly(length)
            self._silent_beats = 0
            self.progress += kind == Kind.ANSWER
            if has_more or (kind, number) in self._unfinished:
                self._keep_part(kind, number, body)
                body = b"" if has_more else bytes(self._unfinished.pop((kind, number)))
            if not has_more:
                self._take(kind, number, body)
            await asyncio.sleep(0)  # a flood must not hold up the loop's other links

    def _keep_part(self, kind: int, number: int, part: bytes) -> None:
        if self._unfinished.keys() - {(kind, number)}:
            raise BrokenProtocol("two long messages at once")
        message = self._unfinished.setdefault((kind, number), bytearray())
        message += part
        if len(message) > MAX_MESSAGE_BYTES:
            raise BrokenProtocol(f"a message of more than {MAX_MESSAGE_BYTES >> 20} MB")

    def _take(self, kind: int, number: int, body: bytes) -> None:
        if kind == Kind.NOTICE:
            self._on_notice(body)
        elif kind == Kind.CALL:
            if number in self._answering or len(self._answering) >= MAX_OPEN_CALLS:
                raise BrokenProtocol(f"a call twice, or more than {MAX_OPEN_CALLS} at once")
            self._answering[number] = self._spawn(self._reply(number, body))
            self._answering[number].add_done_callback(lambda _: self._answering.pop(number))
        elif kind == Kind.ANSWER:
            if (answer := self._asked.get(number)) and not answer.done():
                answer.set_result(body)
        elif kind == Kind.CANCEL:
            if task := self._answering.get(number):
                task.cancel()
        elif kind != Kind.HEARTBEAT:
            raise BrokenProtocol(f"a frame of kind {kind}")

    async def _reply(self, number: int, body: bytes) -> None:
        answer = await self._answer(body)
        await asyncio.shield(self._spawn(self._send(Kind.ANSWER, number, answer)))  # never half a message

    async def _send(self, kind: Kind, number: int, body: bytes, *, is_in_turn: bool = False) -> None:
        """Sends a short message at once. Long ones take turns, and short ones pass between their parts."""
        if len(body) <= PART_BYTES and not is_in_turn:
            self._write(kind, number, body)
            return
        async with self._long_message:
            for start in range(0, len(body) or 1, PART_BYTES):
                end = start + PART_BYTES
                self._write(kind, number, body[start:end], has_more=end < len(body))
                await self._writer.drain()
                self.progress += 1
                await asyncio.sleep(0)

    def _write(self, kind: Kind, number: int, body: bytes, *, has_more: bool = False) -> None:
        if self._writer.transport.get_write_buffer_size() > MAX_UNSENT_BYTES:
            self.end("The other end has stopped reading.")
        if not self.ended.done() and not self._writer.is_closing():
            self._writer.write(HEADER.pack(kind, has_more, number, len(body)) + body)

    def _spawn(self, work: Awaitable[None]) -> asyncio.Task[None]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        with contextlib.suppress(asyncio.CancelledError):
            error = task.exception()
            if isinstance(error, EOFError | OSError):
                self.end("The link was closed.")
            elif isinstance(error, BrokenProtocol):
                self.end(f"The other end sent {error}.")
            elif error:
                self.end(f"The link failed: {error!r:.200}")
