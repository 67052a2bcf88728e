"""The line that a node prints first. It must keep its shape in every version."""

import asyncio
import re

from node.wire.catalogue import code_version
from node.wire.data import HostUnreachable, NodeDiffers

PROTOCOL = 1
LINE = re.compile(rb"commander-node (\d+) (\w+)\n")
MAX_LINES_BEFORE = 1000  # a shell's start-up files may print first


def line() -> bytes:
    return f"\ncommander-node {PROTOCOL} {code_version()}\n".encode()


async def expect(reader: asyncio.StreamReader) -> None:
    """Reads up to the end of a node's greeting. Raises EOFError if none comes."""
    for _ in range(MAX_LINES_BEFORE):
        try:
            printed = await reader.readuntil(b"\n")
        except asyncio.LimitOverrunError:
            break
        if found := LINE.fullmatch(printed):
            if found.groups() != (str(PROTOCOL).encode(), code_version().encode()):
                raise NodeDiffers("The node there is of another version of Commander than this server.")
            return
    raise HostUnreachable("The command prints something else than a node's greeting.")
