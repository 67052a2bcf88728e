"""Makes files ready for a prompt to mention."""

import contextlib
import os
from pathlib import Path

from common import files
from common.errors import Conflict


def put(path: Path, content: bytes) -> str:
    """Gives a file this content, unless it has it, and returns its path."""
    with contextlib.suppress(OSError):
        if path.read_bytes() == content:
            return str(path)
    with files.writing():
        files.replace_whole(path, content)
    return str(path)


def context_file(folder: str, name: str) -> str:
    """The path of a session's context file, from its folder: a mention cannot hold a folder's quotes."""
    top = Path(folder).resolve()
    path = Path(os.path.realpath(top / name))
    if not path.is_relative_to(top) or not os.path.isfile(path):
        raise Conflict(
            f"The context file {name} is not a file inside {top}. Correct it, or clear context_file.",
            code="NO_CONTEXT_FILE",
        )
    return str(path.relative_to(top))
