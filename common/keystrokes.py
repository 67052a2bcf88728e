"""Tells what a person did at a terminal from what the terminal sent by itself."""

import re

_FOCUS = rb"\[[IO]"
_POINTER = rb"\[(?:<\d+;\d+;\d+[Mm]|\d+;\d+;\d+M|M...)"  # in its three encodings
_REPLY = rb"\[[?>][\d;]*\$?[A-Za-z]|[\]P_][ -~]*(?:\x07|\x1b\\)"
REPORTS = re.compile(rb"\x1b(?:%s|%s|%s)" % (_FOCUS, _POINTER, _REPLY), re.DOTALL)
LEFT_CLICK = re.compile(rb"\x1b\[(?:<0;\d+;\d+[Mm]|32;\d+;\d+M|M )")


def has_keys(data: bytes) -> bool:
    """Whether any of a viewer's input is a key or a paste."""
    return bool(REPORTS.sub(b"", data))


def is_from_person(data: bytes) -> bool:
    """Whether a viewer's input could have written or answered something: a key, a paste or a left click."""
    return has_keys(data) or LEFT_CLICK.search(data) is not None
