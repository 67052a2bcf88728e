"""A searchable table of texts beside one model's rows."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db import connection, migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Q, QuerySet
from django.db.models.expressions import RawSQL

from core.fulltext import words
from core.fulltext.dialects import BY_VENDOR
from core.fulltext.query import Query

# A text's key is its rank followed by its row's id. Both databases walk keys in order, so they
# stop at the first page of a search instead of sorting every match.
ID_BITS = 30
ID_MASK = (1 << ID_BITS) - 1
MAX_KEY = (1 << 63) - 1
REMOVED_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class Document:
    id: int  # of the model's row
    text: str
    rank: int = 0  # higher is found first; below 2**33, so a Unix time fits

    @property
    def key(self) -> int:
        return self.rank << ID_BITS | self.id


@dataclass(frozen=True)
class FullTextIndex:
    table: str

    def migration(self) -> migrations.RunPython:
        def create(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
            for statement in BY_VENDOR[editor.connection.vendor].create(self.table):
                editor.execute(statement)

        def drop(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
            for table in (f"{self.table}_words", self.table):
                editor.execute(f"DROP TABLE IF EXISTS {table}")

        return migrations.RunPython(create, drop)

    def prepare(self, text: str) -> tuple[str, ...]:
        """Does the slow part of adding a text, for a caller who wants it done outside a transaction."""
        return BY_VENDOR[connection.vendor].values(words.indexed(text))

    def add(self, documents: Iterable[Document]) -> None:
        """Indexes documents. Each replaces the one with its id and rank."""
        self.add_prepared((document.id, document.rank, self.prepare(document.text)) for document in documents)

    def add_prepared(self, texts: Iterable[tuple[int, int, tuple[str, ...]]]) -> None:
        """Indexes texts, each given as its id, its rank and what `prepare` made of it."""
        # FTS5 writes a new segment whenever a key is lower than the one before.
        rows: list[tuple[Any, ...]] = sorted(
            (rank << ID_BITS | row_id, *values) for row_id, rank, values in texts
        )
        with connection.cursor() as cursor:
            cursor.executemany(BY_VENDOR[connection.vendor].upsert(self.table), rows)

    def remove(self, texts: Iterable[tuple[int, int]]) -> None:
        """Removes texts, each given as its id and the rank that it was added with."""
        keys = iter(sorted(rank << ID_BITS | row_id for row_id, rank in texts))
        with connection.cursor() as cursor:
            while some := list(itertools.islice(keys, REMOVED_AT_ONCE)):
                places = ", ".join(["%s"] * len(some))
                cursor.execute(f"DELETE FROM {self.table} WHERE rowid IN ({places})", some)

    def documents(self, *, below: int = MAX_KEY, limit: int = MAX_KEY) -> list[Document]:
        """The stored texts, highest key first."""
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT rowid, body FROM {self.table} WHERE rowid < %s ORDER BY rowid DESC LIMIT %s",
                [below, limit],
            )
            return [_document(key, body) for key, body in cursor]

    def matches(self, query: Query) -> Q:
        """A filter on the model, for a list with an order of its own."""
        if not query.terms:
            return Q(pk__in=[])
        condition, parameters = BY_VENDOR[connection.vendor].condition(self.table, query)
        return Q(pk__in=RawSQL(f"SELECT rowid & {ID_MASK} FROM {self.table} WHERE {condition}", parameters))

    def search(
        self, query: Query, *, among: QuerySet[Any], limit: int, below: int = MAX_KEY
    ) -> list[Document]:
        """Matching texts of the rows `among`, highest key first. The last one's `key` gives the next page."""
        if not query.terms:
            return []
        matches, parameters = BY_VENDOR[connection.vendor].condition(self.table, query)
        own_row = among.filter(pk=RawSQL(f"{self.table}.rowid & {ID_MASK}", [])).order_by().values("pk")
        allowed, more_parameters = own_row.query.sql_with_params()
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT rowid, body FROM {self.table} WHERE {matches} AND rowid < %s AND EXISTS ({allowed}) "
                "ORDER BY rowid DESC LIMIT %s",
                [*parameters, below, *more_parameters, limit],
            )
            return [_document(key, body) for key, body in cursor]


def _document(key: int, body: str) -> Document:
    return Document(key & ID_MASK, words.original(body), key >> ID_BITS)
