"""Runs a program to its end, within limits of time and output."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from claude_code.transcript.masking import mask_all

MAX_OUTPUT_BYTES = 32 << 20
SHOWN_BYTES = 8000
GRACE_S = 2


@dataclass(frozen=True)
class Outcome:
    code: int
    output: bytes
    errors: bytes
    cut_short: str = ""  # "time" or "size"

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def fields(self) -> list[str]:
        """Of a command that was given -z."""
        return os.fsdecode(self.output).split("\0")[:-1]

    @property
    def last_words(self) -> str:
        """For people to read."""
        said = (self.output + self.errors)[-SHOWN_BYTES:].decode(errors="replace")
        return mask_all(said.replace("\0", "")).strip()


def run(
    command: Sequence[str], *, cwd: Path, env: Mapping[str, str], timeout_s: float, stdin: bytes = b""
) -> Outcome:
    """Through files, since a pipe stays open for as long as any daemon that the program started."""
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        given.write(stdin)
        given.seek(0)
        process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=given, stdout=output, stderr=errors, start_new_session=True
        )
        if cut_short := _wait(process, time.monotonic() + timeout_s, (output, errors)):
            _end(process)
        output.seek(0)
        errors.seek(0)
        return Outcome(
            process.returncode, output.read(MAX_OUTPUT_BYTES), errors.read(MAX_OUTPUT_BYTES), cut_short
        )


def _wait(process: "subprocess.Popen[bytes]", deadline: float, files: Sequence[IO[bytes]]) -> str:
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.02)
        if any(os.fstat(file.fileno()).st_size > MAX_OUTPUT_BYTES for file in files):
            return "size"
        if process.returncode is not None:
            return ""
        if time.monotonic() > deadline:
            return "time"


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Gently first, so that git removes its lock files."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_S)
    process.wait()
