"""The write-once store: each content is one file, named by its SHA-256."""

import contextlib
import hashlib
from collections.abc import Collection
from pathlib import Path, PurePath
from typing import NamedTuple

from django.conf import settings

from artifacts import thumbnails
from claude_code.transcript.records import storable
from common.files import create_whole

FORMAT = 1
EXCERPT_BYTES = 700
EXCERPTED = (".md", ".markdown", ".csv", ".txt", ".json", ".css")


class Copy(NamedTuple):
    """Describes one stored content."""

    sha256: str
    size: int
    excerpt: str


def folder() -> Path:
    return Path(settings.HOME, "artifacts", f"v{FORMAT}")


def path_of(sha256: str) -> Path:
    return folder() / sha256[:2] / sha256


def put(content: bytes, *, name: str) -> Copy:
    """Stores a content.

    Call it under the scan lock, which keeps `keep_only` away until a row names the copy.
    """
    sha256 = hashlib.sha256(content).hexdigest()
    if not path_of(sha256).exists():
        with contextlib.suppress(FileExistsError):
            create_whole(path_of(sha256), content)
    opening = content[:EXCERPT_BYTES] if PurePath(name).suffix.lower() in EXCERPTED else b""
    return Copy(sha256, len(content), storable(opening.decode("utf-8-sig", "ignore")))


def get(sha256: str) -> bytes | None:
    """A stored content, or None if it is missing or damaged."""
    try:
        content = path_of(sha256).read_bytes()
    except OSError:
        return None
    return content if hashlib.sha256(content).hexdigest() == sha256 else None


def remove(sha256: str) -> None:
    path_of(sha256).unlink(missing_ok=True)
    thumbnails.forget(sha256)


def keep_only(wanted: Collection[str]) -> None:
    """Removes every other copy, and the drafts that a crash has left."""
    for path in folder().glob("*/*"):
        if path.name not in wanted:
            path.unlink()
            thumbnails.forget(path.name)
