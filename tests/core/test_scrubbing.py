import contextlib
import random
import sqlite3
from pathlib import Path

import pytest
from django.db import connection, transaction

from common.errors import Unavailable
from core import scrubbing
from core.fulltext import Document, segments
from tests.support import traces
from transcripts.scanning.readers import UNFINISHED
from transcripts.search.indexing import INDEX, MERGING_SWEEP

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="It looks at SQLite's file.")


@pytest.fixture(autouse=True)
def _empty_index(transactional_db, settings, tmp_path):
    settings.HOME = tmp_path
    yield
    INDEX.remove((document.id, 0) for document in INDEX.documents())


def is_in_file(word):
    database = Path(connection.settings_dict["NAME"])
    return any(name.startswith(database.name) for name in traces.in_files(database.parent, [word]))


def delete_a_text(word):
    INDEX.add([Document(1, word)])
    INDEX.remove([(1, 0)])
    scrubbing.mark_due()


@pytest.mark.parametrize("seed", range(4))
def test_a_deleted_word_leaves_the_file_whatever_the_indexs_segments(seed, monkeypatch):
    monkeypatch.setattr(segments, "REBUILT_UP_TO_PAGES", 2)
    monkeypatch.setattr(segments, "PAGES_A_STEP", 10)
    monkeypatch.setattr(segments, "PAUSE_S", 0)
    dice, count = random.Random(seed), 0
    for word in ("axolotl", "bandicoot", "capybara", "dugong"):
        doomed = []
        for _ in range(dice.randint(1, 20)):
            texts = [
                " ".join(str(dice.getrandbits(40)) for _ in range(60)) for _ in range(dice.choice([30, 90]))
            ]
            with transaction.atomic():
                INDEX.add(Document(count + at, text) for at, text in enumerate([*texts, word], start=1))
            count += len(texts) + 1
            doomed.append((count, 0))
        INDEX.remove(doomed)
        assert is_in_file(word)

        scrubbing.mark_due()
        scrubbing.scrub()

        assert not is_in_file(word)
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO transcript_text (transcript_text) VALUES ('integrity-check')")


def segment_count():
    with connection.cursor() as cursor:
        return cursor.execute("SELECT count(DISTINCT segid) FROM transcript_text_idx").fetchone()[0]


def test_a_commit_merges_no_whole_index_and_the_sweep_does(monkeypatch):
    monkeypatch.setattr(segments, "PAUSE_S", 0)
    delete_a_text("echidna")
    scrubbing.scrub()  # it merges by other rules
    for number in range(1, 21):
        INDEX.add([Document(number, "wombat")])
    assert segment_count() > segments.MERGED_AT_ONCE

    while MERGING_SWEEP.run() is UNFINISHED:
        pass

    assert segment_count() < 5
    INDEX.add(Document(number, "wombat") for number in range(21, 24))
    assert not segments.merge_some(INDEX.table)


def test_a_reader_that_holds_the_log_is_reported_and_the_scrub_is_repeated(monkeypatch):
    monkeypatch.setattr(scrubbing, "CHECKPOINT_TRIES", 1)
    with contextlib.closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM settings").fetchall()
        delete_a_text("echidna")
        with pytest.raises(Unavailable, match="is reading it"):
            scrubbing.scrub()
    assert scrubbing.is_due()

    scrubbing.catch_up()

    assert (scrubbing.is_due(), is_in_file("echidna")) == (False, False)


def test_a_large_file_waits_until_no_agent_is_busy(monkeypatch):
    monkeypatch.setattr(scrubbing, "AT_ONCE_BYTES", 0)
    delete_a_text("flamingo")
    scrubbing.scrub()
    scrubbing.catch_up(is_busy=True)
    assert scrubbing.is_due()

    scrubbing.catch_up()

    assert (scrubbing.is_due(), is_in_file("flamingo")) == (False, False)
