"""Lists that the server pushes to consoles. Each is built once for all who follow it, when it changes."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import connections

from core import changes
from core.pace import Pace

# A list that changes without a pause rests for a multiple of its build's time. Each follower adds to it,
# since a push also costs that follower's socket and browser.
REST_PER_BUILD, MORE_PER_FOLLOWER = 15, 6
SHORTEST_REST_S, LONGEST_REST_S = 0.25, 2.0
CREDIT_S = 4.0
GATHER_S = 0.02
IDLE_S = 3600.0  # a change or a new follower wakes it

Row = dict[str, Any]


@dataclass(frozen=True)
class Reader:
    """Whose view of a list is wanted. Each list says what it makes of `session_id`."""

    user: User
    session_id: int | None = None


@dataclass(frozen=True)
class ListChange:
    """The rows that are new or differ, and the keys of the whole list in its order."""

    rows: list[Row]
    order: list[Any]


@dataclass(eq=False)
class Follower:
    reader: Reader
    tell: Callable[[ListChange], None]  # it runs on the list's thread, and must not block
    told: list[Row] | None = None


# Gives each reader's rows, exactly as the list's route would answer that user. Every role may follow a list.
Build = Callable[[Sequence[Reader]], list[list[Row]]]


class LiveList(changes.Reactor):
    """Each has a thread, so a list that asks a slow host holds up no other."""

    def __init__(
        self, name: str, build: Build, topics: Set[str], *, key: str = "id", rest_s: float = SHORTEST_REST_S
    ) -> None:
        super().__init__(f"live list of {name}", self.publish, gather_s=GATHER_S)
        self.name, self.topics = name, topics
        self._build, self._key, self._shortest_rest_s = build, key, rest_s
        self._followers: set[Follower] = set()
        self._is_due = False
        self._pace = Pace(CREDIT_S)

    def add(self, follower: Follower) -> None:
        """The follower is first told the whole list, as it is at some moment after this call."""
        self._followers.add(follower)
        self._is_due = True
        self.wake()

    def remove(self, follower: Follower) -> None:
        self._followers.discard(follower)
        if not self._followers:
            self.wake()

    def on_change(self, topics: frozenset[str]) -> None:
        if topics & self.topics and self._followers and not self._is_due:
            self._is_due = True
            self.wake()

    def publish(self) -> float:
        if not self._followers:
            connections.close_all()
            return IDLE_S
        if not self._is_due:
            return IDLE_S
        if wait_s := self._pace.wait_s():
            return wait_s
        self._is_due, began = False, time.thread_time()
        try:
            self._tell(list(self._followers.copy()))
        except Exception:
            self._is_due = True
            raise
        rest_s = (REST_PER_BUILD + MORE_PER_FOLLOWER * len(self._followers)) * (time.thread_time() - began)
        self._pace.earn(min(max(rest_s, self._shortest_rest_s), LONGEST_REST_S))
        return IDLE_S

    def _tell(self, followers: list[Follower]) -> None:
        built = self._build([follower.reader for follower in followers])
        for follower, rows in zip(followers, built, strict=True):
            if rows != follower.told:
                known = {row[self._key]: row for row in follower.told or ()}
                differing = [row for row in rows if row != known.get(row[self._key])]
                follower.told = rows
                follower.tell(ListChange(differing, [row[self._key] for row in rows]))


lists: dict[str, LiveList] = {}  # by name; set in commander_site.wiring


@contextlib.contextmanager
def running() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for live_list in lists.values():
            stack.enter_context(live_list.running())
        yield
