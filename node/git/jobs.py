"""Lets another thread end the slow steps of making a worktree."""

import contextlib
import threading
import uuid
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path

import psutil

from node.git.data import Cancelled

REMEMBERED = 1000
VARIABLE = "COMMANDER_SET_UP"  # names the job, in every process that a set-up command starts

_lock = threading.Lock()
_events: OrderedDict[str, threading.Event] = OrderedDict()
_notes: Path | None = None  # a file for each step that is under way. Only a host's leading node has them.


def cancel(job: str) -> None:
    """Ends what the job is running, with its children. If it runs nothing now, its next step is refused."""
    _event_of(job).set()


def is_cancelled(job: str) -> bool:
    return _event_of(job).is_set()


@contextlib.contextmanager
def step_of(job: str) -> Iterator[threading.Event]:
    """Gives the event that `cancel` sets. A cancellation that has stopped a step is forgotten."""
    event = _event_of(job)
    try:
        if event.is_set():
            raise Cancelled("The launch was stopped.")
        with _noted(job):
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


def take_over(notes: Path) -> None:
    """Ends the steps that a killed node left running, and notes this node's in the same folder."""
    global _notes
    _notes = notes
    end_noted()


def end_noted() -> None:
    """For a node whose link has ended. Nobody would keep the time limit of a step that is not detached."""
    for note in list(_notes.iterdir()) if _notes else ():
        end_leftovers(note.name.partition(".")[2])
        note.unlink(missing_ok=True)


@contextlib.contextmanager
def _noted(job: str) -> Iterator[None]:
    if _notes is None:
        yield
        return
    note = _notes / f"{uuid.uuid4().hex}.{job}"
    with contextlib.suppress(OSError):  # a full disk is the step's to report
        note.touch()
    try:
        yield
    finally:
        note.unlink(missing_ok=True)


def _event_of(job: str) -> threading.Event:
    with _lock:
        event = _events.setdefault(job, threading.Event())
        if len(_events) > REMEMBERED:
            _events.popitem(last=False)
        return event
