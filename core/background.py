"""Background work that lives as long as the server does."""

import contextlib
import logging
import re
import threading
import time
import traceback
from collections.abc import Callable, Iterator

from django.db import connections

logger = logging.getLogger(__name__)

Service = Callable[[], contextlib.AbstractContextManager[object]]
RETRY_S = 1.0

services: list[Service] = []  # set in commander_site.wiring


@contextlib.contextmanager
def running() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for service in services:
            stack.enter_context(service())
        yield


class Loop:
    """A thread that repeats `step`, which returns how long to wait. A failure does not end it."""

    def __init__(self, name: str, step: Callable[[], float], *, gather_s: float = 0.0) -> None:
        """Makes a loop that, once woken, waits `gather_s` for more wakes.

        Busy agents would wake it without a pause.
        """
        self._gather_s = gather_s
        self._name = name
        self._step = step
        self._woken = threading.Event()
        self._stopping = threading.Event()

    def wake(self) -> None:
        self._woken.set()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self._stopping.clear()
        thread = threading.Thread(target=self._repeat, name=self._name, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            self.wake()
            thread.join(timeout=5)
            self.close()

    def close(self) -> None:
        """Lets go of what the steps have used, once the loop has stopped."""

    def _repeat(self) -> None:
        logged: set[object] = set()  # the failures since the last step that worked
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                pause = self._step()
            except Exception as error:
                if (failure := _identity(error)) not in logged:
                    logger.exception("The %s failed, and keeps trying", self._name)
                    logged.add(failure)
                connections.close_all()  # the next step reconnects
                self._stopping.wait(RETRY_S)
            else:
                logged.clear()
                due_at = time.monotonic() + pause
                if self._woken.wait(pause):
                    self._stopping.wait(min(self._gather_s, max(due_at - time.monotonic(), 0)))
        connections.close_all()


def _identity(error: Exception) -> object:
    """What tells one failure from another: its type, its way through the code, and its words less numbers."""
    way = tuple((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
    return type(error), way, re.sub(r"\w*\d\w*", "", str(error))
