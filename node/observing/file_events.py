"""Tells listeners when a file in one of their folders changes. It is only a hint: each also walks slowly."""

import logging
import os
import threading
from collections.abc import Callable, Mapping, Set

import watchfiles

logger = logging.getLogger(__name__)

STEP_MS = 20

Listener = Callable[[str], None]  # it is given the file's name, and must not block


class FileEvents:
    """One watcher for all folders, since a user may have only about a hundred."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._folders: dict[Listener, frozenset[str]] = {}
        self._watched: frozenset[str] = frozenset()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    def listen(self, listener: Listener, folders: Set[str]) -> None:
        """Replaces the listener's folders. With none, it is forgotten."""
        existing = frozenset(os.path.realpath(folder) for folder in folders if os.path.isdir(folder))
        with self._lock:
            self._folders = {other: its for other, its in self._folders.items() if other != listener}
            if existing:
                self._folders[listener] = existing
            wanted = frozenset().union(*self._folders.values())
            if wanted != self._watched:
                self._watched = wanted
                self._restart()

    def _restart(self) -> None:
        self._stop.set()
        if self._thread:  # Python cannot exit cleanly while a thread is inside the watcher
            self._thread.join()
        self._stop, self._thread = threading.Event(), None
        if self._watched:
            self._thread = threading.Thread(target=self._watch, name="file events", daemon=True)
            self._thread.start()

    def _watch(self) -> None:
        batches = watchfiles.watch(
            *self._watched,
            watch_filter=None,
            recursive=False,
            step=STEP_MS,
            debounce=2 * STEP_MS,
            stop_event=self._stop,
        )
        try:
            for batch in batches:
                _tell(self._folders, {path for _, path in batch})
        except (OSError, RuntimeError) as error:
            logger.warning("Agents' files cannot be watched, so changes may show late: %s", error)


def _tell(listeners: Mapping[Listener, frozenset[str]], paths: set[str]) -> None:
    for path in paths:
        folder, name = os.path.split(path)
        for listener, folders in listeners.items():
            if folder in folders:
                listener(name)
