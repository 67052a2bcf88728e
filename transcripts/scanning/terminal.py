"""A scan's progress and problems, for a terminal."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import TextIO

from transcripts.scanning import statistics
from transcripts.scanning.progress import Progress

LINE_GAP_S = 5
MOST_FILES_NAMED = 5


class ProgressLines:
    """A line now and then, for a log, or a terminal that others write to as well."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._stage = ""
        self._next_line = 0.0

    def __call__(self, progress: Progress) -> None:
        if progress.stage == self._stage and (not progress.running or time.monotonic() < self._next_line):
            return
        self._stage, self._next_line = progress.stage, time.monotonic() + LINE_GAP_S
        line = f"{progress.label}: {progress.percent}% of {progress.files_total:,} transcripts"
        with contextlib.suppress(OSError):
            print(
                line if progress.running else "The transcripts are up to date.", file=self._stream, flush=True
            )


@contextlib.contextmanager
def progress_bar(stream: TextIO) -> Iterator[Callable[[Progress], None]]:
    """Shows nothing unless the stream is a terminal."""
    if not stream.isatty():
        yield lambda progress: None
        return
    from rich import console
    from rich import progress as bars

    # No refresh thread, because the scan forks.
    with bars.Progress(console=console.Console(file=stream), auto_refresh=False, transient=True) as bar:
        task = bar.add_task("Looking for transcripts", total=None)

        def show(progress: Progress) -> None:
            if progress.running:
                bar.update(
                    task, description=progress.label, total=100, completed=progress.percent, refresh=True
                )

        yield show


def problem_lines() -> list[str]:
    found = statistics.problems()
    lines = [f"{problem.count:,} × {problem.meaning}" for problem in found.kinds]
    lines += [f"  {file.path!r}: {file.summary}" for file in found.files[:MOST_FILES_NAMED]]
    if found.file_count > MOST_FILES_NAMED:
        lines.append(f"  and {found.file_count - MOST_FILES_NAMED:,} more files; the Usage page lists them.")
    return lines
