"""Keeps to one leading node in a home. After a cut link, the old one may not have noticed yet."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from common.errors import Conflict

LOCK_FILE = "node.lock"
PATIENCE_S = 10.0
TRY_AGAIN_S = 0.05


@contextlib.contextmanager
def taking_over(home: Path) -> Iterator[None]:
    deadline = time.monotonic() + PATIENCE_S
    with (home / LOCK_FILE).open("a+") as lock:
        while True:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise Conflict(f"Another node holds {lock.name}, and could not be ended.")
            lock.seek(0)
            _end_node(lock.read(), lock.name)
            time.sleep(TRY_AGAIN_S)
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        yield


def _end_node(pid: str, lock_path: str) -> None:
    """Kills that process only if it has the lock's file open, since the pid may be an old one."""
    with contextlib.suppress(ValueError, psutil.Error):
        process = psutil.Process(int(pid))
        if process.pid != os.getpid() and lock_path in [file.path for file in process.open_files()]:
            process.kill()
