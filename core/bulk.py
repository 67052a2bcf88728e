"""Writes of many plain rows. Building a model instance for each costs more than the database does."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db import connection, models

MAX_PARAMETERS = 900


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, names))


def upsert(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    *,
    key: Sequence[str],
    add: bool = False,
) -> None:
    """Inserts rows. Where the key exists, its other columns are replaced, or with `add` increased."""
    table = _quoted([model._meta.db_table])
    change = "{0} = {1}.{0} + excluded.{0}" if add else "{0} = excluded.{0}"
    changes = ", ".join(change.format(_quoted([name]), table) for name in columns if name not in key)
    _insert(model, columns, rows, f"({_quoted(key)}) DO UPDATE SET {changes}")


def insert_missing(model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    _insert(model, columns, rows, "DO NOTHING")


def _insert(
    model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]], on_conflict: str
) -> None:
    if rows:
        into = f"{_quoted([model._meta.db_table])} ({_quoted(columns)})"
        places = ", ".join(["%s"] * len(columns))
        with connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO {into} VALUES ({places}) ON CONFLICT {on_conflict}", rows)


def select(
    model: type[models.Model], columns: Sequence[str], *, where: str, among: Collection[Any]
) -> Iterator[tuple[Any, ...]]:
    """The rows whose column `where` is one of any number of values."""
    values = list(among)
    query = f"SELECT {_quoted(columns)} FROM {_quoted([model._meta.db_table])} WHERE {_quoted([where])} IN"
    with connection.cursor() as cursor:
        for start in range(0, len(values), MAX_PARAMETERS):
            some = values[start : start + MAX_PARAMETERS]
            cursor.execute(f"{query} ({', '.join(['%s'] * len(some))})", some)
            yield from cursor.fetchall()
