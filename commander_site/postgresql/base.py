"""Keeps every statement in the `commander` schema.

A direct connection names the schema once, as it starts. PgBouncer refuses or drops that, and may give each
transaction another server connection. Behind it, the schema is named at the start of every transaction.
"""

import contextlib
import enum
from collections.abc import Iterator
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg.pq import TransactionStatus

STARTUP_OPTION = "-c search_path=commander"
SELECT_SCHEMA = "SET LOCAL search_path = commander"
SURVEY = """
    SELECT current_setting('search_path') = 'commander',
        to_regclass('commander.django_migrations') IS NULL
            AND to_regclass('persona_prompt_history') IS NOT NULL
"""


class SchemaSelection(enum.Enum):
    """How the schema is selected."""

    AT_STARTUP = enum.auto()
    EACH_TRANSACTION = enum.auto()
    NEVER = enum.auto()  # the tables were made in the default schema, by a pooler that dropped the option


class SchemaCursor(psycopg.ClientCursor[Any]):
    """Selects the schema whenever its statement is the first of a transaction."""

    def execute(self, query: Any, params: Any = None, **options: Any) -> Any:
        is_alone = self.connection.autocommit and self._is_between_transactions() and isinstance(query, str)
        if not is_alone:
            with self._in_schema():
                return super().execute(query, params, **options)
        if query.startswith("VACUUM"):  # it cannot run in a transaction, so it must name the schema itself
            return super().execute(query, params, **options)
        # Statements that are sent together are one transaction, and one round trip.
        super().execute(f"{SELECT_SCHEMA}; {query}", params, **options)
        self.nextset()
        return self

    def executemany(self, *arguments: Any, **options: Any) -> None:
        with self._in_schema():
            super().executemany(*arguments, **options)

    @contextlib.contextmanager
    def copy(self, *arguments: Any, **options: Any) -> Iterator[psycopg.Copy]:
        with self._in_schema(), super().copy(*arguments, **options) as rows:
            yield rows

    def _is_between_transactions(self) -> bool:
        return self.connection.info.transaction_status == TransactionStatus.IDLE

    @contextlib.contextmanager
    def _in_schema(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self._is_between_transactions():
                if self.connection.autocommit:
                    stack.enter_context(self.connection.transaction())
                super().execute(SELECT_SCHEMA)
            yield


_methods: dict[tuple[object, ...], SchemaSelection] = {}


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        server = tuple(conn_params.get(name) for name in ("host", "port", "dbname"))
        if server not in _methods:
            connection, _methods[server] = self._first_connection(conn_params)
        elif _methods[server] is SchemaSelection.AT_STARTUP:
            connection = super().get_new_connection(conn_params | {"options": STARTUP_OPTION})
        else:
            connection = super().get_new_connection(conn_params)
        if _methods[server] is SchemaSelection.EACH_TRANSACTION:
            connection.cursor_factory = SchemaCursor
        return connection

    def _first_connection(self, conn_params: dict[str, Any]) -> tuple[Any, SchemaSelection]:
        """Connects, and finds out what this server needs."""
        try:
            connection = super().get_new_connection(conn_params | {"options": STARTUP_OPTION})
            takes_option = True
        except psycopg.OperationalError as error:
            if not any(word in str(error) for word in ("startup parameter", "search_path", "options")):
                raise
            connection, takes_option = super().get_new_connection(conn_params), False
        with connection.transaction():
            is_selected, is_in_default_schema = connection.execute(SURVEY).fetchone()
        if is_selected and takes_option:
            return connection, SchemaSelection.AT_STARTUP
        return connection, SchemaSelection.NEVER if is_in_default_schema else SchemaSelection.EACH_TRANSACTION
