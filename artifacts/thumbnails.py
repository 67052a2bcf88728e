"""Small pictures of images and PDFs, made on first use and kept by their source's digest."""

import contextlib
import hashlib
import sys
import threading
from pathlib import Path

from django.conf import settings

from artifacts import images
from common import files, processes
from common.errors import Refusal

MEDIA_TYPE = "image/webp"
SIDES = {"small": 560, "large": 1600}
PDF_TIMEOUT_S = 20

_drawing = threading.Semaphore(2)


class NoThumbnail(Refusal):
    """A file cannot be drawn."""

    status = 415
    code = "NO_THUMBNAIL"


def _path(sha256: str, size: str) -> Path:
    return Path(settings.HOME, "thumbnails", f"{sha256}-{size}.webp")


def of(content: bytes, media_type: str, size: str = "small") -> bytes:
    path = _path(hashlib.sha256(content).hexdigest(), size)
    with contextlib.suppress(FileNotFoundError):
        return path.read_bytes()
    if media_type == "application/pdf":
        content = _first_page(content, SIDES[size])
    elif media_type not in (*images.FORMATS, "image/avif"):
        raise NoThumbnail("Only PDFs and raster images have a thumbnail.")
    thumbnail = images.shrunk(content, side=SIDES[size], media_type=MEDIA_TYPE)
    with contextlib.suppress(OSError):  # on a full disk it is made each time
        files.replace_whole(path, thumbnail)
    return thumbnail


def forget(sha256: str) -> None:
    for size in SIDES:
        _path(sha256, size).unlink(missing_ok=True)


def _first_page(pdf: bytes, side: int) -> bytes:
    command = [sys.executable, "-P", str(Path(__file__).with_name("pdf_page.py")), str(side)]
    with _drawing:
        drawn = processes.run(command, stdin=pdf, timeout_s=PDF_TIMEOUT_S)
    if drawn.failed:
        raise NoThumbnail("This PDF could not be drawn. Download it instead.")
    return drawn.output
