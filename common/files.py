"""Writes that leave a file whole or as it was."""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from common.errors import Conflict, Unavailable

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
DISK_IS_FULL = "The server's disk is full. Free some space, and try again."


class FileError(Conflict):
    code = "FILE_ERROR"

    def __init__(self, what_failed: str, cause: OSError) -> None:
        super().__init__(f"{what_failed}: {cause}. Mend that and try again.")


@contextlib.contextmanager
def writing() -> Iterator[None]:
    """Turns a failure of the disk into a refusal."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise Unavailable(DISK_IS_FULL) from error
        raise FileError("A file could not be changed", error) from error


def create_whole(target: Path, content: IO[bytes]) -> None:
    """A private file that appears complete or not at all. Raises FileExistsError rather than replace one."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=target.parent, suffix=".part") as draft:
        shutil.copyfileobj(content, draft)
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, target)


def replace_whole(target: Path, content: bytes) -> None:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=target.parent, suffix=".part")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, target)
    except BaseException:
        os.unlink(draft)
        raise
