"""The stream to one viewer, and its flow control."""

import time
from collections import deque

from ..characters import split
from ..protocol import MAX_OUTPUT, SIZE, WINDOW, FrameKind
from .connection import Connection

SILENCE_S = 0.5


class ViewerStream:
    """The output on its way to one viewer.

    A viewer is live, waiting (its window is full) or stale (it is owed a snapshot).

    The backlog holds one snapshot or one read at most: while there is one, the holder either
    stops reading the program or drops it.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._backlog: deque[bytes] = deque()
        self._unacked = 0
        self._heard_at = 0.0
        self._told_owner = False
        self.stale = True

    def patience(self, now: float) -> float:
        """For how much longer this viewer holds the program back."""
        return max(self._heard_at + SILENCE_S - now, 0.0) if self._backlog else 0.0

    def ack(self, count: int) -> None:
        if count and self._unacked:
            self._unacked = max(self._unacked - count, 0)
            self._heard_at = time.monotonic()

    def offer(self, data: bytes) -> None:
        if self._backlog:
            self.invalidate()
        elif not self.stale:
            self.append(data)

    def append(self, data: bytes) -> None:
        self._backlog.extend(split(data, MAX_OUTPUT))
        self._heard_at = time.monotonic()  # silence counts from when there is something to wait on
        self.flush()

    def invalidate(self) -> None:
        self._backlog.clear()
        self.stale = True

    def is_ready_for_snapshot(self) -> bool:
        return self.stale and self._has_room(MAX_OUTPUT)

    def restart(self, snapshot: bytes, size: tuple[int, int], owner: bool) -> None:
        self.stale = False
        self._told_owner = owner
        self._connection.send(FrameKind.SNAPSHOT, SIZE.pack(*size, owner))
        self.append(snapshot)

    def tell_owner(self, owner: bool) -> None:
        if owner != self._told_owner and not self.stale and len(self._connection.outbox) < WINDOW:
            self._told_owner = owner
            self._connection.send(FrameKind.OWNER, bytes([owner]))

    def flush(self, *, past_window: bool = False) -> None:
        while self._backlog and (past_window or self._has_room(len(self._backlog[0]))):
            data = self._backlog.popleft()
            self._unacked += len(data)
            self._connection.send(FrameKind.OUTPUT, data)

    def _has_room(self, length: int) -> bool:
        # The outbox counts too: a client may acknowledge what it never read.
        return self._unacked + length <= WINDOW and len(self._connection.outbox) < WINDOW
