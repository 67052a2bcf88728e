"""The frames that pass between a holder and its clients."""

import struct
from enum import IntEnum

VERSION = 1

MAX_INPUT = 1 << 20
MAX_KEY = 255
MAX_REQUEST = MAX_INPUT + 1024
MAX_REPLY = 16 << 20
MAX_OUTPUT = 64 << 10
WINDOW = 256 << 10

HEADER = struct.Struct("!BI")  # kind, length of the payload
HELLO = struct.Struct("!H")  # version
SIZE = struct.Struct("!HH?")  # columns, rows, and "claim" or "owner"
ACK = struct.Struct("!I")  # bytes consumed
TYPE_ONCE = struct.Struct("!dB")  # quiet seconds, length of the key; then the key and the data
SCREEN_VERSION = struct.Struct("!Q")


class FrameKind(IntEnum):
    # HELLO opens both directions, and must keep its shape in every version.
    HELLO = 1

    WATCH = 10
    SCREEN = 11
    TYPE_ONCE = 12
    HAS_TYPED = 13
    STOP = 14
    AWAIT_CHANGE = 15

    INPUT = 20
    RESIZE = 21
    ACK = 22

    RESULT = 30
    REFUSED = 31
    SNAPSHOT = 32
    OUTPUT = 33
    OWNER = 34


class ProtocolError(Exception):
    """The peer sent something that this version does not allow."""


def frame(kind: FrameKind, payload: bytes = b"") -> bytes:
    return HEADER.pack(kind, len(payload)) + payload


def greeting() -> bytes:
    return frame(FrameKind.HELLO, HELLO.pack(VERSION))


def clamp_size(cols: int, rows: int) -> tuple[int, int]:
    """The nearest size that is allowed.

    libghostty can crash on a one-row screen, and a huge one takes hundreds of MB.
    """
    return min(max(cols, 20), 500), min(max(rows, 5), 200)


class FrameReader:
    """Reassembles frames from a byte stream, however it was cut."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[tuple[int, bytes]]:
        """Returns the kind and payload of each frame that `data` completes."""
        buffer = self._buffer
        buffer += data
        frames = []
        offset = 0
        while len(buffer) - offset >= HEADER.size:
            kind, length = HEADER.unpack_from(buffer, offset)
            if length > self._limit:
                raise ProtocolError(f"a frame of {length} bytes is over the limit of {self._limit}")
            start = offset + HEADER.size
            if len(buffer) < start + length:
                break
            offset = start + length
            frames.append((kind, bytes(buffer[start:offset])))
        del buffer[:offset]
        return frames
