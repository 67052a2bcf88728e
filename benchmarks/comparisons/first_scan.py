"""A first scan, by the command and by a server, against release 0.1.0's and a bare FTS5 build of its text."""

import contextlib
import functools
import resource
import shutil
import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.support import release
from tests.support.commander import PROGRAM, Commander
from tests.support.lab import Lab
from tests.support.waiting import wait_for

from .. import corpus
from ..figures import MB, Figure

TOKENIZER = "unicode61 remove_diacritics 2"
QUIET_S, QUIET_BYTES = 3, MB  # a server that writes less in that time has finished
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
        old_program = release.check_out(lab.folder("release"))
        released = _scan(lab, old_program)
        ours = _scan(lab, PROGRAM)
        assert len(ours.texts) == len(released.texts), "both have indexed every message"
        bare = _measure(resource.RUSAGE_SELF, lambda: _build_index(lab.root / "bare.sqlite3", ours.texts))
        served, released_served = _serve(lab, PROGRAM), _serve(lab, old_program)
    scan, the_release = f"first scan of {corpus.large_megabytes} MB", f"commit {release.COMMIT}"
    text_mb = sum(map(len, ours.texts)) / MB
    return [
        *_figures(scan, ours.cost, the_release, released.cost, at_most=0.5),
        *_figures(scan, ours.cost, f"FTS5 alone on its {text_mb:.0f} MB of text", bare),
        *_figures("merging its index whole afterwards", ours.merging, the_release, released.merging),
        *_figures(f"a server's {scan}", served, the_release, released_served, at_most=0.5),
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


def _serve(lab: Lab, program: Sequence[str]) -> Cost:
    """From a server's start until its scan is done. CPU time and writes count until it has come to rest."""
    with contextlib.closing(Commander(lab, program=program, fresh=True)) as commander:
        commander.token = commander.new_token("robot", "admin")
        api, started = commander.start().api, time.monotonic()
        assert commander.process
        server = psutil.Process(commander.process.pid)

        def is_scanning() -> bool:
            time.sleep(0.25)
            return bool(api.ok("GET", "/usage/stats/progress")["stage"])

        wait_for(is_scanning, "the scan", 60)
        wait_for(lambda: not is_scanning(), "the scan's end", 1800)
        wall_s, written = time.monotonic() - started, 0
        while (so_far := sum(one.io_counters().write_bytes for one in _tree(server))) > written + QUIET_BYTES:
            written = so_far
            time.sleep(QUIET_S)
        cpu_s = sum(sum(one.cpu_times()[:4]) for one in _tree(server))
    shutil.rmtree(commander.home)
    return Cost(wall_s, cpu_s, so_far / (1000 * MB))


def _tree(process: psutil.Process) -> list[psutil.Process]:
    """A process that has ended is counted in its parent's figures."""
    return [process, *process.children(recursive=True)]


def _merge_index(database: sqlite3.Connection) -> None:
    with database:
        database.execute("INSERT INTO transcript_text (transcript_text) VALUES ('optimize')")


def _build_index(path: Path, texts: list[str]) -> None:
    """In one transaction, with Commander's tokenizer and otherwise SQLite's defaults."""
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE VIRTUAL TABLE texts USING fts5(body, columnsize=0, tokenize='{TOKENIZER}')")
        database.executemany("INSERT INTO texts VALUES (?)", ((text,) for text in texts))
