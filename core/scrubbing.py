"""Removes what the database still holds of rows that were deleted or changed.

SQLite keeps old text in its full-text segments, in free pages, in the unused parts of live pages and in
its log. PostgreSQL keeps it in dead rows and in the samples of its statistics.
"""

import logging
import secrets
import time
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError, OperationalError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from common import home
from common.errors import Unavailable
from core.fulltext import segments

logger = logging.getLogger(__name__)

MARK = "scrub-due"
# Scrubbing a larger SQLite file takes too long for a request, and nothing else can write while the file is
# rewritten. It is left to a sweep, which waits until no agent is busy.
AT_ONCE_BYTES = 250 << 20
RETRY_S = 300
CHECKPOINT_TRIES = 10
CHECKPOINT_WAIT_MS = 1000  # writers wait as long as a checkpoint does

_retry_at = 0.0


def overwrite_deleted_rows(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """Has SQLite write zeros over what it deletes. Only some of its builds do so unasked."""
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA secure_delete = ON")


def mark_due() -> None:
    """Notes that text has been deleted which must not stay. The note outlives a crash."""
    _mark().write_text(secrets.token_hex(8))


def is_due() -> bool:
    return _mark().exists()


def scrub() -> None:
    """Scrubs if that is due and quick, once the transaction has ended. Raises Unavailable if it fails."""
    if not _is_large():
        transaction.on_commit(_scrub_if_due)


def catch_up(*, is_busy: bool = False) -> None:
    """Scrubs for a sweep, unless the file is large and an agent is busy.

    A failure is logged, and is not tried again for a while.
    """
    global _retry_at
    must_wait = is_busy and _is_large()
    if time.monotonic() >= _retry_at and not must_wait:
        try:
            transaction.on_commit(_scrub_if_due)
        except Unavailable as failure:
            logger.warning("%s", failure)
            _retry_at = time.monotonic() + RETRY_S


def _mark() -> Path:
    return Path(settings.HOME, MARK)


def _scrub_if_due() -> None:
    if not is_due():
        return
    with home.locked(settings.HOME / "scrub.lock"):
        if not is_due():
            return
        marked = _mark().read_text()
        try:
            (_scrub_sqlite if connection.vendor == "sqlite" else _scrub_postgresql)()
        except DatabaseError as error:
            raise Unavailable(
                f"The text is deleted, but the database's file may still hold traces of it: {error}. "
                "Commander keeps trying to remove them.",
                code="NOT_SCRUBBED",
            ) from error
        if _mark().read_text() == marked:  # otherwise more was deleted meanwhile
            _mark().unlink()


def _is_large() -> bool:
    return (
        connection.vendor == "sqlite"
        and Path(connection.settings_dict["NAME"]).stat().st_size > AT_ONCE_BYTES
    )


def _scrub_sqlite() -> None:
    segments.drop_deleted_words()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        (usual_wait_ms,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {CHECKPOINT_WAIT_MS}")
        try:
            for _ in range(CHECKPOINT_TRIES):
                is_blocked, *_pages = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                if not is_blocked:
                    return
                time.sleep(0.2)  # lets the writers in
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_wait_ms}")
    raise OperationalError("another program, such as a backup, is reading it")


def _scrub_postgresql() -> None:
    quoted = connection.ops.quote_name
    with connection.cursor() as cursor:
        # Behind a pooler the schema is selected for each transaction, and VACUUM runs outside any.
        schema = quoted(cursor.execute("SELECT current_schema()").fetchone()[0])
        tables = ", ".join(f"{schema}.{quoted(name)}" for name in connection.introspection.table_names())
        cursor.execute(f"VACUUM (ANALYZE) {tables}")
