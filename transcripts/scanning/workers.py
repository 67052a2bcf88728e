"""Reads files for the scanner: in this process, or for a large backlog in a pool of them."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from transcripts.scanning import reading
from transcripts.scanning.reading import Event, ReadOrder

MAX_WORKERS = 4  # more than this only wait for the database
BATCH_BYTES = 8 << 20  # small files go to a worker together
BATCHES_AHEAD = 4  # for each worker, which bounds the rows that wait in memory


def count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_WORKERS)


def read_here(orders: Sequence[ReadOrder]) -> Generator[Event, None, None]:
    for order in orders:
        yield from reading.read(order)


def read_in_parallel(orders: Sequence[ReadOrder]) -> Generator[Event, None, None]:
    """Gives the same events as `read_here`. It forks, so it is for a command with a single thread."""
    pool = ProcessPoolExecutor(count(), multiprocessing.get_context("fork"), initializer=_prepare_worker)
    pending: deque[Future[list[Event]]] = deque()
    try:
        for batch in _batches(orders):
            pending.append(pool.submit(_read_batch, batch))
            if len(pending) >= BATCHES_AHEAD * count():
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool:
        raise ChildProcessError("A worker died, perhaps for lack of memory. Scan again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(orders: Sequence[ReadOrder]) -> Iterator[list[ReadOrder]]:
    batch, size = [], 0
    for order in orders:
        batch.append(order)
        size += order.bytes_to_read
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read_batch(orders: list[ReadOrder]) -> list[Event]:
    return list(read_here(orders))


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Ends this worker when its parent is killed, or it would keep the scan lock for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
