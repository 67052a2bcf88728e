"""PostgreSQL's part of a backup: each table in COPY's text format. It needs no matching pg_dump."""

from pathlib import Path

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from core import startup
from operations.backups.description import Description

BLOCK = 1 << 20
STORED_COLUMNS = """
    SELECT table_name::text, array_agg(column_name::text ORDER BY ordinal_position)
    FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
    WHERE table_schema = current_schema() AND table_type = 'BASE TABLE' AND is_generated = 'NEVER'
    GROUP BY table_name
"""
USED_SEQUENCES = """
    SELECT sequencename::text, last_value FROM pg_sequences
    WHERE schemaname = current_schema() AND last_value IS NOT NULL
"""


def is_empty() -> bool:
    return not connection.introspection.table_names()


def _copy_target(table: str, columns: list[str]) -> str:
    from psycopg.sql import Identifier

    names = ", ".join(Identifier(column).as_string() for column in columns)
    return f"{Identifier(table).as_string()} ({names})"


def dump(folder: Path, description: Description) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        cursor.execute(STORED_COLUMNS)
        description.columns = dict(cursor.fetchall())
        cursor.execute(USED_SEQUENCES)
        description.sequences = dict(cursor.fetchall())
        for table, columns in description.columns.items():
            statement = f"COPY {_copy_target(table, columns)} TO STDOUT"
            with (
                (folder / table).open("wb") as file,
                connection.wrap_database_errors,
                cursor.copy(statement) as rows,
            ):
                file.writelines(rows)


def load(folder: Path, description: Description) -> None:
    """Builds the tables as the backup's release had them. One transaction, so a failure leaves nothing."""
    with transaction.atomic(), connection.cursor() as cursor:
        startup.create_schema(connection.alias)
        executor = MigrationExecutor(connection)
        executor.migrate([name for name in description.migrations if name in executor.loader.graph.nodes])
        tables = connection.introspection.table_names()
        cursor.execute(f"TRUNCATE {', '.join(map(connection.ops.quote_name, tables))}")
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # migrations leave some immediate
        for table in tables:
            statement = f"COPY {_copy_target(table, description.columns[table])} FROM STDIN"
            with (
                (folder / table).open("rb") as file,
                connection.wrap_database_errors,
                cursor.copy(statement) as rows,
            ):
                while block := file.read(BLOCK):
                    rows.write(block)
        cursor.executemany("SELECT setval(quote_ident(%s), %s)", list(description.sequences.items()))
