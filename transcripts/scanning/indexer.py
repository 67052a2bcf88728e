"""The server's child process that keeps scanning. Parsing in the server itself would delay keystrokes."""

import contextlib
import gc
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from django.db import connections

from core import own_program
from core.background import Loop

logger = logging.getLogger(__name__)

PAUSE_S = 0.4
CHECK_S = 0.5
LONGEST_RESTART_DELAY_S = 30.0


class Child:
    """The indexer's process. Its standard input is a pipe from the server."""

    def __init__(self) -> None:
        self.started_at = time.monotonic()
        self._code: int | None = None
        reading, self._lifeline = os.pipe()
        try:
            may_fork = sys.platform == "linux" and threading.active_count() == 1
            self._pid = _fork(reading) if may_fork else _spawn(reading)
        except OSError:
            os.close(self._lifeline)
            raise
        finally:
            os.close(reading)

    def exit_code(self) -> int | None:
        if self._code is None:
            ended, status = os.waitpid(self._pid, os.WNOHANG)
            self._code = os.waitstatus_to_exitcode(status) if ended else None
        return self._code

    def stop(self) -> None:
        """Every commit is whole or absent, so there is nothing to wait for."""
        if self.exit_code() is None:
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
        os.close(self._lifeline)


def _spawn(stdin: int) -> int:
    return os.posix_spawn(
        sys.executable,
        [*own_program.COMMAND, "indexer"],
        os.environ | own_program.search_path(),
        file_actions=[(os.POSIX_SPAWN_DUP2, stdin, 0)],
        setpgroup=0,  # Ctrl+C is for the server, which then ends it
    )


def _fork(stdin: int) -> int:
    """Spares loading Django again, and shares the memory that it takes."""
    connections.close_all()
    sys.stdout.flush()
    gc.freeze()
    if pid := os.fork():
        return pid
    try:
        os.setpgid(0, 0)
        os.dup2(stdin, 0)
        # The server's lock and port must be free as soon as it has ended.
        os.closerange(3, max(map(int, os.listdir("/proc/self/fd"))) + 1)
        with contextlib.suppress(OSError):
            Path("/proc/self/comm").write_text("indexer")  # for `top`; its arguments stay the server's
        scan_until_input_ends()
    except Exception:
        logger.exception("The indexer could not start")
    finally:
        os._exit(1)


class Keeper(Loop):
    """Starts the indexer, and starts it again if it dies."""

    def __init__(self) -> None:
        super().__init__("indexer's keeper", self.check)
        self._child: Child | None = None
        self._delay = 0.0

    def check(self) -> float:
        if self._child is None:
            self._child = Child()
        elif (code := self._child.exit_code()) is not None:
            has_lasted = time.monotonic() - self._child.started_at > 2 * LONGEST_RESTART_DELAY_S
            self._delay = 0.25 if has_lasted else min(max(2 * self._delay, 0.25), LONGEST_RESTART_DELAY_S)
            logger.warning("The indexer ended with code %s. It starts again in %g s.", code, self._delay)
            self.stop_child()
            return self._delay
        return CHECK_S

    def stop_child(self) -> None:
        if child := self._child:
            self._child = None
            child.stop()


@contextlib.contextmanager
def running() -> Iterator[None]:
    keeper = Keeper()
    with contextlib.suppress(OSError):  # the keeper tries again, and reports it
        keeper.check()  # while the server has one thread, and can fork
    try:
        with keeper.running():
            yield
    finally:
        keeper.stop_child()


def scan_until_input_ends() -> None:
    """Only the server holds the other end of standard input, so that ends however the server does."""
    from transcripts.scanning.scanner import Scanner
    from transcripts.scanning.terminal import ProgressLines

    scanner = Scanner(watcher=ProgressLines(sys.stdout))
    with Loop("indexer", lambda: PAUSE_S if scanner.round() else 0).running():
        os.read(0, 1)
        os._exit(0)
