"""A lock for each key."""

import threading
from collections.abc import Hashable
from weakref import WeakValueDictionary


class KeyedLocks:
    """Gives one re-entrant lock for each key: `with locks[key]: ...`. An unused lock is forgotten."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()

    def __getitem__(self, key: Hashable) -> threading.RLock:
        with self._guard:
            return self._locks.setdefault(key, threading.RLock())
