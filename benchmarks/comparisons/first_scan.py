"""A first `commander scan`, against that of release 0.1.0 and a bare FTS5 build of the same text."""

import contextlib
import functools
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
    written_gb: float


class Scan(NamedTuple):
    cost: Cost
    texts: list[str]  # of its full-text index
    merging: Cost  # of that index into one segment, much of which a server does later


def run() -> list[Figure]:
    with contextlib.closing(Lab()) as lab:
        corpus.make(lab.config_dir, megabytes=corpus.large_megabytes)
        released = _scan(lab, release.check_out(lab.folder("release")))
        ours = _scan(lab, PROGRAM)
        assert len(ours.texts) == len(released.texts), "both have indexed every message"
        bare = _measure(resource.RUSAGE_SELF, lambda: _build_index(lab.root / "bare.sqlite3", ours.texts))
    scan, the_release = f"first scan of {corpus.large_megabytes} MB", f"commit {release.COMMIT}"
    text_mb = sum(map(len, ours.texts)) / MB
    return [
        *_figures(scan, ours.cost, the_release, released.cost, at_most=0.5),
        *_figures(scan, ours.cost, f"FTS5 alone on its {text_mb:.0f} MB of text", bare),
        *_figures("merging its index whole afterwards", ours.merging, the_release, released.merging),
    ]


def _figures(what: str, ours: Cost, peer: str, theirs: Cost, at_most: float | None = None) -> list[Figure]:
    figure = functools.partial(Figure, peer=peer, at_most=at_most)
    times = [
        figure(what=what, unit="s", value=ours.wall_s, peer_value=theirs.wall_s),
        figure(what="its CPU time", unit="s", value=ours.cpu_s, peer_value=theirs.cpu_s, at_most=None),
    ]
    if not theirs.written_gb:  # a file system in memory counts no writes
        return times
    return [*times, figure(what="its writes", unit="GB", value=ours.written_gb, peer_value=theirs.written_gb)]


def _measure(whose: int, work: Callable[[], object]) -> Cost:
    """What some work costs this process, or the children that it waits for."""
    before, started = resource.getrusage(whose), time.monotonic()
    work()
    wall_s, after = time.monotonic() - started, resource.getrusage(whose)
    return Cost(
        wall_s=wall_s,
        cpu_s=after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
        written_gb=(after.ru_oublock - before.ru_oublock) * BLOCK_BYTES / (1000 * MB),
    )


def _scan(lab: Lab, program: Sequence[str]) -> Scan:
    """On a home that the same program has just migrated."""
    with contextlib.closing(Commander(lab, program=program, fresh=True)) as commander:
        commander.new_token("robot", "admin")
        cost = _measure(resource.RUSAGE_CHILDREN, lambda: commander.run("scan", timeout=1800, check=True))
    with contextlib.closing(sqlite3.connect(commander.home / "commander.sqlite3")) as database:
        texts = [body for (body,) in database.execute("SELECT body FROM transcript_text")]
        merging = _measure(resource.RUSAGE_SELF, lambda: _merge_index(database))
    shutil.rmtree(commander.home)
    return Scan(cost, texts, merging)


def _merge_index(database: sqlite3.Connection) -> None:
    with database:
        database.execute("INSERT INTO transcript_text (transcript_text) VALUES ('optimize')")


def _build_index(path: Path, texts: list[str]) -> None:
    """In one transaction, with Commander's tokenizer and otherwise SQLite's defaults."""
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE VIRTUAL TABLE texts USING fts5(body, columnsize=0, tokenize='{TOKENIZER}')")
        database.executemany("INSERT INTO texts VALUES (?)", ((text,) for text in texts))
