"""The one queue of everything that is written to the program."""

import math
import time
from typing import Literal

from common import keystrokes

from ..protocol import MAX_INPUT
from .program import Program

MAX_QUEUED = 2 * MAX_INPUT
WRITE_BYTES = 16 << 10


class Keyboard:
    """The queue of the program's input.

    An entry is queued whole or not at all, so entries never interleave.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self.queued = bytearray()
        self._typed_keys: set[bytes] = set()
        self._person_typed_at = -math.inf

    def enqueue(self, data: bytes) -> bool:
        if len(self.queued) + len(data) > MAX_QUEUED:
            return False
        self.queued += data
        return True

    def take_from_viewer(self, data: bytes) -> None:
        self.enqueue(data)
        if keystrokes.is_from_person(data):
            self._person_typed_at = time.monotonic()

    def type_once(self, key: bytes, data: bytes, quiet_s: float) -> Literal["typed", "duplicate", "busy"]:
        if key in self._typed_keys:
            return "duplicate"
        if time.monotonic() - self._person_typed_at < quiet_s or not self.enqueue(data):
            return "busy"
        self._typed_keys.add(key)
        return "typed"

    def has_typed(self, key: bytes) -> bool:
        return key in self._typed_keys

    def flush(self) -> None:
        if self.queued:
            written = self._program.write(self.queued[:WRITE_BYTES])
            del self.queued[:written]
