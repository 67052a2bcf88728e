"""Blocking requests to a holder."""

import json
import socket
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .errors import HolderGone, HolderTimeout, check_greeting
from .protocol import (
    MAX_INPUT,
    MAX_KEY,
    MAX_REPLY,
    TYPE_ONCE,
    FrameKind,
    FrameReader,
    ProtocolError,
    frame,
    greeting,
)

STOP_TIMEOUT_S = 15.0

Typed = Literal["typed", "duplicate", "busy"]


@dataclass(frozen=True)
class ScreenText:
    """The visible screen: one line for each row, less its trailing ASCII spaces."""

    text: str
    bright: str  # with faint cells as spaces, which tells a placeholder from a draft
    cols: int
    rows: int
    version: int | None = None  # the first release's holders give none, and cannot be asked to await a change


class Holder:
    """A client of one holder.

    Each call is one short connection, and may raise HolderGone or HolderTimeout.
    """

    def __init__(self, socket_path: Path, timeout: float = 2.0) -> None:
        self.socket_path = socket_path
        self.timeout = timeout

    def screen(self) -> ScreenText:
        result = self._ask(FrameKind.SCREEN, b"", self.timeout)
        return ScreenText(
            result["text"], result["bright"], result["cols"], result["rows"], result.get("version")
        )

    def type_once(self, key: str, data: bytes, *, quiet_s: float = 0.0) -> Typed:
        """Types `data` unless `key` was typed before.

        "busy" types and remembers nothing: a person typed in the last `quiet_s` seconds, the
        program has left megabytes of input unread, or it is ending.
        """
        if len(data) > MAX_INPUT:
            raise ValueError(f"{len(data)} bytes is more than the {MAX_INPUT} that can be typed.")
        name = _encode_key(key)
        payload = TYPE_ONCE.pack(quiet_s, len(name)) + name + data
        outcome: Typed = self._ask(FrameKind.TYPE_ONCE, payload, self.timeout)
        return outcome

    def has_typed(self, key: str) -> bool:
        return bool(self._ask(FrameKind.HAS_TYPED, _encode_key(key), self.timeout))

    def stop(self) -> None:
        """Returns when the whole process tree is gone and its ending is saved."""
        self._ask(FrameKind.STOP, b"", max(self.timeout, STOP_TIMEOUT_S))

    def _ask(self, request: FrameKind, payload: bytes, timeout: float) -> Any:
        try:
            kind, answer = self._exchange(frame(request, payload), timeout)
        except (TimeoutError, BlockingIOError) as error:  # the latter: its backlog is full
            raise HolderTimeout(f"The terminal did not answer in {timeout:g} seconds.") from error
        except (OSError, ProtocolError) as error:
            raise HolderGone(f"The terminal cannot be reached: {error}.") from error
        if kind != FrameKind.RESULT:
            raise HolderGone(f"The terminal refused: {answer.decode(errors='replace')}")
        return json.loads(answer)

    def _exchange(self, request: bytes, timeout: float) -> tuple[int, bytes]:
        deadline = time.monotonic() + timeout
        reader = FrameReader(MAX_REPLY)
        frames: list[tuple[int, bytes]] = []
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(timeout)
            connection.connect(str(self.socket_path))
            connection.sendall(greeting() + request)
            while len(frames) < 2:
                connection.settimeout(max(deadline - time.monotonic(), 0.001))
                data = connection.recv(1 << 16)
                if not data:
                    raise HolderGone("The terminal ended before it answered.")
                frames += reader.feed(data)
                if frames:
                    check_greeting(*frames[0])
        return frames[1]


def _encode_key(key: str) -> bytes:
    name = key.encode()
    if len(name) > MAX_KEY:
        raise ValueError(f"A key may have at most {MAX_KEY} bytes.")
    return name
