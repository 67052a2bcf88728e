"""Starts a holder, from the server's side."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import ending, mark
from .errors import HolderStartError
from .protocol import clamp_size
from .spare import SpareHolder, WaitingHolder

LOG_NAME = "holder.log"
MAX_SOCKET_PATH = 103  # macOS; Linux allows four more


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
    spare: SpareHolder | None = None,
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
        waiting = (spare.take(log_path) if spare else None) or WaitingHolder(log_path)
        answer = waiting.give(json.dumps(order).encode())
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
