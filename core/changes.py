"""Change events between processes: a write bumps its topic's counter, and rings for those who watch them."""

import contextlib
from collections.abc import Callable, Iterator, Set
from contextvars import ContextVar

from django.db import transaction

from core import bulk, doorbells, kept_queries
from core.background import Loop
from core.models import ChangeCounter

SWEEP_S = 5.0  # for a ring that was lost, or a writer on another machine
ACCESS = "access"  # a user, role, login or token changed, so open sockets check theirs again

_gathered: ContextVar[set[str]] = ContextVar("gathered topics")

_counters = kept_queries.rows_of(lambda: ChangeCounter.objects.values_list("topic", "count"))

Listener = Callable[[frozenset[str]], None]

# For a topic, another whose rows show its data, and so change with it.
shown_in: dict[str, str] = {}  # set in commander_site.wiring


def announce(*topics: str) -> None:
    """Announces that these topics have changed, once the current transaction commits."""
    if (gathered := _gathered.get(None)) is not None:
        gathered.update(topics)
    else:
        transaction.on_commit(lambda: _bump(topics), robust=True)


@contextlib.contextmanager
def together() -> Iterator[None]:
    """Gathers a block's announcements into one.

    Each announcement wakes every watcher, which slows the writer.
    """
    gathered: set[str] = set()
    token = _gathered.set(gathered)
    try:
        yield
    finally:
        _gathered.reset(token)
        if gathered:
            announce(*gathered)


def _bump(topics: tuple[str, ...]) -> None:
    rows = [(topic, 1) for topic in sorted(topics)]  # in one order, or two writers could lock each other out
    bulk.upsert(ChangeCounter, ["topic", "count"], rows, key=["topic"], add=True)
    feed.wake()
    doorbells.ring([doorbells.INDEXER] if feed.is_running else [doorbells.SERVER, doorbells.INDEXER], topics)


class ChangeFeed(Loop):
    def __init__(self) -> None:
        super().__init__("change feed", self._poll)
        self._counts: dict[str, int] = {}
        self._listeners: set[Listener] = set()
        self.is_running = False  # in this process, which is then the server

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        doorbell = doorbells.Doorbell(doorbells.SERVER, lambda topics: self.wake())
        self.is_running = True
        try:
            with doorbell.running(), super().running():
                yield
        finally:
            self.is_running = False

    @contextlib.contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        """Calls `listener` with each change while the block runs.

        It runs on the feed's thread, and must not block.
        """
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.discard(listener)

    def _poll(self) -> float:
        counts: dict[str, int] = dict(_counters())
        changed = frozenset(topic for topic, count in counts.items() if self._counts.get(topic) != count)
        self._counts = counts
        if changed:
            changed |= {shown_in[topic] for topic in changed & shown_in.keys()}
            for listener in self._listeners.copy():
                listener(changed)
        return SWEEP_S


feed = ChangeFeed()


class Reactor(Loop):
    """A loop that also steps as soon as one of its `topics` changes."""

    topics: Set[str]

    def on_change(self, topics: frozenset[str]) -> None:
        if topics & self.topics:
            self.wake()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with feed.listening(self.on_change), super().running():
            yield
