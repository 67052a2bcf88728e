"""Finds the bytes of an artifact: the live file, else its stored copy, else the reason why not."""

import contextlib
from dataclasses import dataclass
from pathlib import PurePath

from artifacts import options, roots, store
from artifacts.models import Artifact
from common.errors import NotFound, Refusal, Unavailable
from core import nodes
from core.models import Account
from node.files.data import Gone, Roots
from node.wire.data import HostUnreachable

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
    host_id = artifact.conversation.host_id
    allowed = _roots_on(host_id)
    if allowed.is_secret(path):  # its folder may have become an account's since it was copied
        allowed.require(path, known_as=path)
    if version_id is None:
        try:
            if not nodes.is_online(host_id):
                raise HostUnreachable(f"The host of {path} is not online, and there is no stored copy.")
            return Served(roots.read(allowed, path, host_id).content, is_live=True)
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


def _roots_on(host_id: int | None) -> Roots:
    """While a host cannot be asked, nothing is open on it, and its accounts' folders are still closed."""
    if nodes.is_online(host_id):
        with contextlib.suppress(Unavailable):
            return roots.current(host_id)
    folders = Account.objects.filter(host=host_id).values_list("config_dir", flat=True)
    return Roots((), "", (), tuple(f"{folder}/" for folder in folders), options.MAX_BYTES.get())
