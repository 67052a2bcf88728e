"""Asks a fork server for processes, and looks after them as `subprocess` would."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from automation import client

CHECKOUT = Path(__file__).resolve().parents[3]
LANGUAGE = "C.UTF-8"
READ_AS_PYTHON_STARTS = ("LD_", "PYTHON", "LC_", "SSL_", "FAKETIME")
STARTING_THEIR_OWN_WAY = {"node", "usage", "vault", "--instance"}  # they choose their home, or load less


@dataclass(frozen=True)
class Request:
    """A process to be made. `descriptors` has the number that it gets for each file sent along."""

    arguments: list[str]
    env: dict[str, str]
    cwd: str
    descriptors: list[int]
    has_own_group: bool


def can_fork(arguments, env):
    """Whether a fork would do the same as a new interpreter."""
    return (
        sys.platform == "linux"
        and env.get("LANG") == LANGUAGE
        and not any(name.startswith(READ_AS_PYTHON_STARTS) for name in env)
        and not any(argument.partition("=")[0] in STARTING_THEIR_OWN_WAY for argument in arguments)
        and not client.takes(arguments)
    )


class ForkedProcess:
    """Has the methods of a `Popen`, for a process that is another's child."""

    def __init__(self, arguments, reports):
        self.args, self._reports = arguments, reports
        self.pid = reports.recv()
        self.returncode = self.stdin = None

    def poll(self):
        return self._ending(0)

    def wait(self, timeout=None):
        if self._ending(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def _ending(self, timeout):
        if self.returncode is None and self._reports.poll(timeout):
            with self._reports:
                self.returncode = self._reports.recv()
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if self.stdin:
            self.stdin.close()
        self.wait()


class Forks:
    """The connection to one fork server."""

    def __init__(self, control):
        self._control = control

    def start(self, arguments, *, env, cwd, files, has_own_group=False):
        """Starts `commander …`. `files` maps each of its descriptors to one of ours."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [b"."], [theirs.fileno(), *files.values()])
        reports = Connection(ours.detach())
        env = {name: os.fspath(value) for name, value in env.items()}
        reports.send(Request(list(arguments), env, str(cwd), list(files), has_own_group))
        return ForkedProcess(arguments, reports)

    def run(self, arguments, *, env, cwd, timeout):
        """Like `subprocess.run`, with no input, and the output as text."""
        with (
            open(os.devnull) as nothing,
            tempfile.TemporaryFile("a+") as output,
            tempfile.TemporaryFile("a+") as errors,
        ):
            files = {0: nothing.fileno(), 1: output.fileno(), 2: errors.fileno()}
            with self.start(arguments, env=env, cwd=cwd, files=files) as process:
                try:
                    process.wait(timeout)
                finally:
                    process.kill()
            output.seek(0)
            errors.seek(0)
            return subprocess.CompletedProcess(arguments, process.returncode, output.read(), errors.read())


@contextlib.contextmanager
def running():
    """A fork server. It ends when its connection does, so it cannot outlive the tests."""
    ours, theirs = socket.socketpair()
    with tempfile.TemporaryDirectory(prefix="forks-") as folder:
        env = {"PATH": os.defpath, "LANG": LANGUAGE, "HOME": folder, "COMMANDER_HOME": f"{folder}/commander"}
        env["DATABASE_URL"] = os.environ.get("COMMANDER_TEST_DATABASE_URL", "")
        command = [sys.executable, "-m", "tests.support.forking.server", str(theirs.fileno())]
        with theirs:
            server = subprocess.Popen(
                command, env=env, cwd=CHECKOUT, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()]
            )
        with server, ours:
            yield Forks(ours)
