"""What `Node.launches` takes and gives."""

import enum
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from common.errors import Conflict, Unavailable


class Presence(enum.Enum):
    """Whether a launch's terminal runs. One that is UNKNOWN may, so nothing ends it or starts it again."""

    ALIVE = "alive"
    UNKNOWN = "unknown"
    ENDED = "ended"


class LaunchFailed(Conflict):
    code = "LAUNCH_FAILED"


class TerminalUnreachable(Unavailable):
    """The terminal may still run, but it could not be reached."""


class TerminalSilent(TerminalUnreachable):
    """The terminal took the connection, and did not answer in time."""


class TerminalIncompatible(TerminalUnreachable):
    code = "INCOMPATIBLE"


class TerminalFull(TerminalUnreachable):
    code = "TOO_MANY_VIEWERS"


@dataclass(frozen=True)
class LaunchOrder:
    """All that a launch's program is started with."""

    launch_id: str
    command: str  # for /bin/sh
    environment: dict[str, str] = field(repr=False)
    files: dict[str, bytes] = field(repr=False)  # by path in the runtime folder
    executables: frozenset[str] = frozenset()  # those of the files that may be run


@dataclass(frozen=True)
class ProgramExit:
    """How a launch's program ended."""

    code: int | None  # as a shell reports it; None if it was told to stop, which is no failure
    is_from_outside: bool  # a signal ended it
    is_before_boot: bool  # the machine has restarted since it began
    text: str  # its last screen


@dataclass(frozen=True)
class SavedScreen:
    """The bytes that redraw a terminal, and its size."""

    snapshot: bytes
    cols: int
    rows: int


@dataclass(frozen=True)
class HookRequest:
    """One call of a launch's hook script. The server has yet to check its token."""

    launch_id: str
    token: str = field(repr=False)
    call_id: str  # the same when the script calls again after a restart
    event: str
    payload: Mapping[str, Any]
    asked_at: float  # when the script first called, by the node's clock


class HookRefused(Exception):
    """Its message is what the hook script prints."""


# The second argument tells whether the script has stopped waiting for the answer.
HookAnswerer = Callable[[HookRequest, Callable[[], bool]], Mapping[str, Any]]


class TerminalAttachment(Protocol):
    """One viewer's connection to a terminal. No method blocks."""

    def input(self, data: bytes) -> None: ...

    def resize(self, cols: int, rows: int, *, claim: bool = False) -> None: ...

    def ack(self, count: int) -> None: ...

    def close(self) -> None: ...
