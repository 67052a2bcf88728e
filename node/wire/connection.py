"""The server's end of one link: it runs a host's command, and talks to the node behind it."""

import asyncio
import contextlib
import functools
import os
import signal
import socket
import threading
from collections.abc import Coroutine, Mapping, Sequence
from typing import Any, TypeVar

from common import processes
from common.errors import Unavailable
from node.holder.viewer import ViewerSink
from node.launches.data import HookAnswerer, TerminalAttachment
from node.wire import greeting, hooks, limits, messages
from node.wire.data import Hello, HostUnreachable, Welcome
from node.wire.link import BrokenProtocol
from node.wire.serving import HELLO
from node.wire.terminals import RemoteTerminals
from node.wire.threads import on_own_thread
from node.wire.watched_link import WatchedLink

Result = TypeVar("Result")

START_TIMEOUT_S = 30.0
LAST_WORDS_BYTES = 1000
LAST_WORDS_S = 1.0
# A node may send this many hook calls at once, and then that many a second.
HOOK_BURST, HOOKS_A_SECOND = 500, 100
MAX_OPEN_HOOK_BYTES = 128 << 20

_loop_lock = threading.Lock()


@functools.cache
def _started_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="links", daemon=True).start()
    return loop


def _on_links_loop(work: Coroutine[Any, Any, Result]) -> Result:
    with _loop_lock:
        loop = _started_loop()
    return asyncio.run_coroutine_threadsafe(work, loop).result()


class Connection:
    """A running command with a node behind it. Any thread may use it, and it is never opened again.

    With an `answerer` the node leads. Without, it only does what it is asked, beside the one that leads.
    """

    welcome: Welcome
    _link: WatchedLink

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        *,
        key: str,
        answerer: HookAnswerer | None = None,
    ) -> None:
        """Raises HostUnreachable, with what the command printed, if no node answers."""
        self.has_ended = threading.Event()
        self.reason = ""  # why it ended
        self._answerer = answerer
        self._terminals = RemoteTerminals()
        self._last_words = b""
        self._hooks_clear_at = 0.0
        self._open_hook_bytes = 0
        _on_links_loop(self._open(command, env, Hello(key, leads=answerer is not None)))

    @property
    def is_open(self) -> bool:
        return not self._link.ended.done()

    def call(self, name: str, arguments: Mapping[str, object], expected: Any) -> Any:
        asking = self._link.call(messages.pack_call(name, **arguments), limits.of(name, arguments))
        return messages.read_answer(_on_links_loop(asking), expected)

    async def attach(self, launch_id: str, sink: ViewerSink) -> TerminalAttachment | None:
        return await self._terminals.attach(self._link, launch_id, sink)

    def end(self) -> None:
        """Ends the link without waiting. The host's agents go on."""
        self._link.ended.get_loop().call_soon_threadsafe(self._link.end, "The server closed the link.")

    def close(self) -> None:
        """Ends the link, and returns once the command has gone."""
        self.end()
        self.has_ended.wait()

    async def _open(self, command: Sequence[str], env: Mapping[str, str], hello: Hello) -> None:
        (stream, far_stream), (errors, far_errors) = socket.socketpair(), socket.socketpair()
        reader, self._writer = await asyncio.open_connection(sock=stream)
        self._listening = asyncio.create_task(self._keep_last_words(errors))
        try:
            with far_stream, far_errors:
                self._process = processes.start_on(
                    command, env=env, stream=far_stream.fileno(), errors=far_errors.fileno()
                )
        except (OSError, ValueError) as error:
            self._writer.close()
            raise HostUnreachable(f"The host's command could not be started: {error}.") from error
        try:
            async with asyncio.timeout(START_TIMEOUT_S):
                await self._greet(reader, hello)
        except (EOFError, ConnectionError):
            raise HostUnreachable(await self._finish("The host's command ended.")) from None
        except TimeoutError:
            reason = f"No node answered in {START_TIMEOUT_S:g} seconds."
            raise HostUnreachable(await self._finish(reason)) from None
        except Exception:
            await self._finish("")
            raise
        self._watching = asyncio.create_task(self._finish_with_link())

    async def _greet(self, reader: asyncio.StreamReader, hello: Hello) -> None:
        await greeting.expect(reader)
        self._link = WatchedLink(
            reader, self._writer, answer=self._answer, on_notice=self._terminals.on_notice
        )
        answer = await self._link.call(
            messages.pack_call(HELLO, hello=hello), limits.Limit(idle_s=START_TIMEOUT_S)
        )
        self.welcome = messages.read_answer(answer, Welcome)

    async def _answer(self, body: bytes) -> bytes:
        self._open_hook_bytes += len(body)
        try:
            if self._open_hook_bytes > MAX_OPEN_HOOK_BYTES:  # with no answer, the script calls again
                return messages.pack_refusal(Unavailable("This host's waiting hooks are too large."))
            return await self._answer_hook(messages.read_call(body))
        finally:
            self._open_hook_bytes -= len(body)

    async def _answer_hook(self, call: messages.Call) -> bytes:
        if call.name != hooks.HOOK or self._answerer is None or call.arguments.keys() != {"request"}:
            raise BrokenProtocol("a call that a node may not make")
        now = asyncio.get_running_loop().time()
        self._hooks_clear_at = max(self._hooks_clear_at, now) + 1 / HOOKS_A_SECOND
        await asyncio.sleep(self._hooks_clear_at - now - HOOK_BURST / HOOKS_A_SECOND)
        return await messages.answer_with(hooks.answer(self._link, self._answerer, **call.arguments))

    async def _keep_last_words(self, errors: socket.socket) -> None:
        errors.setblocking(False)
        with errors:
            while printed := await asyncio.get_running_loop().sock_recv(errors, 1 << 16):
                self._last_words = (self._last_words + printed)[-LAST_WORDS_BYTES:]
                await asyncio.sleep(0)

    async def _finish_with_link(self) -> None:
        reason = await self._link.ended
        self._terminals.on_link_ended()
        await self._finish(reason)

    async def _finish(self, reason: str) -> str:
        """Ends the command, and returns the reason with the command's last words."""
        self._writer.transport.abort()
        await asyncio.wait([self._listening], timeout=LAST_WORDS_S)
        self._listening.cancel()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        await on_own_thread(self._process.wait)
        words = " ".join(self._last_words.decode(errors="replace").replace("\0", "").split())
        self.reason = f"{reason} It printed: {words}" if words else reason
        self.has_ended.set()
        return self.reason
