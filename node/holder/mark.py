"""A random number that every process of one terminal inherits, so that orphans can be found."""

import contextlib
import os
import resource
import sys

FILE_NAME = "tree-mark"
VARIABLE = "COMMANDER_TERMINAL"
LOWEST = 1 << 62

# Linux has ignored this limit since 2.4.25, and unlike a variable it survives `env -i`.
RLIMIT_LOCKS = 10


def mark_descendants(path: str) -> tuple[int, dict[str, str]]:
    """Saves a new mark at `path`. Returns it, and the variables that the program must be given."""
    mark = LOWEST + int.from_bytes(os.urandom(7))
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(f"{mark}\n")
    if sys.platform == "linux":
        with contextlib.suppress(ValueError):  # someone has set a lower hard limit
            resource.setrlimit(RLIMIT_LOCKS, (mark, resource.getrlimit(RLIMIT_LOCKS)[1]))
            return mark, {}
    return mark, {VARIABLE: str(mark)}
