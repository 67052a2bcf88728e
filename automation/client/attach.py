"""`commander attach`: a session's terminal in this one."""

import asyncio
import codecs
import contextlib
import json
import os
import signal
import sys
import termios
import time
import tty
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from automation.client import sessions, streams, text
from automation.client.exits import Exit, Failure
from automation.client.server import RESTART_S, RETRY_S, Server

KEYBOARD = 0
FINAL_CLOSES = {4401: "The token is no longer valid.", 4404: "The session has been deleted."}


def perform(options: Namespace) -> Exit:
    server = Server()
    row = sessions.find(server, options.session)
    if row["status"] != "running":
        raise Failure(f"Session {row['id']} is not running. Launch it at {server.link(row['id'])}.")
    if not (os.isatty(KEYBOARD) and sys.stdout.isatty()):
        raise Failure("It needs a terminal. Over SSH, use `ssh -t`.", Exit.MISUSED)
    with _raw_terminal():
        farewell = asyncio.run(Attachment(server, row["id"], options.detach_key).run())
    text.tell(farewell)
    return Exit.DONE


@contextlib.contextmanager
def _raw_terminal() -> Iterator[None]:
    before = termios.tcgetattr(KEYBOARD)
    tty.setraw(KEYBOARD)
    try:
        yield
    finally:
        with contextlib.suppress(OSError, termios.error):  # the terminal may be gone
            _draw(streams.RESTORE)
            termios.tcsetattr(KEYBOARD, termios.TCSAFLUSH, before)


def _draw(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


class Attachment:
    def __init__(self, server: Server, session_id: int, detach_letter: str) -> None:
        self._server = server
        self._session_id = session_id
        self._detach_key = streams.detach_pattern(detach_letter)
        self._title = f"\x1b]0;Session {session_id}: Ctrl+{detach_letter} detaches\x07".encode()
        self._keys = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._outbox: asyncio.Queue[str] | None = None  # while disconnected, keys are dropped
        self._detached = asyncio.Event()

    async def run(self) -> str:
        """Returns what to say at the end."""
        loop = asyncio.get_running_loop()
        loop.add_reader(KEYBOARD, self._read_keys)
        loop.add_signal_handler(signal.SIGWINCH, self._send_size)
        for ending in (signal.SIGTERM, signal.SIGHUP):
            loop.add_signal_handler(ending, self._detached.set)
        connected = asyncio.create_task(self._stay_connected())
        detached = asyncio.create_task(self._detached.wait())
        await asyncio.wait([connected, detached], return_when=asyncio.FIRST_COMPLETED)
        loop.remove_reader(KEYBOARD)
        if connected.done():
            return connected.result()
        if self._outbox:  # keys that came just before the one that detaches
            await asyncio.wait([asyncio.create_task(self._outbox.join())], timeout=1)
        return f"Detached. Session {self._session_id} goes on."

    def _post(self, kind: str, **fields: Any) -> None:
        if self._outbox:
            self._outbox.put_nowait(json.dumps({"type": kind, **fields}))

    def _read_keys(self) -> None:
        try:
            data = os.read(KEYBOARD, 32 * 1024)
        except OSError:
            data = b""
        detaches = self._detach_key.search(data)
        if keys := self._keys.decode(data[: detaches.start()] if detaches else data):
            self._post("input", data=keys)
        if detaches or not data:
            self._detached.set()

    def _send_size(self) -> None:
        size = os.get_terminal_size(KEYBOARD)
        if size.columns and size.lines:
            self._post("resize", cols=size.columns, rows=size.lines, claim=True)

    async def _stay_connected(self) -> str:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < RESTART_S:
            address = self._server.address
            try:
                async with connect(
                    f"ws{address.url.removeprefix('http')}/ws?session={self._session_id}",
                    additional_headers={"Authorization": f"Bearer {address.token}"},
                    proxy=None if address.is_local else True,
                    max_size=None,
                    close_timeout=0.5,
                ) as socket:
                    return await self._relay(socket)
            except ConnectionClosed as closed:
                if closed.rcvd and closed.rcvd.code in FINAL_CLOSES:
                    raise Failure(FINAL_CLOSES[closed.rcvd.code]) from None
                last_seen = time.monotonic()
                _draw(b"\x18\x1b[999;1H\x1b[0;7m Connection lost. Reconnecting... \x1b[0m")
            except InvalidStatus as refusal:
                if refusal.response.status_code < 500:
                    raise Failure(f"The terminal's socket was refused ({refusal}).") from None
            except (OSError, WebSocketException):
                pass
            await asyncio.sleep(RETRY_S)
            self._server.rediscover()
        raise Failure(
            f"The server has been away for {RESTART_S:g} seconds. Attach again later.", Exit.NO_SERVER
        )

    async def _relay(self, socket: ClientConnection) -> str:
        self._outbox = asyncio.Queue()
        sender = asyncio.create_task(_drain(self._outbox, socket))
        output, has_claimed = streams.QueryFilter(), False
        _draw(self._title)
        try:
            while True:
                message = await socket.recv()
                if isinstance(message, bytes):
                    _draw(output.feed(message))
                    self._post("ack", bytes=len(message))
                    continue
                frame = json.loads(message)
                if frame["type"] == "snapshot" and not has_claimed:
                    has_claimed = True
                    self._send_size()
                elif frame["type"] == "session_dead":
                    return f"The session has ended. {frame['message']}"
                elif frame["type"] == "error" and frame["code"] == "INCOMPATIBLE":
                    raise Failure(frame["error"])
        finally:
            self._outbox = None
            sender.cancel()


async def _drain(outbox: asyncio.Queue[str], socket: ClientConnection) -> None:
    with contextlib.suppress(ConnectionClosed):  # the reader hears of it too
        while True:
            await socket.send(await outbox.get())
            outbox.task_done()
