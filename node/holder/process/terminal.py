"""The program, its screen and its viewers, kept in step."""

import time

from ..ending import EndingRecord
from ..screen import Screen
from .connection import Connection
from .keyboard import Keyboard
from .program import Program
from .sizing import Sizing
from .viewer_stream import ViewerStream

# More than a PTY can hold. The bound matters only if a writer could not be killed.
MAX_LAST_OUTPUT = 1 << 20


class Terminal:
    def __init__(self, program: Program, size: tuple[int, int]) -> None:
        self._program = program
        self.keyboard = Keyboard(program)
        self.screen = Screen(*size, reply=self.keyboard.enqueue)
        self.sizing = Sizing(size)
        self.viewers: dict[int, ViewerStream] = {}  # by descriptor

    def join(self, connection: Connection) -> None:
        self.viewers[connection.fd] = ViewerStream(connection)
        self.sizing.join(connection.fd)

    def leave(self, connection: Connection) -> None:
        if self.viewers.pop(connection.fd, None):
            self.sizing.leave(connection.fd)

    def patience(self) -> float:
        """For how long the program's output must stay unread, unless a viewer acks sooner."""
        now = time.monotonic()
        longest = 0.0
        for viewer in self.viewers.values():
            longest = max(longest, viewer.patience(now))
        return longest

    def relay_output(self) -> None:
        if data := self._program.read():
            for viewer in self.viewers.values():
                viewer.offer(data)
            self.screen.feed(data)

    def settle(self) -> None:
        """Acts on all that arrived in one turn of the loop, so a storm of resizes costs one."""
        if self.sizing.size != self.screen.size:
            self.screen.resize(*self.sizing.size)
            self._program.resize(*self.sizing.size)
            for viewer in self.viewers.values():
                viewer.invalidate()
        self.keyboard.flush()
        snapshot = b""
        for number, viewer in self.viewers.items():
            owner = number == self.sizing.owner
            if viewer.is_ready_for_snapshot():
                snapshot = snapshot or self.screen.snapshot()
                viewer.restart(snapshot, self.screen.size, owner)
            viewer.tell_owner(owner)
            viewer.flush()

    def conclude(self, *, stopped: bool) -> EndingRecord:
        """Takes the program's last output, and gives every viewer the last screen."""
        last = b""
        while len(last) < MAX_LAST_OUTPUT and (data := self._program.read()):
            last += data
        self.screen.feed(last)
        snapshot = self.screen.snapshot()
        for number, viewer in self.viewers.items():
            if viewer.stale:
                viewer.restart(snapshot, self.screen.size, number == self.sizing.owner)
            else:
                viewer.append(last)
            viewer.flush(past_window=True)
        cols, rows = self.screen.size
        return EndingRecord(
            exit_code=self._program.exit_code,
            signal=self._program.signal,
            stopped=stopped,
            text=self.screen.unwrapped_text(),
            snapshot=snapshot,
            cols=cols,
            rows=rows,
        )
