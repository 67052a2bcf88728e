"""Runs child programs, within limits of time and output."""

import contextlib
import enum
import os
import select
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

MAX_OUTPUT_BYTES = 32 << 20
TAIL_BYTES = 8000
GRACE_S = 2
POLL_S = 0.02

Child = subprocess.Popen[bytes]


class CutShort(enum.Enum):
    """Why a program was ended before it had finished."""

    TIME = "time"
    SIZE = "size"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Outcome:
    """How a program ended, and what it printed."""

    code: int
    output: bytes
    errors: bytes
    cut_short: CutShort | None = None

    @property
    def failed(self) -> bool:
        return self.code != 0 or self.cut_short is not None

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def fields(self) -> list[str]:
        """The output of a command that ends each field with a NUL, as git does with -z."""
        return os.fsdecode(self.output).split("\0")[:-1]

    @property
    def tail(self) -> str:
        """The end of all that it printed, as text. It may hold secrets."""
        return (self.output + self.errors)[-TAIL_BYTES:].decode(errors="replace").replace("\0", "").strip()


def run(
    command: Sequence[str],
    *,
    timeout_s: float,
    cwd: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    cancel: threading.Event | None = None,
    log: IO[bytes] | None = None,
) -> Outcome:
    """Runs a program to its end. Raises OSError if it cannot be started.

    At a limit, or once another thread sets `cancel`, the program is ended with all that it has started.
    Output goes to files, since a pipe stays open for as long as any daemon that the program leaves behind.
    Input goes through a pipe, since it may hold a secret.
    With `log`, all output goes to that file instead, where it can be read while the program runs.
    """
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
            stdout=log or output,
            stderr=log or errors,
            start_new_session=True,
        )
        try:
            if process.stdin:
                threading.Thread(target=_feed, args=(process.stdin, stdin), daemon=True).start()
            cut_short = _wait(process, time.monotonic() + timeout_s, (log or output, errors), cancel)
        except BaseException:  # Ctrl+C does not reach another session
            _end(process)
            raise
        if cut_short:
            _end(process)
        output.seek(0)
        errors.seek(0)
        return Outcome(
            process.returncode, output.read(MAX_OUTPUT_BYTES), errors.read(MAX_OUTPUT_BYTES), cut_short
        )


def start(
    command: Sequence[str], *, env: Mapping[str, str], quiet: bool = False, apart: bool = False
) -> Child:
    """Starts a program that has no time limit, and that the caller looks after.

    It shares our standard error unless it is `quiet`. One that is `apart` is not reached by our Ctrl+C.
    """
    return subprocess.Popen(
        command,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL if quiet else None,
        process_group=0 if apart else None,
    )


def start_tied(command: Sequence[str], *, env: Mapping[str, str], pass_fds: Sequence[int]) -> Child:
    """Starts a program whose standard input ends when we do. It shares our output, but not our Ctrl+C."""
    return subprocess.Popen(command, env=env, stdin=subprocess.PIPE, pass_fds=pass_fds, process_group=0)


def start_on(command: Sequence[str], *, env: Mapping[str, str], stream: int, errors: int) -> Child:
    """Starts a program that talks on a socket. It has no terminal, so it cannot ask for a password."""
    return subprocess.Popen(
        command, env=env, cwd="/", stdin=stream, stdout=stream, stderr=errors, start_new_session=True
    )


def run_detached(
    command: Sequence[str], *, env: Mapping[str, str], stdin: bytes, pass_fds: Sequence[int]
) -> None:
    """Waits for a program that keeps its own time limit, and that goes on if we end first."""
    nowhere = subprocess.DEVNULL
    subprocess.run(
        command,
        env=env,
        input=stdin,
        stdout=nowhere,
        stderr=nowhere,
        pass_fds=pass_fds,
        start_new_session=True,
    )


def _feed(pipe: IO[bytes], content: bytes) -> None:
    with contextlib.suppress(BrokenPipeError), pipe:
        pipe.write(content)


def _wait(
    process: Child, deadline: float, files: Sequence[IO[bytes]], cancel: threading.Event | None
) -> CutShort | None:
    while True:
        _wait_briefly(process)
        if any(os.fstat(file.fileno()).st_size > MAX_OUTPUT_BYTES for file in files):
            return CutShort.SIZE
        if process.returncode is not None:
            return None
        if cancel and cancel.is_set():
            return CutShort.CANCELLED
        if time.monotonic() > deadline:
            return CutShort.TIME


def _wait_briefly(process: Child) -> None:
    """Waits for up to `POLL_S`. Linux can report the end at once, where `Popen.wait` sleeps and looks."""
    try:
        descriptor = os.pidfd_open(process.pid)
    except (AttributeError, OSError):
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(POLL_S)
        return
    try:
        ending = select.poll()
        ending.register(descriptor, select.POLLIN)
        ending.poll(POLL_S * 1000)
    finally:
        os.close(descriptor)
    process.poll()


def _end(process: Child) -> None:
    """Ends a program and its descendants: gently first, so that git removes its lock files."""
    descendants: set[psutil.Process] = set()  # some may have left the program's process group
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.returncode is None:
            with contextlib.suppress(psutil.Error):
                descendants.update(psutil.Process(process.pid).children(recursive=True))
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
        for descendant in descendants:
            with contextlib.suppress(psutil.Error, ProcessLookupError):
                if os.getpgid(descendant.pid) != process.pid:
                    descendant.send_signal(number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_S)
    process.wait()
