"""A connection that becomes readable when a holder's screen changes, or when the holder ends."""

import socket
from pathlib import Path

from .errors import HolderGone, HolderTimeout
from .protocol import SCREEN_VERSION, FrameKind, frame, greeting

TIMEOUT_S = 2.0


class ChangeWatch:
    """Until `await_screen_after` is called, only the holder's end makes it readable."""

    def __init__(self, socket_path: Path) -> None:
        try:
            self._socket = socket.socket(socket.AF_UNIX)
        except OSError as error:
            raise HolderGone(f"The terminal cannot be reached: {error}.") from error
        try:
            self._socket.settimeout(TIMEOUT_S)
            self._socket.connect(str(socket_path))
            self._socket.sendall(greeting())
            self._socket.recv(len(greeting()))
        except OSError as error:
            self.close()
            kind = HolderTimeout if isinstance(error, TimeoutError) else HolderGone
            raise kind(f"The terminal cannot be reached: {error}.") from error

    def await_screen_after(self, version: int) -> None:
        try:
            self._socket.sendall(frame(FrameKind.AWAIT_CHANGE, SCREEN_VERSION.pack(version)))
        except OSError as error:
            raise HolderGone(f"The terminal cannot be reached: {error}.") from error

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._socket.close()
