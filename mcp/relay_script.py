"""Stands between the CLI and a stdio server, and restarts the server with a new token between calls.

    python -I -S mcp-relay.py PLAN COMMAND [ARGUMENT…]

The CLI never restarts a stdio server, and a running process cannot be given another variable. PLAN is JSON:
the server's `slug`, and the `lease` of the token that is in the environment. Each launch gets its own copy,
beside its hook.py. It may use the standard library only.
"""

import asyncio
import contextlib
import json
import os
import signal
import sys
import time
import traceback
from asyncio.subprocess import PIPE, Process
from collections.abc import Coroutine
from typing import Any

FORMAT = 1
HOOK = os.path.join(os.path.dirname(__file__), "hook.py")
MAX_LINE_BYTES = 1 << 30
STOP_S, START_S, RETRY_S, SETTLE_S = 2, 60, 5, 5
REPLAY_ID = "commander-replay-"
CANCELLED, LISTEN = "notifications/cancelled", "subscriptions/listen"
SETUP = ("initialize", "notifications/initialized", "logging/setLevel", "resources/subscribe")
NOT_CALLS = (LISTEN, "server/discover")  # these may never be answered

Message = dict[str, Any]


class RelayFailure(Exception):
    """The server could not be restarted or reached. The text answers the call that met it."""


def parsed(line: bytes) -> Message:
    """The message on a line. Empty if it holds none, such as a server's stray log."""
    with contextlib.suppress(ValueError, RecursionError):
        message = json.loads(line)
        if isinstance(message, dict) and isinstance(message.get("id", 0), int | str):
            return message
    return {}


