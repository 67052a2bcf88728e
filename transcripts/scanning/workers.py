"""Reads a large backlog in forked processes, while the parent commits."""

import contextlib
import fcntl
import gc
import multiprocessing
import os
import signal
from collections.abc import Generator, Sequence
from multiprocessing.connection import Connection, wait
from typing import cast

from transcripts.scanning import reading
from transcripts.scanning.reading import Event, Job

MAX_WORKERS = 4  # more than this only wait for the database
EVENTS_PER_MESSAGE = 16
# Once glibc has freed a block of this size, it keeps smaller ones for reuse. Otherwise it would hand each
# chunk's memory back, and fault it in again.
KEPT_HEAP_BYTES = 4 << 20
PIPE_BYTES = 1 << 20  # room enough for a worker to go on during a commit


def count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_WORKERS)


def read_here(jobs: Sequence[Job]) -> Generator[Event, None, None]:
    bytes(KEPT_HEAP_BYTES)
    for job in jobs:
        yield from reading.read(job)


def read_in_parallel(jobs: Sequence[Job]) -> Generator[Event, None, None]:
    """One file's events stay in order. Call it only from a process with a single thread."""
    context = multiprocessing.get_context("fork")
    receivers: list[Connection] = []
    processes = []
    try:
        for share in _deal(jobs, count()):
            receiver, sender = context.Pipe(duplex=False)
            receivers.append(receiver)
            with contextlib.suppress(AttributeError, OSError):  # only Linux can
                fcntl.fcntl(receiver, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
            process = context.Process(target=_work, args=(share, sender, receivers), daemon=True)
            process.start()
            processes.append(process)
            sender.close()
        unfinished = set(receivers)
        while unfinished:
            for receiver in cast(list[Connection], wait(unfinished)):
                try:
                    events = receiver.recv()
                except EOFError:
                    raise ChildProcessError(
                        "A worker died, perhaps for lack of memory. Scan again."
                    ) from None
                if events is None:
                    unfinished.remove(receiver)
                else:
                    yield from events
    finally:
        for process in processes:
            process.kill()
            process.join()
        for receiver in receivers:
            receiver.close()


def _deal(jobs: Sequence[Job], hands: int) -> list[list[Job]]:
    shares: list[list[Job]] = [[] for _ in range(hands)]
    loads = [0] * hands
    for job in sorted(jobs, key=lambda job: job.bytes_to_read, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(job)
        loads[lightest] += job.bytes_to_read
    return [sorted(share, key=lambda job: job.source.mtime_ns, reverse=True) for share in shares]


def _work(jobs: Sequence[Job], sender: Connection, inherited: Sequence[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # so it ends, and frees the scan lock, when the parent dies
    for receiver in inherited:
        receiver.close()
    gc.freeze()
    events: list[Event] = []
    for event in read_here(jobs):
        events.append(event)
        if len(events) == EVENTS_PER_MESSAGE:
            sender.send(events)
            events.clear()
    sender.send(events)
    sender.send(None)
