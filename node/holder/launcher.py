"""Starts a holder, from the server's side."""

import contextlib
import json
import os
import shutil
import signal
import site
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import ending, mark
from .errors import HolderStartError
from .protocol import clamp_size

ENTRY_POINT = Path(__file__).with_name("__main__.py")
LOG_NAME = "holder.log"
START_TIMEOUT_S = 20.0
MAX_SOCKET_PATH = 103  # macOS; Linux allows four more

# Some builds of Python find their own shared library through these.
LOADER_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


@dataclass(frozen=True)
class Started:
    holder_pid: int
    pid: int  # the program in the PTY


def start(
    *,
    argv: Sequence[str],
    env: Mapping[str, str],
    socket_path: Path,
    state_dir: Path,
    cols: int = 120,
    rows: int = 36,
) -> Started:
    """Runs `argv` in a new holder. Returns once the socket listens and the program runs."""
    socket_path, state_dir = socket_path.absolute(), state_dir.absolute()
    if len(os.fsencode(socket_path)) > MAX_SOCKET_PATH:
        raise HolderStartError(f"The socket path {socket_path} is longer than {MAX_SOCKET_PATH} bytes.")
    _check_passable(argv, env)
    order = {
        "argv": [_find_program(argv[0], env), *argv[1:]],
        "env": dict(env),
        "socket_path": str(socket_path),
        "state_dir": str(state_dir),
        "ending_path": str(state_dir / ending.FILE_NAME),
        "mark_path": str(state_dir / mark.FILE_NAME),
        "size": clamp_size(cols, rows),
    }
    log_path = state_dir / LOG_NAME
    try:
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        answer = _run_holder(json.dumps(order).encode(), log_path)
    except OSError as error:
        raise HolderStartError(f"The terminal could not start: {error}") from error
    if not answer:
        raise HolderStartError(f"The terminal's holder ended as it started. See {log_path}.")
    report = json.loads(answer)
    if "error" in report:
        raise HolderStartError(report["error"])
    return Started(holder_pid=report["holder_pid"], pid=report["pid"])


def _check_passable(argv: Sequence[str], env: Mapping[str, str]) -> None:
    if not argv:
        raise HolderStartError("There is no command to run.")
    if any("\0" in argument for argument in argv):
        raise HolderStartError("The command holds a NUL character.")
    for name, value in env.items():
        if not name or "=" in name or "\0" in name + value:
            raise HolderStartError(
                f"The variable {name!r} has a name or a value that no program can be given."
            )


def _find_program(name: str, env: Mapping[str, str]) -> str:
    path = shutil.which(name, path=env.get("PATH", os.defpath))
    if path is None:
        raise HolderStartError(f"{name} was not found, or is not executable.")
    return os.path.abspath(path)


def _run_holder(order: bytes, log_path: Path) -> bytes:
    """Starts a holder and returns its report.

    The process started here forks and exits, so the holder is never the server's zombie.
    """
    command = [sys.executable, "-I", "-X", "utf8", str(ENTRY_POINT)]
    if site.ENABLE_USER_SITE:  # -I would hide the libraries of a `pip install --user`
        command.append(site.getusersitepackages())
    with (
        open(os.open(log_path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as log,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd="/",
            env={name: os.environ[name] for name in LOADER_VARIABLES if name in os.environ},
            start_new_session=True,
        ) as process,
    ):
        try:
            return process.communicate(order, timeout=START_TIMEOUT_S)[0]
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise HolderStartError(
                f"The terminal did not start within {START_TIMEOUT_S:.0f} seconds."
            ) from None
