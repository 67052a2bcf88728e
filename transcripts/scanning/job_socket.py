"""The asking end of the indexer's socket, for `jobs` and for a command that has not started Django."""

import socket
import time
from collections.abc import Callable
from pathlib import Path

from common import home


def path_in(home_folder: Path) -> Path:
    return home.socket_folder(home_folder) / "indexer.sock"


def exchange(
    path: Path, request: bytes, deadline: float, meanwhile: Callable[[], object] = lambda: None
) -> bytes:
    """Sends one line, and waits for the line that answers it until `deadline` on the monotonic clock."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(max(deadline - time.monotonic(), 0.001))
        connection.connect(str(path))
        connection.sendall(request)
        meanwhile()
        with connection.makefile("rb") as stream:
            line = stream.readline()
    if not line.endswith(b"\n"):
        raise ConnectionResetError
    return line
