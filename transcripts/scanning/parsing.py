"""Parses a round's files: in this process, or for a large backlog in workers."""

import itertools
import os
from collections.abc import Callable, Generator, Iterable, Iterator

from transcripts import options
from transcripts.scanning import extracting
from transcripts.scanning.extracting import Advance, Event
from transcripts.scanning.workers import FileToRead, WorkerPool

WORKERS_FROM_BYTES = 64 << 20  # less is read before they have paid for their start
# The workers parse the next batch during a commit, so they must get a whole batch ahead.
# The largest batch is about 100 tasks.
TASKS_AHEAD, TASKS_AHEAD_ALONE = 6, 128


class BacklogParser:
    """Starts workers when a backlog is large enough, and keeps them until `stop_workers`."""

    def __init__(self, *, with_workers: bool) -> None:
        self._with_workers = with_workers and (os.cpu_count() or 1) > 1
        self._workers: WorkerPool | None = None
        self.is_cut_short = False  # whether the last call of `events` left something for the next round

    def expect(self, backlog_bytes: int) -> None:
        if self._with_workers and not self._workers and backlog_bytes >= WORKERS_FROM_BYTES:
            self._workers = WorkerPool()

    def stop_workers(self) -> None:
        if self._workers:
            self._workers.close()
            self._workers = None

    def events(
        self, files: Iterable[FileToRead], *, has_time: Callable[[], bool], is_alone: bool
    ) -> Generator[Event, None, None]:
        """Parses files in this order until time is up. `is_alone` says that nobody waits for the round."""
        max_line_bytes, workers = options.MAX_LINE_BYTES.get(), self._workers
        ahead = TASKS_AHEAD_ALONE if is_alone else TASKS_AHEAD
        self.is_cut_short = False

        def goes_on() -> bool:
            self.is_cut_short = self.is_cut_short or not has_time()
            return not self.is_cut_short

        def is_for_workers(file: FileToRead) -> bool:
            # A host's artifacts are copied through this process's link to it.
            return bool(workers and workers.is_ready() and file.source.host_id is None)

        for in_workers, some in itertools.groupby(files, is_for_workers):
            if workers and in_workers:
                yield from workers.read(some, max_line_bytes=max_line_bytes, ahead=ahead, has_time=goes_on)
                self.is_cut_short |= not workers.is_ready()
            else:
                yield from _read_here(some, max_line_bytes=max_line_bytes, has_time=goes_on)
            if self.is_cut_short:
                return


def _read_here(
    files: Iterable[FileToRead], *, max_line_bytes: int, has_time: Callable[[], bool]
) -> Iterator[Event]:
    for file in files:
        for event in extracting.read(file.source, file.cursors, max_line_bytes):
            yield event
            if isinstance(event, Advance) and not has_time():
                return
