"""Has a large backlog parsed in other processes, while the scanner commits. They write no rows."""

import itertools
import logging
import os
import pickle
import queue
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent import futures
from dataclasses import dataclass
from typing import cast

from core import own_program
from transcripts.scanning import extracting, readers
from transcripts.scanning.extracting import Cursor, Event, ReadFailure, Restart
from transcripts.scanning.readers import Source

logger = logging.getLogger(__name__)

COMMAND = (sys.executable, "-P", "-m", "transcripts.scanning.worker")
WORKERS = 2  # more would only wait for the database
TASK_BYTES = 1 << 20
WORKER_IS_GONE = (OSError, EOFError, pickle.UnpicklingError)


@dataclass(frozen=True)
class FileToRead:
    source: Source
    cursors: dict[str, Cursor | None]  # of the extractors that are behind on it
    bytes_left: int


@dataclass(frozen=True)
class Task:
    """A few small files, or the next part of a large one."""

    files: Sequence[FileToRead]
    most_bytes: int  # of each file
    max_line_bytes: int
    reading: int  # which call of `WorkerPool.read` it belongs to


class TaskParser:
    """A worker's side of the pool."""

    def __init__(self) -> None:
        self._last_reading: dict[str, int] = {}  # by extractor

    def parse(self, task: Task) -> list[Event]:
        for name in {name for file in task.files for name in file.cursors}:
            if self._last_reading.get(name) != task.reading:
                readers.extractors[name].wanted()  # loads its settings, and the secrets to mask
                self._last_reading[name] = task.reading
        return [
            event
            for file in task.files
            for event in extracting.read(file.source, file.cursors, task.max_line_bytes, task.most_bytes)
        ]


class WorkerPool:
    """Runs the workers until it is closed. Once one has failed it is never ready, and the scanner reads."""

    def __init__(self) -> None:
        self._threads = futures.ThreadPoolExecutor(WORKERS, "scan worker")  # each waits for one answer
        self._workers: list[subprocess.Popen[bytes]] = []
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._readings = itertools.count()
        self._has_failed = False
        self._starts = [self._threads.submit(self._start_worker) for _ in range(WORKERS)]

    def is_ready(self) -> bool:
        return all(start.done() for start in self._starts) and not self._has_failed

    def close(self) -> None:
        self._threads.shutdown()
        for worker in self._workers:
            worker.kill()
            worker.communicate()  # closes its pipes

    def read(
        self, files: Iterable[FileToRead], *, max_line_bytes: int, ahead: int, has_time: Callable[[], bool]
    ) -> Generator[Event, None, None]:
        """Gives each file's events in order, while `ahead` more tasks are parsed.

        When time is up it begins no more. Nothing is parsed once it has ended or is closed, since parsing
        needs the scan lock too.
        """
        waiting, reading = deque(files), next(self._readings)
        begun: deque[tuple[Task, futures.Future[list[Event]]]] = deque()

        def begin_tasks() -> None:
            while waiting and len(begun) < ahead:
                task = Task(_take_some(waiting), TASK_BYTES, max_line_bytes, reading)
                begun.append((task, self._threads.submit(self._ask, task)))

        try:
            begin_tasks()
            while begun:
                task, answer = begun.popleft()
                events = answer.result()
                waiting.extendleft(rest for file in task.files if (rest := _rest_of(file, events)))
                if has_time():
                    begin_tasks()
                yield from events
        except WORKER_IS_GONE as error:
            self._fail(error)
        finally:
            futures.wait([answer for _, answer in begun if not answer.cancel()])

    def _start_worker(self) -> None:
        try:
            worker = subprocess.Popen(
                COMMAND,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | own_program.search_path(),
                start_new_session=True,  # Ctrl-C is for the scanner to handle
            )
            self._workers.append(worker)
            _answer_of(worker)
        except WORKER_IS_GONE as error:
            self._fail(error)
        else:
            self._idle.put(worker)

    def _ask(self, task: Task) -> list[Event]:
        worker = self._idle.get()
        try:
            assert worker.stdin
            worker.stdin.write(pickle.dumps(task))
            worker.stdin.flush()
            return _answer_of(worker)
        finally:
            self._idle.put(worker)

    def _fail(self, error: Exception) -> None:
        logger.warning("A worker of the scan has ended (%r). The scan goes on without workers.", error)
        self._has_failed = True


def _answer_of(worker: subprocess.Popen[bytes]) -> list[Event]:
    assert worker.stdout
    return cast(list[Event], pickle.load(worker.stdout))


def _take_some(waiting: deque[FileToRead]) -> list[FileToRead]:
    files = [waiting.popleft()]
    room = TASK_BYTES - files[0].bytes_left
    while waiting and waiting[0].bytes_left <= room:
        room -= waiting[0].bytes_left
        files.append(waiting.popleft())
    return files


def _rest_of(file: FileToRead, events: Sequence[Event]) -> FileToRead | None:
    """What is left of a file after these events, if the task stopped short of its end."""
    own = [event for event in events if event.file_id == file.source.id]
    cursors, bytes_left = dict(file.cursors), file.bytes_left
    for event in own:
        if isinstance(event, ReadFailure):
            cursors.pop(event.reader, None)
        elif isinstance(event, Restart):
            cursors[event.reader] = None
        elif event.cursor.stamp:
            return None
        else:
            cursors[event.reader], bytes_left = event.cursor, max(file.source.size - event.cursor.offset, 0)
    return FileToRead(file.source, cursors, bytes_left) if own and cursors else None
