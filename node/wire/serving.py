"""`commander node`: serves this machine's operations on standard input and output, until that link ends."""

import asyncio
import contextlib
import functools
import logging
import os
import re
import socket
import stat
import sys
import time
from pathlib import Path
from typing import IO, NoReturn, cast

import msgspec

from common import home
from common.errors import Refusal
from common.files import writing
from node.git import jobs
from node.operations import Node
from node.wire import catalogue, detached, greeting, hooks, leading, messages, terminals
from node.wire.data import Hello, Welcome
from node.wire.link import Link
from node.wire.threads import on_own_thread

HELLO = "hello"
KEY = re.compile(r"[0-9a-f]{8,32}")
LOG_FILE = "node.log"
JOBS_FOLDER = "jobs-v1"
USAGE = """\
usage: commander node

Runs agents on this machine for a Commander server, which talks to it on standard input and output.
Do not run it by hand: give the server a command that does, such as `ssh build commander node`.
That command must not make a terminal, as -t does."""


class NodeServer:
    """The node's end of one link."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._node: Node | None = None
        self._operations: dict[str, catalogue.Operation] = {}
        self._terminals = terminals.ServedTerminals()
        self._held = contextlib.ExitStack()  # until the process ends
        self.link = Link(reader, writer, answer=self._answer, on_notice=self._terminals.on_notice)

    async def _answer(self, body: bytes) -> bytes:
        return await messages.answer_with(self._do(messages.read_call(body)))

    async def _do(self, call: messages.Call) -> object:
        if self._node is None:
            hello = msgspec.convert(call.arguments["hello"], Hello)
            return await on_own_thread(lambda: self._begin(hello))
        if call.name == terminals.ATTACH:
            return await self._terminals.attach(self.link, self._node.launches, **call.arguments)
        if call.name in detached.OPERATIONS:
            own_home = self._node.home
            return messages.Packed(await on_own_thread(lambda: detached.answer(own_home, call)))
        return await on_own_thread(functools.partial(self._operations[call.name].perform, call.arguments))

    def _begin(self, hello: Hello) -> Welcome:
        if not KEY.fullmatch(hello.key):
            raise Refusal("A host's key is 8 to 32 hexadecimal digits.")
        with writing():
            node = Node(home.private_folder(home_for(hello.key)))
            logging.basicConfig(filename=node.home / LOG_FILE, format="%(asctime)s %(name)s: %(message)s")
            if hello.leads:
                self._held.enter_context(leading.taking_over(node.home))
                jobs.take_over(home.private_folder(node.home / JOBS_FOLDER))
                self._held.enter_context(node.launches.receive_telemetry())
                forward = functools.partial(hooks.forward, self.link)
                self._held.enter_context(node.launches.listen_for_hooks(forward))
        self._node, self._operations = node, catalogue.operations_of(node)
        return Welcome(str(node.home), node.python, sys.platform, time.time())


def home_for(key: str) -> Path:
    """Beside a server's home and not in it, so that a server on this machine never backs it up."""
    servers = home.locate()
    return servers.with_name(f"{servers.name}-node") / key


async def _writer_on(outgoing: IO[bytes]) -> asyncio.StreamWriter:
    """asyncio takes a readable pipe for a closed one, which is wrong of a socket that is also our input."""
    if stat.S_ISSOCK(os.fstat(outgoing.fileno()).st_mode):
        _, writer = await asyncio.open_connection(sock=socket.socket(fileno=os.dup(outgoing.fileno())))
        cast(asyncio.Transport, writer.transport).pause_reading()
        return writer
    loop, protocol = asyncio.get_running_loop(), asyncio.StreamReaderProtocol(asyncio.StreamReader())
    transport, _ = await loop.connect_write_pipe(lambda: protocol, outgoing)
    return asyncio.StreamWriter(transport, protocol, None, loop)


async def _serve() -> None:
    # The link gets descriptors of its own, so that nothing which is printed or started here can disturb it.
    incoming, outgoing = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    reader, writer = asyncio.StreamReader(), await _writer_on(outgoing)
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), incoming)
    writer.write(greeting.line())
    await NodeServer(reader, writer).link.ended
    try:
        jobs.end_noted()
    finally:  # with no other tidying: to its agents, a node that has gone looks like a stopped server
        os._exit(0)


def main(arguments: list[str]) -> NoReturn:
    if arguments or sys.stdin.isatty():
        is_help = arguments in (["-h"], ["--help"])
        print(USAGE, file=sys.stdout if is_help else sys.stderr)
        sys.exit(0 if is_help else 2)
    os.chdir("/")
    asyncio.run(_serve())
    sys.exit(0)
