"""Merges the segments of SQLite's full-text indexes, in short transactions.

Each commit adds a segment, which every search must look into, and each merge writes its words again. The
transcripts' index is set to make one segment of a commit however large (`hashsize`), to merge 16 at a time
(`automerge`), and not to do a whole merge inside one commit (`crisismerge`). FTS5 merges only as fast as it
is written to, so `merge_some` finishes what a large scan has left.

FTS5 deletes a text by writing each of its words again, with a mark. Both stay in the file until all of
the index's segments are merged into one. Its `secure-delete` option needs SQLite 3.42.
"""

import time

from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper

REBUILT_UP_TO_PAGES = 200
PAGES_A_STEP = 1000
MERGED_AT_ONCE = 16
PAUSE_S = 0.05  # between steps, for other writers


def merge_some(table: str) -> bool:
    """Does a step of any merge that is due. Returns whether there was one."""
    if connection.vendor != "sqlite":
        return False
    with connection.cursor() as cursor:
        return _merge_step(cursor, table, PAGES_A_STEP, fewest_segments=MERGED_AT_ONCE)


def drop_deleted_words() -> None:
    """Rewrites the indexes without the words of deleted texts. Call it outside a transaction."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5(%'")
        for (table,) in cursor.fetchall():
            (pages,) = cursor.execute(f"SELECT count(*) FROM {table}_data").fetchone()
            if pages > REBUILT_UP_TO_PAGES:
                # A merge keeps the marks unless it ends on the index's top level, which only a second
                # one is sure to do.
                _merge_all(cursor, table)
                _merge_all(cursor, table)
                (pages,) = cursor.execute(f"SELECT count(*) FROM {table}_data").fetchone()
            if pages <= REBUILT_UP_TO_PAGES:
                cursor.execute(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")


def _merge_all(cursor: CursorWrapper, table: str) -> None:
    """Does what FTS5's `optimize` does, in short transactions."""
    # An index of one segment is never merged, so this adds another. No real text has the key 0.
    cursor.execute(f"INSERT OR REPLACE INTO {table} (rowid, body) VALUES (0, 'x')")
    cursor.execute(f"DELETE FROM {table} WHERE rowid = 0")
    pages = -PAGES_A_STEP  # a negative number begins a merge of every segment, and a positive one goes on
    while _merge_step(cursor, table, pages, fewest_segments=2):
        pages = PAGES_A_STEP
        time.sleep(PAUSE_S)


def _merge_step(cursor: CursorWrapper, table: str, pages: int, *, fewest_segments: int) -> bool:
    command = f"INSERT INTO {table} ({table}, rank) VALUES (%s, %s)"
    with transaction.atomic():
        stored = cursor.execute(f"SELECT v FROM {table}_config WHERE k = 'usermerge'").fetchone()
        if stored != (fewest_segments,):
            cursor.execute(command, ["usermerge", fewest_segments])
        changes_before = connection.connection.total_changes
        cursor.execute(command, ["merge", pages])
        return bool(connection.connection.total_changes - changes_before >= 2)  # FTS5's sign that it did some
