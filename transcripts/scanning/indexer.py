"""The server's child process that keeps scanning. Parsing in the server itself would delay keystrokes."""

import contextlib
import logging
import os
import subprocess
import sys
import time
from collections.abc import Iterator

from core import own_program
from core.services import Loop

logger = logging.getLogger(__name__)

PAUSE_S = 0.4
CHECK_S = 0.5
LONGEST_RESTART_DELAY_S = 30.0


class Keeper(Loop):
    """Starts the indexer, and starts it again if it dies."""

    def __init__(self) -> None:
        super().__init__("indexer's keeper", self._check)
        self._process: subprocess.Popen[bytes] | None = None
        self._started_at = 0.0
        self._delay = 0.0

    def _check(self) -> float:
        if self._process is None:
            self._started_at = time.monotonic()
            self._process = subprocess.Popen(
                [*own_program.COMMAND, "indexer"],
                stdin=subprocess.PIPE,
                env=os.environ | own_program.search_path(),
                process_group=0,  # Ctrl+C is for the server, which then ends it
            )
        elif (code := self._process.poll()) is not None:
            has_lasted = time.monotonic() - self._started_at > 2 * LONGEST_RESTART_DELAY_S
            self._delay = 0.25 if has_lasted else min(max(2 * self._delay, 0.25), LONGEST_RESTART_DELAY_S)
            logger.warning("The indexer ended with code %s. It starts again in %g s.", code, self._delay)
            self.stop_child()
            return self._delay
        return CHECK_S

    def stop_child(self) -> None:
        """Every commit is whole or absent, so there is nothing to wait for."""
        if self._process:
            with self._process:
                self._process.kill()
            self._process = None


@contextlib.contextmanager
def running() -> Iterator[None]:
    keeper = Keeper()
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
        sys.stdin.buffer.read()
        os._exit(0)
