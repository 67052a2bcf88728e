"""A holder's process before it has its order. It can be started while a launch is still being planned."""

import contextlib
import os
import signal
import site
import subprocess
import sys
import threading
from pathlib import Path

from .errors import HolderStartError

ENTRY_POINT = Path(__file__).with_name("__main__.py")
START_TIMEOUT_S = 20.0
KEPT_FOR_S = 5.0  # it loads the rest of its code after the order, and an upgrade may replace that

# Some builds of Python find their own shared library through these.
LOADER_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


class WaitingHolder:
    """A new holder, which waits for its order on stdin.

    The process started here forks and exits, so the holder is never the server's zombie.
    """

    def __init__(self, log_path: Path) -> None:
        command = [sys.executable, "-I", "-X", "utf8", str(ENTRY_POINT)]
        if site.ENABLE_USER_SITE:  # -I would hide the libraries of a `pip install --user`
            command.append(site.getusersitepackages())
        with open(os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd="/",
                env={name: os.environ[name] for name in LOADER_VARIABLES if name in os.environ},
                start_new_session=True,
            )

    def give(self, order: bytes) -> bytes:
        """Gives the holder its order, and returns its report."""
        with self._process as process:
            try:
                return process.communicate(order, timeout=START_TIMEOUT_S)[0]
            except subprocess.TimeoutExpired:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise HolderStartError(
                    f"The terminal did not start within {START_TIMEOUT_S:.0f} seconds."
                ) from None

    def dismiss(self) -> None:
        """An empty order ends the holder, as the end of this process would."""
        with contextlib.suppress(HolderStartError):
            self.give(b"")


class SpareHolder:
    """Keeps at most one waiting holder, for a few seconds. Python takes about as long to start as a plan."""

    def __init__(self, log_path: Path) -> None:
        self._log_path = log_path
        self._lock = threading.Lock()
        self._waiting: WaitingHolder | None = None

    def prepare(self) -> None:
        """Starts a holder unless one is waiting. After a failure, the start itself says what is wrong."""
        with self._lock, contextlib.suppress(OSError, RuntimeError):  # the latter: no more threads
            if self._waiting is None:
                self._log_path.parent.mkdir(mode=0o700, exist_ok=True)
                waiting = WaitingHolder(self._log_path)
                expiry = threading.Timer(KEPT_FOR_S, self._expire, [waiting])
                expiry.daemon = True
                expiry.start()
                self._waiting = waiting

    def take(self, log_path: Path) -> WaitingHolder | None:
        """The waiting holder, if there is one. Its log moves to `log_path`, by which a holder is found."""
        with self._lock:
            if self._waiting is None:
                return None
            try:
                self._log_path.replace(log_path)
            except OSError:
                return None
            waiting, self._waiting = self._waiting, None
            return waiting

    def _expire(self, waiting: WaitingHolder) -> None:
        with self._lock:
            if self._waiting is not waiting:
                return
            self._waiting = None
            with contextlib.suppress(OSError):
                self._log_path.unlink()
        waiting.dismiss()
