"""Changes `.claude.json` while running CLIs write to it too.

The CLI locks the file by making the folder `.claude.json.lock`, and takes over a lock that is ten seconds
old. After waiting about a second for a lock, it writes without one.
"""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from common.files import draft_of

STALE_AFTER_S = 10.0
WAIT_S = 15.0
RETRY_S = 0.02
ATTEMPTS = 5


def change(path: Path, edit: Callable[[dict[str, Any]], None]) -> None:
    """Applies `edit`, which may be called again. A damaged file is left for the CLI to repair.

    Raises TimeoutError, an OSError, if other writers never leave the file alone.
    """
    real_path = path.resolve()
    with locked(path):
        for _ in range(ATTEMPTS):
            content = _content(real_path)
            try:
                state = json.loads(content.strip() or b"{}")
            except (ValueError, RecursionError):
                return
            if not isinstance(state, dict):
                return
            before = json.dumps(state)
            edit(state)
            if json.dumps(state) == before:
                return
            with draft_of(real_path, json.dumps(state, indent=2).encode()) as draft:
                if _content(real_path) == content:  # otherwise a CLI has written without the lock
                    draft.replace(real_path)
                    return
    raise TimeoutError(f"{path} keeps changing. Try again.")


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds the CLI's own lock on one of its files."""
    lock = Path(f"{path}.lock")
    with _alone_in(path.parent):
        _acquire(lock)
        ours = _identity(lock)
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                if _identity(lock) == ours:
                    lock.rmdir()


@contextlib.contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Keeps Commander's own writers apart, so that two of them never both take over a stale lock."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # a network file system may not lock folders
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _acquire(lock: Path) -> None:
    deadline = time.monotonic() + WAIT_S
    while time.monotonic() < deadline:
        with contextlib.suppress(FileExistsError):
            lock.mkdir()
            return
        with contextlib.suppress(FileNotFoundError):
            if time.time() - lock.stat().st_mtime > STALE_AFTER_S:
                lock.rmdir()
        time.sleep(RETRY_S)
    raise TimeoutError(f"Claude Code has held {lock} for {WAIT_S:.0f} seconds. Try again.")


def _identity(lock: Path) -> tuple[int, int]:
    facts = lock.stat()
    return facts.st_ino, facts.st_mtime_ns
