"""Reads the entries of a pool's `reachable`."""

import contextlib
import ipaddress
import re

from worktrees.pooled.engines.filter_script import Place, places_in

WITH_PORT = re.compile(r"(?:\[(?P<bracketed>.+)\]|(?P<plain>[^:]+)):(?P<port>[0-9]{1,5})")
# The last part has a letter, or a mistyped address would pass for a name.
NAME = re.compile(r"(?=.{1,253}\Z)([a-z0-9_-]+\.)*[0-9_-]*[a-z][a-z0-9_-]*\.?", re.IGNORECASE | re.ASCII)


def place_of(entry: str) -> Place | None:
    """What a name, an address or a range stands for, with or without a port, or a URL. None if it is none."""
    where, port = entry, None
    if "://" in entry:
        where, port = next(places_in([entry]), ("", None))
    elif found := WITH_PORT.fullmatch(entry):
        where, port = found["bracketed"] or found["plain"], int(found["port"])
    if "%" in where or (port is not None and not 0 < port < 1 << 16):  # a scope could hold any text
        return None
    with contextlib.suppress(ValueError):
        return str(ipaddress.ip_network(where, strict=False)), port
    return (where, port) if NAME.fullmatch(where) else None
