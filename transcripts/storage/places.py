"""A file of the CLI's may be in its own place, in the trash or in the archive. This finds and opens it."""

import contextlib
import io
import os
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import IO

import zstandard
from django.conf import settings

from core import nodes

ARCHIVE_FORMAT = 1
SUFFIX = ".zst"
BLOCK = 1 << 20


class StoragePlace(StrEnum):
    LIVE = "live"
    TRASH = "trash"
    ARCHIVE = "archive"


def archive_folder() -> Path:
    return Path(settings.HOME, "archive", f"v{ARCHIVE_FORMAT}")


# Both mirror the original's whole path, so each copy says where it came from without the database.
def in_archive(original: Path) -> Path:
    return archive_folder() / f"{original.relative_to('/')}{SUFFIX}"


def in_trash(original: Path, conversation_id: str) -> Path:
    return Path(nodes.local().transcripts.trash_folder(conversation_id), original.relative_to("/"))


def place_of(original: Path, conversation_id: str) -> StoragePlace | None:
    if os.path.isfile(original):
        return StoragePlace.LIVE
    if os.path.isfile(in_trash(original, conversation_id)):
        return StoragePlace.TRASH
    return StoragePlace.ARCHIVE if os.path.isfile(in_archive(original)) else None


def stored_at(original: Path, conversation_id: str) -> Path:
    """The file that has the original's bytes now. That of the archive is compressed."""
    match place_of(original, conversation_id):
        case StoragePlace.TRASH:
            return in_trash(original, conversation_id)
        case StoragePlace.ARCHIVE:
            return in_archive(original)
    return original


@contextlib.contextmanager
def opened(original: Path, conversation_id: str, offset: int = 0) -> Iterator[IO[bytes]]:
    """The file's bytes from `offset`. Raises OSError if it is nowhere, or cannot be read."""
    stored = stored_at(original, conversation_id)
    if stored == in_archive(original):
        with decompressed(stored, offset) as stream:
            yield stream
    else:
        with stored.open("rb") as file:
            file.seek(offset)
            yield file


@contextlib.contextmanager
def decompressed(copy: Path, offset: int = 0) -> Iterator[IO[bytes]]:
    try:
        with zstandard.ZstdDecompressor().stream_reader(copy.open("rb"), read_across_frames=True) as stream:
            stream.seek(offset)
            yield io.BufferedReader(stream, BLOCK)
    except zstandard.ZstdError as error:
        raise OSError(f"{copy} is damaged ({error})") from error
