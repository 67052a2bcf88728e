"""A WebSocket writes past Twisted's buffer only when that keeps the bytes in order."""

import random

import pytest
from twisted.internet.abstract import FileDescriptor
from twisted.internet.main import CONNECTION_LOST
from twisted.internet.testing import MemoryReactor

from commander_site.web_server.protocols import WebSocket


class NarrowTransport(FileDescriptor):
    """Twisted's own buffering, over a wire that takes `room` more bytes."""

    SEND_LIMIT = 16
    connected = True

    def __init__(self):
        super().__init__(MemoryReactor())
        self.wire, self.room, self.is_broken = b"", 0, False

    def writeSomeData(self, data):  # noqa: N802
        if self.is_broken:
            return CONNECTION_LOST
        taken = bytes(data[: min(self.room, self.SEND_LIMIT)])
        self.wire += taken
        self.room -= len(taken)
        return len(taken)

    @property
    def is_waiting(self):
        return self in self.reactor.getWriters()


@pytest.fixture
def socket():
    socket = WebSocket()
    socket.transport, socket.state = NarrowTransport(), WebSocket.STATE_OPEN
    return socket


@pytest.mark.parametrize("seed", range(5))
def test_bytes_arrive_whole_and_in_order_however_the_client_reads(socket, seed):
    chance, transport, sent = random.Random(seed), socket.transport, b"the handshake"
    transport.write(sent)

    for _ in range(500):
        transport.room = chance.choice([0, 3, 16, 100])
        if chance.random() < 0.4:
            data = chance.randbytes(chance.choice([1, 5, 16, 40]))
            socket.sendData(data)
            sent += data
        elif transport.is_waiting:
            transport.doWrite()
    transport.room = len(sent)
    while transport.is_waiting:
        transport.doWrite()

    assert transport.wire == sent


def test_a_failed_write_is_left_for_the_reactor_to_meet(socket):
    transport = socket.transport
    transport.room = 100
    socket.sendData(b"one")
    assert (transport.wire, transport.is_waiting) == (b"one", False)

    transport.is_broken = True
    socket.sendData(b"two")

    assert transport.is_waiting
    assert transport.doWrite() is CONNECTION_LOST
