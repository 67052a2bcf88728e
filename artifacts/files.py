"""Writes that leave a file whole or as it was."""

import contextlib
import errno
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from core.errors import Conflict, Refusal


class DiskFull(Refusal):
    status = 507
    code = "DISK_FULL"


@contextlib.contextmanager
def writing() -> Iterator[None]:
    """Turns a failure of the disk into a refusal."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DiskFull("The server's disk is full. Free some space, and try again.") from error
        raise Conflict(
            f"A file could not be changed: {error}. Mend that and try again.", code="FILE_ERROR"
        ) from error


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
