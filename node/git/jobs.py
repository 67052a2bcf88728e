"""Lets another thread end the slow steps of making a worktree."""

import contextlib
import threading
from collections import OrderedDict
from collections.abc import Iterator

import psutil

from node.git.data import Cancelled

REMEMBERED = 1000
VARIABLE = "COMMANDER_SET_UP"  # names the job, in every process that a set-up command starts

_lock = threading.Lock()
_events: OrderedDict[str, threading.Event] = OrderedDict()


def cancel(job: str) -> None:
    """Ends what the job is running, with its children. If it runs nothing now, its next step is refused."""
    _event_of(job).set()


@contextlib.contextmanager
def step_of(job: str) -> Iterator[threading.Event]:
    """Gives the event that `cancel` sets. A cancellation that has stopped a step is forgotten."""
    event = _event_of(job)
    try:
        if event.is_set():
            raise Cancelled("The launch was stopped.")
        yield event
    except Cancelled:
        event.clear()
        end_leftovers(job)
        raise


def end_leftovers(job: str) -> None:
    """Kills what a job's set-up command has started, even if it is detached, or the server has died."""
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(VARIABLE) == job:
                process.kill()


def _event_of(job: str) -> threading.Event:
    with _lock:
        event = _events.setdefault(job, threading.Event())
        if len(_events) > REMEMBERED:
            _events.popitem(last=False)
        return event
