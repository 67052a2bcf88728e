"""Finds the bytes of an artifact: the live file, else its stored copy, else the reason why not."""

from dataclasses import dataclass
from pathlib import PurePath

from artifacts import roots, store
from artifacts.models import Artifact
from common.errors import NotFound, Refusal
from core import nodes
from node.files.data import Gone

UNKNOWN_TYPE = "application/octet-stream"
MEDIA_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".txt": "text/plain",
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".json": "application/json",
    ".csv": "text/csv",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".pdf": "application/pdf",
}


@dataclass(frozen=True)
class Served:
    """An artifact's bytes, and whether they come from the live file."""

    content: bytes
    is_live: bool


def media_type(artifact: Artifact) -> str:
    """An artifact's media type, from its name alone."""
    return MEDIA_TYPES.get(PurePath(artifact.filename).suffix.lower(), UNKNOWN_TYPE)


def resolve(artifact: Artifact, version_id: int | None = None) -> Served:
    if not (path := artifact.local_path):
        raise Refusal("This artifact is only an address. Open its published_url.", code="NO_LOCAL_SOURCE")
    allowed = roots.current()
    if allowed.is_secret(path):  # its folder may have become an account's since it was copied
        allowed.require(path, known_as=path)
    if version_id is None:
        try:
            return Served(nodes.local().files.read(allowed, path).content, is_live=True)
        except Refusal as error:
            sha256, refusal = artifact.sha256, error
    elif version := artifact.versions.filter(pk=version_id).first():
        sha256, refusal = version.sha256, Gone(f"The stored copy of this version of {path} is gone.")
    else:
        raise NotFound("This artifact has no such version.")
    if not sha256 or (content := store.get(sha256)) is None:
        raise refusal
    allowed.check_size(path, len(content))
    return Served(content, is_live=False)
