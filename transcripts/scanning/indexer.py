"""The server's child process that scans and runs jobs. Parsing in the server would delay keystrokes."""

import contextlib
import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator

from common import home, processes
from core import own_program
from core.background import Loop
from transcripts.scanning import jobs
from transcripts.scanning.command_line import ProgressLines
from transcripts.scanning.scanner import Scanner

logger = logging.getLogger(__name__)

PAUSE_S = 0.4
CHECK_S = 0.5
FIRST_RESTART_DELAY_S = 0.25
LONGEST_RESTART_DELAY_S = 30.0
WAITING_JOBS = 256


class IndexerSupervisor(Loop):
    """Starts the indexer, and starts another if it dies."""

    def __init__(self, listener: socket.socket) -> None:
        super().__init__("indexer's supervisor", self._check)
        self._listener = listener
        self._child: processes.Child | None = None
        self._started_at = self._delay = 0.0

    def _check(self) -> float:
        if self._child is None:
            descriptor = self._listener.fileno()
            command = [*own_program.COMMAND, "indexer", str(descriptor)]
            self._child = processes.start_tied(
                command, env=os.environ | own_program.search_path(), pass_fds=[descriptor]
            )
            self._started_at = time.monotonic()
        elif (code := self._child.poll()) is not None:
            if time.monotonic() - self._started_at > 2 * LONGEST_RESTART_DELAY_S:
                self._delay = 0.0
            self._delay = min(max(2 * self._delay, FIRST_RESTART_DELAY_S), LONGEST_RESTART_DELAY_S)
            logger.warning("The indexer ended with code %s. It starts again in %g s.", code, self._delay)
            self.stop_child()
            return self._delay
        return CHECK_S

    def stop_child(self) -> None:
        """Kills the indexer. Every commit is whole or absent, so there is nothing to wait for."""
        if child := self._child:
            self._child = None
            with child:
                child.kill()


@contextlib.contextmanager
def running() -> Iterator[None]:
    """Keeps an indexer running. The socket is the server's, so jobs wait in it while an indexer starts."""
    path = jobs.socket_path()
    home.private_folder(path.parent)
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen(WAITING_JOBS)
        supervisor = IndexerSupervisor(listener)
        try:
            with supervisor.running():
                yield
        finally:
            supervisor.stop_child()
            path.unlink(missing_ok=True)


def serve(listener: socket.socket) -> None:
    """Scans and runs jobs until standard input ends, which it does however the server ends."""

    def accept_job() -> float:
        connection, _ = listener.accept()
        threading.Thread(target=jobs.answer, args=[connection], daemon=True).start()
        return 0

    scanner = Scanner(watcher=ProgressLines(sys.stdout))
    scanning = Loop("indexer", lambda: PAUSE_S if scanner.round() else 0)
    with scanning.running(), Loop("indexer's socket", accept_job).running():
        os.read(0, 1)
        os._exit(0)
