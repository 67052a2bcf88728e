"""Background work that lives as long as the server does."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator

from django.db import connections

logger = logging.getLogger(__name__)

Service = Callable[[], contextlib.AbstractContextManager[object]]
RETRY_S = 1.0

_services: list[Service] = []


def register(service: Service, *, first: bool = False) -> None:
    """The `first` starts before the server has a second thread."""
    _services.insert(0 if first else len(_services), service)


@contextlib.contextmanager
def running() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for service in _services:
            stack.enter_context(service())
        yield


class Loop:
    """A thread that repeats `step`, which returns how long to wait. A failure does not end it."""

    def __init__(self, name: str, step: Callable[[], float], *, gather_s: float = 0.0) -> None:
        """After a wake, it waits `gather_s` for more. Busy agents would wake it without a pause."""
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

    def _repeat(self) -> None:
        was_failing = False
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                pause = self._step()
            except Exception:
                if not was_failing:
                    logger.exception("The %s failed, and keeps trying", self._name)
                was_failing = True
                connections.close_all()  # the next step reconnects
                self._stopping.wait(RETRY_S)
            else:
                was_failing = False
                due_at = time.monotonic() + pause
                if self._woken.wait(pause):
                    self._stopping.wait(min(self._gather_s, max(due_at - time.monotonic(), 0)))
        connections.close_all()
