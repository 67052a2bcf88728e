"""Writes that leave a file whole or as it was. Every holder imports this, so it imports little."""

import contextlib
import errno
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from common.errors import Conflict, Unavailable

BLOCK_BYTES = 1 << 20
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
DISK_IS_FULL = "The server's disk is full. Free some space, and try again."


class FileError(Conflict):
    code = "FILE_ERROR"

    def __init__(self, what_failed: str, cause: OSError) -> None:
        super().__init__(f"{what_failed}: {cause}. Fix that and try again.")


@contextlib.contextmanager
def writing() -> Iterator[None]:
    """Turns a failure of the disk into a refusal."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise Unavailable(DISK_IS_FULL) from error
        raise FileError("A file could not be changed", error) from error


def create_whole(target: Path, content: bytes | IO[bytes]) -> None:
    """Makes a private file, whole or not at all. Raises FileExistsError rather than replace one."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with draft_of(target, content) as draft:
        os.link(draft, target)


def replace_whole(target: Path, content: bytes, *, make_folder: bool = True) -> None:
    """Writes a private file, so that a reader finds either the old content or the new."""
    if make_folder:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with draft_of(target, content) as draft:
        draft.replace(target)


@contextlib.contextmanager
def draft_of(target: Path, content: bytes | IO[bytes]) -> Iterator[Path]:
    """Gives a private file beside `target`, with `content` on the disk. It goes unless it is renamed."""
    draft = target.with_name(f"tmp{os.urandom(8).hex()}.part")
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            while block := source.read(BLOCK_BYTES):
                file.write(block)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)
