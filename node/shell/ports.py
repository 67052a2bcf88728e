"""Finds ports that nothing on this machine listens on."""

import socket


def first_free(starts: list[int], count: int) -> int | None:
    """The first of `starts` from which `count` ports in a row are free."""
    return next((start for start in starts if all(map(_is_free, range(start, start + count)))), None)


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True
