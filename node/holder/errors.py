"""What can go wrong for a client of a holder."""

import errno

from .protocol import HELLO, VERSION, FrameKind

SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO)


class HolderGone(Exception):
    """No holder could be reached, or the connection ended. The holder may still run."""


class HolderRefused(HolderGone):
    """The holder is alive, and takes no more viewers."""


class HolderIncompatible(HolderGone):
    """The holder is alive but speaks another protocol. SIGTERM still stops it cleanly."""


class HolderTimeout(Exception):
    """The holder is alive but did not answer in time."""


class HolderStartError(Exception):
    """The holder or its program could not start. The message says why."""


def raise_if_could_not_look(error: Exception) -> None:
    """Raises an error that says nothing of what was looked for, such as the limit of open files."""
    if isinstance(error, OSError) and error.errno in SHORTAGES:
        raise error


def check_greeting(kind: int, payload: bytes) -> None:
    """Raises unless a connection's first frame is that of a holder of this version."""
    if kind != FrameKind.HELLO or len(payload) != HELLO.size:
        raise HolderIncompatible("Something other than a terminal holder answers on this socket.")
    (version,) = HELLO.unpack(payload)
    if version != VERSION:
        raise HolderIncompatible(
            f"This terminal speaks protocol {version}, and this release speaks {VERSION}. "
            "Stop the session and launch it again."
        )
