"""The program in the PTY."""

import contextlib
import os
import select
import signal
import termios
import time

from ptyprocess import PtyProcess

from ..characters import whole_length
from ..protocol import MAX_OUTPUT

# A PTY hands over 4 KiB at most in one read. Output that looks like bulk is gathered for a
# moment, since each frame costs the server and the browser far more than each byte.
BULK_BYTES = 1024
BULK_GAP_S = 0.001
GATHER_S = 0.004

IUTF8 = 0x4000  # the same on Linux and macOS; `termios` names it from Python 3.13


class Program:
    def __init__(self, argv: list[str], env: dict[str, str], cols: int, rows: int) -> None:
        self._process = PtyProcess.spawn(argv, env=env, dimensions=(rows, cols), preexec_fn=_prepare_child)
        self.pid: int = self._process.pid
        self.fd: int = self._process.fd
        os.set_blocking(self.fd, False)
        self.has_terminal = True  # until every process has closed its end
        self.ended = False
        self.exit_code: int | None = None
        self.signal: int | None = None
        # Reused: a new buffer for each short read fragments the heap by megabytes.
        self._buffer = memoryview(bytearray(MAX_OUTPUT))
        self._filled = 0  # between reads, the start of an unfinished character
        self._last_output = 0.0

    def read(self) -> bytes:
        """What the program has written, in whole characters; at most MAX_OUTPUT bytes."""
        began = time.monotonic()
        self._fill()
        if self._filled >= BULK_BYTES or began - self._last_output < BULK_GAP_S:
            self._gather(began + GATHER_S)
        self._last_output = time.monotonic()
        data = bytes(self._buffer[: self._filled])
        length = whole_length(data)
        self._filled -= length
        self._buffer[: self._filled] = data[length:]
        return data[:length]

    def write(self, data: bytes | bytearray) -> int:
        """Returns how much of `data` is dealt with."""
        self._last_output = 0.0  # an echo is no part of a burst, and must not wait
        try:
            return os.write(self.fd, data)
        except BlockingIOError:
            return 0
        except OSError:  # nobody is left to read it
            return len(data)

    def resize(self, cols: int, rows: int) -> None:
        with contextlib.suppress(OSError):  # macOS refuses once the program has gone
            self._process.setwinsize(rows, cols)

    def reap(self) -> None:
        """Collects every child that has ended, adopted orphans included."""
        with contextlib.suppress(ChildProcessError):
            while True:
                pid, status = os.waitpid(-1, os.WNOHANG)
                if pid == 0:
                    return
                if pid == self.pid and not self.ended:
                    self.ended = True
                    if os.WIFSIGNALED(status):
                        self.signal = os.WTERMSIG(status)
                    else:
                        self.exit_code = os.WEXITSTATUS(status)

    def _gather(self, deadline: float) -> None:
        while self._filled < MAX_OUTPUT and self.has_terminal and time.monotonic() < deadline:
            if not self._fill() and not select.select([self.fd], [], [], BULK_GAP_S)[0]:
                return

    def _fill(self) -> int:
        try:
            count = os.readv(self.fd, [self._buffer[self._filled :]])
        except BlockingIOError:
            return 0
        except OSError:  # Linux reports the end as EIO, macOS as an empty read
            count = 0
        if not count:
            self.has_terminal = False
        self._filled += count
        return count


def _prepare_child() -> None:
    """Resets signals and terminal modes in the child.

    An ignored signal would stay ignored across exec, and Python itself ignores SIGPIPE.
    """
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
        signal.signal(number, signal.SIG_DFL)
    # So that Backspace erases a whole character in a program that reads lines.
    attributes = termios.tcgetattr(0)
    attributes[0] |= IUTF8
    termios.tcsetattr(0, termios.TCSANOW, attributes)
