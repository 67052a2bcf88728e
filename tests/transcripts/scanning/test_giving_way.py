"""Beside a server, a scan's large transaction is rolled back for anyone who would wait for it."""

import contextlib
import random
import threading
from pathlib import Path

import pytest
from django.db import connection, connections

from common import home
from core.models import Account
from tests.support.conversation_files import Chat
from transcripts.models import ScanCursor
from transcripts.scanning import committing, lock, lookout, scanner
from transcripts.search.indexing import INDEX
from usage.models import LedgerEntry

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite has one writer at a time"),
]

# It counts for minutes, unless it is interrupted.
LONG_QUERY = (
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e9) SELECT count(*) FROM n"
)


@pytest.fixture
def indexer(monkeypatch):
    """A server's scanner, to which any backlog is large and any moment quiet."""
    for module in (scanner, committing):
        monkeypatch.setattr(module, "is_served", lambda: True)
    monkeypatch.setattr(scanner, "LARGE_BACKLOG_BYTES", 1)
    monkeypatch.setattr(lookout, "SHORTEST_QUIET_S", 0)
    return scanner.Scanner(watcher=lambda _: None)


def write_from_another_thread(stack, transcript):
    def write():
        Account.objects.update(name="Renamed")
        connections.close_all()

    (thread := threading.Thread(target=write)).start()
    stack.callback(thread.join)


def wait_for_the_scan_lock(stack, transcript):
    stack.enter_context(home.locked(lock.path().with_name("scan-queue.lock")))


def add_to_a_transcript(stack, transcript):
    with Path(transcript).open("a") as file:
        file.write("\n")


@pytest.mark.parametrize("disturb", [write_from_another_thread, wait_for_the_scan_lock, add_to_a_transcript])
def test_a_long_transaction_ends_for_whoever_comes(folder, recorder, indexer, monkeypatch, disturb):
    extractor, path = recorder(), folder.write({"n": 1})
    with contextlib.ExitStack() as stack, monkeypatch.context() as patch:

        def store(batch):
            disturb(stack, path)
            with connection.cursor() as cursor:
                cursor.execute(LONG_QUERY)
            pytest.fail("The query was not interrupted.")

        patch.setattr(extractor, "store", store)
        assert not indexer.round()

    assert not ScanCursor.objects.exists()
    assert Account.objects.filter(name="Renamed").exists() == (disturb is write_from_another_thread)
    assert not any(entry.error for entry in indexer._catalogue.present())


def test_wherever_it_gives_way_each_message_and_response_is_stored_once(folder, indexer, monkeypatch, caplog):
    chance, replies = random.Random(21), [f"reply {number}" for number in range(120)]
    looks_left = gave_way = 0

    def look(self):
        nonlocal looks_left, gave_way
        looks_left -= 1
        self._is_disturbed = looks_left == 0
        gave_way += self._is_disturbed
        return self._is_disturbed

    monkeypatch.setattr(lookout.Lookout, "_look", look)
    monkeypatch.setattr(lookout, "SQLITE_STEPS", 1)
    for first in range(0, len(replies), 2):
        Chat(folder.root).assistant(replies[first]).assistant(replies[first + 1])
        looks_left = chance.choice([chance.randint(1, 12), chance.randint(1, 2000)])
        while not indexer.round():
            assert not connection.connection.in_transaction

    assert gave_way > 20
    assert "ERROR" not in caplog.text
    assert sorted(document.text for document in INDEX.documents()) == sorted(replies)
    assert LedgerEntry.objects.count() == len(replies)
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {INDEX.table} ({INDEX.table}) VALUES ('integrity-check')")
