"""Queries whose SQL is written once. Django takes ten times longer to write one than the database to answer.

They are for loops that ask the same thing at every change, and mostly find nothing to do.
"""

import functools
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet

Rows = list[tuple[Any, ...]]
Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

KEPT_FOR_EACH = 128


def rows_of(make: Callable[..., QuerySet[Any, Any]]) -> Callable[..., Rows]:
    """Makes a function that gives the rows of `make(*arguments)`, with values as the driver has them.

    The query may depend on nothing but its arguments: not on the time, and not on an option.
    """

    @functools.lru_cache(maxsize=KEPT_FOR_EACH)
    def sql_of(*arguments: Hashable) -> tuple[str, tuple[Any, ...]]:
        return make(*arguments).query.sql_with_params()

    def fetch(*arguments: Hashable) -> Rows:
        try:
            sql, parameters = sql_of(*arguments)
        except EmptyResultSet:  # such as for a filter on an empty list
            return []
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())

    return fetch


def any_of(*makers: Callable[[], QuerySet[Any, Any]]) -> Callable[[], bool]:
    """Makes a function that says whether any of these queries has a row."""
    firsts = [rows_of(functools.partial(_first_of, make)) for make in makers]
    return lambda: any(first() for first in firsts)


def _first_of(make: Callable[[], QuerySet[Any, Any]]) -> QuerySet[Any, Any]:
    return make().order_by().values("pk")[:1]


class Derived(Generic[Key, Value]):
    """A value that is made again only when the rows behind it differ. It is for one thread."""

    def __init__(self, source: Callable[[Key], object], make: Callable[[Key], Value]) -> None:
        self._source, self._make = source, make
        self._last: tuple[Key, object, Value] | None = None
        self._is_settled = False

    def get(self, key: Key) -> Value:
        """A write may come between the rows and the value, so it is kept only once made twice alike."""
        rows, last = self._source(key), self._last
        if last and self._is_settled and last[:2] == (key, rows):
            return last[2]
        self._last = (key, rows, self._make(key))
        self._is_settled = self._last == last
        return self._last[2]
