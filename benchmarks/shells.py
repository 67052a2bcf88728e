"""A shell behind a WebSocket, served by Commander or by ttyd, and driven as its own page would."""

import contextlib
import json
import shutil
import socket
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator

from tests.support.commander import Agent
from tests.support.lab import Lab
from tests.support.waiting import wait_for

from .figures import PeerMissing
from .wire import Wire

COLS, ROWS = 120, 36
ACK_BYTES = 32 << 10  # as the console does


class Shell(ABC):
    @abstractmethod
    def type(self, text: str) -> None: ...

    @abstractmethod
    def read(self) -> bytes: ...

    def read_until(self, marker: bytes) -> int:
        """Returns how many bytes it read."""
        count, window = 0, b""
        while marker not in window:
            data = self.read()
            count += len(data)
            window = window[-len(marker) :] + data
        return count

    def run(self, command: str) -> int:
        """Waits for the command's end, and returns the size of its output."""
        self.type(f"{command}; echo FINI''SHED\r")
        return self.read_until(b"FINISHED")


class CommanderShell(Shell):
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._unacked = 0
        wire.send(json.dumps({"type": "resize", "cols": COLS, "rows": ROWS}))

    def type(self, text: str) -> None:
        self._wire.send(json.dumps({"type": "input", "data": text}))

    def read(self) -> bytes:
        data = self._wire.receive_binary()
        self._unacked += len(data)
        if self._unacked >= ACK_BYTES:
            self._wire.send(json.dumps({"type": "ack", "bytes": self._unacked}))
            self._unacked = 0
        return data


class TtydShell(Shell):
    """ttyd's messages start with a digit that gives their kind; "0" is input, and output."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        wire.send(json.dumps({"AuthToken": "", "columns": COLS, "rows": ROWS}).encode())

    def type(self, text: str) -> None:
        self._wire.send(b"0" + text.encode())

    def read(self) -> bytes:
        while not (message := self._wire.receive_binary()).startswith(b"0"):
            pass
        return message[1:]


@contextlib.contextmanager
def commander_shell(session: Agent) -> Iterator[Shell]:
    commander = session.commander
    url = f"ws://127.0.0.1:{commander.port}/ws?session={session.id}"
    with contextlib.closing(Wire(url, headers={"Authorization": f"Bearer {commander.token}"})) as wire:
        shell = CommanderShell(wire)
        shell.read()  # the snapshot
        shell.run("true")
        yield shell


@contextlib.contextmanager
def ttyd_shell(lab: Lab) -> Iterator[Shell]:
    program = shutil.which("ttyd")
    if program is None:
        raise PeerMissing(
            "ttyd is not on PATH. Install it with your package manager, or run "
            "`micromamba create -p /tmp/ttyd -c conda-forge ttyd` and add /tmp/ttyd/bin to PATH."
        )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--interface", "127.0.0.1", "--port", str(port), "--writable", "--once", "--debug", "1"]
    options += ["--ping-interval", "3600"]  # no ping is answered while the other side takes its turn
    with subprocess.Popen([program, *options, lab.env["SHELL"]], env=lab.env, cwd=lab.project) as server:
        try:
            with contextlib.closing(wait_for(lambda: _connect_to_ttyd(port), "ttyd to listen")) as wire:
                shell = TtydShell(wire)
                shell.read()  # its prompt: input that comes before the shell exists is dropped
                shell.run("true")
                yield shell
        finally:
            server.kill()


def _connect_to_ttyd(port: int) -> Wire | None:
    try:
        return Wire(f"ws://127.0.0.1:{port}/ws", subprotocol="tty")
    except ConnectionRefusedError:
        return None
