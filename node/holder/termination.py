"""Ends a tree of processes with ever harder signals."""

import contextlib
import os
import signal
import time
from collections.abc import Callable

TICK_S = 0.02
# SIGTERM comes alone at first, so that a program that handles only it can clean up.
# Interactive shells ignore it and leave on SIGHUP.
HANG_UP_AFTER_S = 0.5
KILL_AFTER_S = 3.0
GIVE_UP_AFTER_S = 8.0  # on a process of another user, or one stuck in the kernel


class Termination:
    """The ending of one process tree.

    `survivors` lists the pids that are left. Call `finish`, or `advance` each TICK_S.
    """

    def __init__(self, survivors: Callable[[], list[int]]) -> None:
        self._survivors = survivors
        self._began = time.monotonic()
        self._next_look = self._began
        self._hung_up = False
        self._was_empty = False
        _send(survivors(), signal.SIGTERM, signal.SIGCONT)

    def finish(self) -> None:
        while not self.advance():
            time.sleep(TICK_S)

    def advance(self) -> bool:
        """Sends the signals that are due.

        Never blocks. Returns True once there is nothing left to wait for.
        """
        now = time.monotonic()
        if now < self._next_look:
            return False
        self._next_look = now + TICK_S
        pids = self._survivors()
        # One look can miss a process that forks and exits while the list is being read.
        if not pids and self._was_empty:
            return True
        self._was_empty = not pids
        elapsed = now - self._began
        if elapsed >= KILL_AFTER_S:
            _send(pids, signal.SIGKILL)
        elif elapsed >= HANG_UP_AFTER_S and not self._hung_up:
            self._hung_up = True
            _send(pids, signal.SIGHUP, signal.SIGCONT)
        return elapsed >= GIVE_UP_AFTER_S


def _send(pids: list[int], *numbers: signal.Signals) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            for number in numbers:
                os.kill(pid, number)
