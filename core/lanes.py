"""Keeps a loop that all machines share from waiting for any one host."""

import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any

from django.db import connections

logger = logging.getLogger(__name__)

Work = Callable[[], object]
Piece = tuple[Work, Future[Any]]


class Lanes:
    """Does each lane's work in order, on a thread that lasts only while there is some."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._waiting: dict[Hashable, dict[Hashable, Piece]] = {}  # by lane, and then by key

    def run(self, lane: Hashable | None, key: Hashable, work: Work) -> Future[Any]:
        """Does `work` at once if `lane` is None, as the server's own machine's `host_id` is.

        Otherwise it waits its turn, in place of any that waits with the same key. Since that may take long,
        it should read its rows when it begins. The future gets its result, or None if it fails.
        """
        result: Future[Any] = Future()
        if lane is None:
            result.set_result(work())
            return result
        with self._lock:
            if lane not in self._waiting:
                threading.Thread(target=self._work_through, args=[lane], name=self._name, daemon=True).start()
            waiting = self._waiting.setdefault(lane, {})
            if key in waiting:
                _, result = waiting[key]
            waiting[key] = work, result
        return result

    def _work_through(self, lane: Hashable) -> None:
        while piece := self._next_in(lane):
            (work, result), outcome = piece, None
            try:
                outcome = work()
            except Exception:
                logger.exception("The %s failed", self._name)
            finally:
                connections.close_all()
                result.set_result(outcome)

    def _next_in(self, lane: Hashable) -> Piece | None:
        with self._lock:
            if waiting := self._waiting[lane]:
                return waiting.pop(next(iter(waiting)))
            del self._waiting[lane]
            return None
