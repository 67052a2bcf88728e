"""The server's child process that scans and runs jobs. Parsing in the server would delay keystrokes."""

import contextlib
import logging
import os
import socket
import sys
import threading
import time

from common import home, processes
from core import accounts, doorbells, own_program
from core.background import Loop
from core.models import HOSTS_TOPIC
from transcripts.mirror.following import Followers
from transcripts.scanning import jobs
from transcripts.scanning.command_line import ProgressLines
from transcripts.scanning.pacing import ScanPacer
from transcripts.scanning.scanner import Scanner

logger = logging.getLogger(__name__)

CHECK_S = 0.5
FIRST_RESTART_DELAY_S = 0.25
LONGEST_RESTART_DELAY_S = 30.0
WAITING_JOBS = 256
MIRROR_TOPICS = {HOSTS_TOPIC, accounts.TOPIC}


class IndexerSupervisor(Loop):
    """Starts the indexer, and another if it dies. It owns the socket, so jobs wait there meanwhile."""

    def __init__(self) -> None:
        super().__init__("indexer's supervisor", self._check)
        self._listener = _listen()
        self._child: processes.Child | None = None
        self._started_at = self._delay = 0.0

    def _check(self) -> float:
        if not jobs.socket_path().exists():
            logger.warning("The indexer's socket was deleted. The indexer starts again with a new one.")
            # The new one comes first, so that a job which is cut short can be sent again at once.
            stale, self._listener = self._listener, _listen()
            self._stop_child()
            stale.close()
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
            self._stop_child()
            return self._delay
        return CHECK_S

    def close(self) -> None:
        self._stop_child()
        self._listener.close()
        jobs.socket_path().unlink(missing_ok=True)

    def _stop_child(self) -> None:
        """Kills the indexer. Every commit is whole or absent, so there is nothing to wait for."""
        if child := self._child:
            self._child = None
            with child:
                child.kill()


def _listen() -> socket.socket:
    path = jobs.socket_path()
    home.private_folder(path.parent)
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(path))
    listener.listen(WAITING_JOBS)
    return listener


def running() -> contextlib.AbstractContextManager[None]:
    """Keeps an indexer running, which does all of this process's jobs."""
    jobs.may_run_here = False
    return IndexerSupervisor().running()


def serve(listener: socket.socket | None) -> None:
    """Scans and runs jobs until standard input ends, which it does however the server ends."""
    pacer = ScanPacer(Scanner(watcher=ProgressLines(sys.stdout), with_workers=True))
    followers = Followers()

    def on_ring(topics: frozenset[str]) -> None:
        pacer.stay_awake()  # any change may mean new lines, as when an old conversation is resumed
        if topics & MIRROR_TOPICS:
            followers.wake()

    with contextlib.ExitStack() as stack:
        stack.enter_context(doorbells.Doorbell(doorbells.INDEXER, on_ring).running())
        stack.enter_context(Loop("indexer", pacer.step).running())
        stack.enter_context(followers.running())
        if listener:
            stack.enter_context(Loop("indexer's socket", lambda: _accept_job(listener)).running())
        os.read(0, 1)
        os._exit(0)


def _accept_job(listener: socket.socket) -> float:
    connection, _ = listener.accept()
    threading.Thread(target=jobs.answer, args=[connection], daemon=True).start()
    return 0
