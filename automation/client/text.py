"""Text on its way in from a script, and out to a terminal."""

import fcntl
import json
import os
import re
import sys
import termios
from typing import Any

from automation.client.exits import Exit, Failure

MAX_BYTES = 256 * 1024  # the server's limit for a prompt
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def given(argument: str | None, what: str) -> str:
    """The argument, or else standard input."""
    if argument in (None, "-"):
        if sys.stdin is None or (argument is None and sys.stdin.isatty()):
            raise Failure(f"Give the {what} as an argument, or on standard input.", Exit.MISUSED)
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        data = str(argument).encode(errors="surrogateescape")
        if _has_piped_input():  # reading it could block, or eat the input of a `while read` loop
            print(f"commander: standard input is not sent, since the {what} is an argument.", file=sys.stderr)
    if len(data) > MAX_BYTES:
        raise Failure(f"The {what} has more than {MAX_BYTES} bytes. Put the rest in a file.", Exit.MISUSED)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Failure(f"The {what} is not UTF-8 text. Convert it with iconv.", Exit.MISUSED) from None
    if not text.strip():
        raise Failure(f"The {what} is empty.", Exit.MISUSED)
    return text


def _has_piped_input() -> bool:
    try:
        return not os.isatty(0) and any(fcntl.ioctl(0, termios.FIONREAD, bytes(4)))
    except OSError:  # closed, or /dev/null
        return False


def inert(text: str) -> str:
    """What an agent wrote must not command the terminal."""
    return _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    return " ".join(inert(text).split())


def tell(message: str) -> None:
    print(inert(message), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))
