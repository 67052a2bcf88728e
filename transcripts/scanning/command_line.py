"""Runs a scan for a command, and shows its progress and problems in a terminal."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import TextIO

from django.core.management.base import CommandError
from django.db import OperationalError

from common.errors import Refusal
from core.background import Loop
from transcripts.scanning import jobs, scanner, statistics
from transcripts.scanning import progress as scan_progress
from transcripts.scanning.progress import ScanProgress

LINE_GAP_S = 5
MOST_FILES_NAMED = 5
LONGEST_SCAN_S = 24 * 3600


def scan(stream: TextIO, *, first_only: bool = False) -> None:
    """Scans with a progress bar. Beside a server, it has the indexer do that."""

    def relay_progress() -> float:
        watcher(scan_progress.current())
        return scan_progress.PUBLISH_GAP_S

    try:
        with _progress_bar(stream) as watcher:
            if jobs.has_indexer():
                with Loop("progress bar", relay_progress).running():
                    _scan(first_only=first_only)
            else:
                scanner.scan(first_only=first_only, with_workers=True, watcher=watcher)
    except (OperationalError, Refusal) as error:
        raise CommandError(f"The scan stopped, and loses nothing by it: {error}") from error


@jobs.in_indexer(LONGEST_SCAN_S)
def _scan(*, first_only: bool) -> None:
    scanner.scan(first_only=first_only)


class ProgressLines:
    """Prints a line of progress now and then, for a log, or a terminal that others write to as well."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._stage = ""
        self._next_line = 0.0

    def __call__(self, progress: ScanProgress) -> None:
        if progress.stage == self._stage and (not progress.running or time.monotonic() < self._next_line):
            return
        self._stage, self._next_line = progress.stage, time.monotonic() + LINE_GAP_S
        line = f"{progress.label}: {progress.percent}% of {progress.files_total:,} transcripts"
        with contextlib.suppress(OSError):
            print(
                line if progress.running else "The transcripts are up to date.", file=self._stream, flush=True
            )


@contextlib.contextmanager
def _progress_bar(stream: TextIO) -> Iterator[Callable[[ScanProgress], None]]:
    """Gives a watcher that draws a bar. It shows nothing unless the stream is a terminal."""
    if not stream.isatty():
        yield lambda progress: None
        return
    from rich import console
    from rich import progress as bars

    with bars.Progress(console=console.Console(file=stream), transient=True) as bar:
        task = bar.add_task("Looking for transcripts", total=None)

        def show(progress: ScanProgress) -> None:
            if progress.running:
                bar.update(task, description=progress.label, total=100, completed=progress.percent)

        yield show


def problem_lines() -> list[str]:
    found = statistics.problems()
    lines = [f"{problem.count:,} × {problem.meaning}" for problem in found.kinds]
    lines += [f"  {file.path!r}: {file.summary}" for file in found.files[:MOST_FILES_NAMED]]
    if found.file_count > MOST_FILES_NAMED:
        lines.append(f"  and {found.file_count - MOST_FILES_NAMED:,} more files; the Usage page lists them.")
    return lines
