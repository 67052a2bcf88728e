"""A first `commander scan`, against that of release 0.1.0 and a bare FTS5 build of the same text."""

import contextlib
import resource
import shutil
import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.support import release
from tests.support.commander import PROGRAM, Commander
from tests.support.lab import Lab

from .. import corpus
from ..figures import MB, Figure

TOKENIZER = "unicode61 remove_diacritics 2"
BLOCK_BYTES = 512  # the unit of `ru_oublock`


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    written_mb: float


class Scan(NamedTuple):
    cost: Cost
    texts: list[str]  # of its full-text index


def run() -> list[Figure]:
    with contextlib.closing(Lab()) as lab:
        corpus.make(lab.config_dir, megabytes=corpus.large_megabytes)
        released = _scan(lab, release.check_out(lab.folder("release")))
        ours = _scan(lab, PROGRAM)
        assert len(ours.texts) == len(released.texts), "both have indexed every message"
        bare = _measure(resource.RUSAGE_SELF, lambda: _build_index(lab.root / "bare.sqlite3", ours.texts))
    return [
        *_figures(ours.cost, f"commit {release.COMMIT}", released.cost, at_most=0.5),
        *_figures(ours.cost, f"FTS5 alone on its {sum(map(len, ours.texts)) / MB:.0f} MB of text", bare),
    ]


def _figures(ours: Cost, peer: str, theirs: Cost, at_most: float | None = None) -> list[Figure]:
    what = f"first scan of {corpus.large_megabytes} MB"
    figures = [
        Figure(what=what, unit="s", value=ours.wall_s, peer=peer, peer_value=theirs.wall_s, at_most=at_most),
        Figure(what="its CPU time", unit="s", value=ours.cpu_s, peer=peer, peer_value=theirs.cpu_s),
    ]
    if theirs.written_mb:  # a file system in memory counts no writes
        figures.append(
            Figure(
                what="its writes",
                unit="GB",
                value=ours.written_mb / 1000,
                peer=peer,
                peer_value=theirs.written_mb / 1000,
                at_most=at_most,
            )
        )
    return figures


def _measure(whose: int, work: Callable[[], object]) -> Cost:
    """What some work costs this process, or the children that it waits for."""
    before, started = resource.getrusage(whose), time.monotonic()
    work()
    wall_s, after = time.monotonic() - started, resource.getrusage(whose)
    return Cost(
        wall_s=wall_s,
        cpu_s=after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
        written_mb=(after.ru_oublock - before.ru_oublock) * BLOCK_BYTES / MB,
    )


def _scan(lab: Lab, program: Sequence[str]) -> Scan:
    """On a home that the same program has just migrated."""
    with contextlib.closing(Commander(lab, program=program, fresh=True)) as commander:
        commander.new_token("robot", "admin")
        cost = _measure(resource.RUSAGE_CHILDREN, lambda: commander.run("scan", timeout=1800, check=True))
    with contextlib.closing(sqlite3.connect(commander.home / "commander.sqlite3")) as database:
        texts = [body for (body,) in database.execute("SELECT body FROM transcript_text")]
    shutil.rmtree(commander.home)
    return Scan(cost, texts)


def _build_index(path: Path, texts: list[str]) -> None:
    """In one transaction, with Commander's tokenizer and otherwise SQLite's defaults."""
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE VIRTUAL TABLE texts USING fts5(body, columnsize=0, tokenize='{TOKENIZER}')")
        database.executemany("INSERT INTO texts VALUES (?)", ((text,) for text in texts))