def encoded(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"


def tell_cli(line: bytes) -> None:
    with contextlib.suppress(BrokenPipeError):  # the end of its input follows
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()


def fail(request_id: object, cause: str) -> None:
    tell_cli(encoded({"jsonrpc": "2.0", "id": request_id, "error": {"code": -32603, "message": cause}}))


async def ask_commander(event: str, payload: Message, *, waits: bool) -> Message:
    """Unless it `waits`, the answer is empty while Commander is down."""
    command = [sys.executable, "-I", "-S", HOOK, event, *(["wait"] if waits else [])]
    hook = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
    return parsed((await hook.communicate(encoded({"format": FORMAT, **payload})))[0])


class Relay:
    """Passes messages between the CLI and the server."""

    def __init__(self, plan: Message, command: list[str]) -> None:
        self.slug, self.lease, self.command = plan["slug"], plan["lease"], command
        self.server: Process | None = None
        self.has_worked = False
        self.retry_at = self.settled_at = 0.0
        self.setup: dict[object, Message] = {}  # what a new server must be told again
        self.held: dict[object, tuple[Message, bytes]] = {}  # requests that no server has seen yet
        self.in_flight: set[object] = set()
        self.asked: set[object] = set()  # the present server's own requests
        self.replayed: asyncio.Queue[Message] = asyncio.Queue()
        self.changed, self.ended = asyncio.Event(), asyncio.Event()
        self.tasks: set[asyncio.Task[object]] = set()

    async def run(self) -> None:
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(ending, self.ended.set)
        for job in (self.read_cli(), self.pass_requests()):
            self.spawn(job)
        await self.ended.wait()
        for task in self.tasks:
            task.cancel()
        await self.stop_server(patience_s=0)  # the CLI gives this process little time
        os._exit(0)  # a thread may still be reading

    def spawn(self, job: Coroutine[Any, Any, object]) -> None:
        def done(task: asyncio.Task[object]) -> None:
            self.tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                traceback.print_exception(error)
                self.ended.set()

        self.tasks.add(task := asyncio.create_task(job))
        task.add_done_callback(done)

    async def read_cli(self) -> None:
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            message = parsed(line)
            if "method" in message and "id" in message:
                self.held[message["id"]] = message, line
            elif "id" not in message or message["id"] in self.asked:
                self.asked.discard(message.get("id"))
                self.note(message)
                self.tell_server(line)
            self.changed.set()
        self.ended.set()

    def note(self, message: Message) -> None:
        method, params = message.get("method"), message.get("params") or {}
        if method in SETUP:
            self.setup[method, params.get("uri")] = message
        elif method == "resources/unsubscribe":
            self.setup.pop(("resources/subscribe", params.get("uri")), None)
        elif method == LISTEN:
            self.setup[message.get("id")] = message
        elif method == CANCELLED:
            self.in_flight.discard(params.get("requestId"))
            self.held.pop(params.get("requestId"), None)
            self.setup.pop(params.get("requestId"), None)

    def tell_server(self, line: bytes) -> None:
        if self.server and self.server.stdin:
            self.server.stdin.write(line)

    async def read_server(self, server: Process) -> None:
        assert server.stdout is not None
        while line := await server.stdout.readline():
            if server is not self.server:
                continue
            message = parsed(line)
            if str(message.get("id")).startswith(REPLAY_ID):
                self.replayed.put_nowait(message)
                continue
            if "result" in message or "error" in message:
                self.has_worked |= "result" in message
                self.in_flight.discard(message.get("id"))
                self.setup.pop(message.get("id"), None)  # an answer ends a subscription
                self.changed.set()
            elif "method" in message and "id" in message:
                self.asked.add(message["id"])
            tell_cli(line)
        if server is self.server:  # it ended by itself, as some do when their token has expired
            self.replayed.put_nowait({})
            while self.in_flight:
                fail(self.in_flight.pop(), "The MCP server ended during this call.")
            self.changed.set()
            if not self.has_worked:
                self.ended.set()
            await self.stop_server()

    async def pass_requests(self) -> None:
        while True:
            # With a spent token a request would fail, so it waits for the calls before it.
            while not self.held or (self.in_flight and time.time() > self.lease["spent_at"]):
                self.changed.clear()
                await self.changed.wait()
            request_id, (request, line) = next(iter(self.held.items()))
            try:
                if not self.in_flight:
                    await self.prepare(request["method"])
            except RelayFailure as failure:
                if self.held.pop(request_id, None):
                    fail(request_id, str(failure))
                continue
            if self.held.pop(request_id, None):  # unless it was cancelled meanwhile
                self.note(request)
                if request["method"] not in NOT_CALLS:
                    self.in_flight.add(request_id)
                self.tell_server(line)

    async def prepare(self, method: str) -> None:
        # A new server may announce new tools. If listing them replaced it, that would never end.
        is_echo = method.endswith("/list") and time.time() < self.settled_at
        if time.time() > self.lease["renew_at"] and not is_echo and await self.renew():
            await self.stop_server()
            in_use = {"slug": self.slug, "serial": self.lease["serial"]}
            self.spawn(ask_commander("McpTokenInUse", in_use, waits=True))
        if self.server is None:
            await self.start_server()

    async def renew(self) -> bool:
        """While the old token lasts, a failure costs nothing."""
        is_spent = time.time() > self.lease["spent_at"]
        if not is_spent and time.time() < self.retry_at:
            return False
        answer = await ask_commander("McpToken", {"slug": self.slug}, waits=is_spent)
        if "lease" in answer:
            self.lease = answer["lease"]
            os.environ.update(answer["variables"])
        elif is_spent:
            raise RelayFailure(f"The MCP server's token has expired. {answer.get('refused', '')}".strip())
        else:
            self.retry_at = time.time() + RETRY_S
        return "lease" in answer

    async def start_server(self) -> None:
        try:
            # A group of its own, since a launcher such as npx may not pass a signal on.
            self.server = await asyncio.create_subprocess_exec(
                *self.command, stdin=PIPE, stdout=PIPE, limit=MAX_LINE_BYTES, process_group=0
            )
        except OSError as error:
            raise RelayFailure(f"Cannot run {self.command[0]}: {error.strerror}.") from None
        self.asked, self.replayed = set(), asyncio.Queue()
        self.spawn(self.read_server(self.server))
        try:
            await asyncio.wait_for(self.replay(), START_S)
        except TimeoutError:
            await self.stop_server()
        if self.server is None:
            raise RelayFailure("The MCP server did not start again. The next call makes another try.")
        self.settled_at = time.time() + SETTLE_S

    async def replay(self) -> None:
        for number, message in enumerate(list(self.setup.values())):
            if "id" not in message or message["method"] == LISTEN:
                self.tell_server(encoded(message))
            elif self.server:
                self.tell_server(encoded(message | {"id": f"{REPLAY_ID}{number}"}))
                if "result" not in await self.replayed.get() and message["method"] == "initialize":
                    await self.stop_server()

    async def stop_server(self, patience_s: float = STOP_S) -> None:
        """As the protocol asks: the end of its input, then SIGTERM, then SIGKILL."""
        server, self.server = self.server, None
        if server and server.stdin:
            server.stdin.close()
            for wait_s, ending in ((patience_s, signal.SIGTERM), (STOP_S, signal.SIGKILL)):
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(server.wait(), wait_s)
                with contextlib.suppress(OSError):
                    os.killpg(server.pid, ending)


if __name__ == "__main__":
    asyncio.run(Relay(json.loads(sys.argv[1]), sys.argv[2:]).run())
