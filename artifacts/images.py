"""Checks, turns and shrinks images. Pillow is imported late, so that commands start without it."""

import contextlib
import io
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from common.errors import Refusal, TooLarge

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 64_000_000
MAX_SIDE = 16_383  # the most that WebP, and some browsers' canvases, can hold
FORMATS = {"image/png": "PNG", "image/jpeg": "JPEG", "image/webp": "WEBP", "image/gif": "GIF"}
ORIENTATION_TAG = 0x0112
QUALITY = 92

_decoding = threading.Semaphore(2)  # the largest image takes 256 MB
warnings.filterwarnings("ignore", module=r"PIL\.")  # about sizes and metadata, which are judged here


@dataclass(frozen=True)
class Picture:
    """An image that has been checked, with its format and its size in pixels."""

    content: bytes
    media_type: str
    width: int
    height: int


def checked(content: bytes, media_type: str, *, save_as: str = "") -> Picture:
    """Checks an image by decoding all of it. Its bytes change only to turn it upright, or to convert it."""
    from PIL import ImageOps

    formats, save_as = [FORMATS[media_type]], save_as or media_type
    with _opened(content, formats) as image:
        image.verify()
    with _opened(content, formats) as image:
        image.load()
        if save_as != media_type or image.getexif().get(ORIENTATION_TAG, 1) != 1:
            ImageOps.exif_transpose(image, in_place=True)
            content = _encoded(image, save_as, QUALITY)
        return Picture(content, save_as, *image.size)


def shrunk(content: bytes, *, side: int, media_type: str) -> bytes:
    """An upright copy of an image, no larger than `side` either way."""
    from PIL import ImageOps

    with _opened(content, [*FORMATS.values(), "AVIF"]) as image:
        image.draft(None, (side, side))
        ImageOps.exif_transpose(image, in_place=True)
        small = _in_colour(image)
        small.thumbnail((side, side))
        return _encoded(small, media_type, 82)


def fitted(content: bytes, *, side: int, most_bytes: int) -> bytes:
    """An upright WebP, scaled down no further than it takes."""
    while len(small := shrunk(content, side=side, media_type="image/webp")) > most_bytes and side > 1:
        side = int(side * min(0.9, (most_bytes / len(small)) ** 0.5))
    return small


@contextlib.contextmanager
def _opened(content: bytes, formats: list[str]) -> Iterator["Image"]:
    from PIL import Image

    limit = f"The limit is {MAX_PIXELS // 10**6} megapixels, and {MAX_SIDE} pixels a side. Scale it down."
    try:
        with _decoding, Image.open(io.BytesIO(content), formats=formats) as image:
            if image.width * image.height > MAX_PIXELS or max(image.size) > MAX_SIDE:
                raise TooLarge(f"The image is {image.width} by {image.height} pixels. {limit}")
            yield image
    except Image.DecompressionBombError:
        raise TooLarge(f"The image has too many pixels. {limit}") from None
    except Refusal:
        raise
    except Exception as error:  # each of Pillow's decoders has errors of its own
        raise Refusal(
            f"This is not a whole {' or '.join(formats)} image. Save it again, and retry.", code="BAD_IMAGE"
        ) from error


def _in_colour(image: "Image") -> "Image":
    if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip
        image = image.point(lambda value: value / 256)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _encoded(image: "Image", media_type: str, quality: int) -> bytes:
    from PIL import Image

    profile = image.info.get("icc_profile") if image.mode.startswith("RGB") else None
    image = _in_colour(image)
    if media_type == "image/jpeg" and image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    output = io.BytesIO()
    image.save(output, FORMATS[media_type], quality=quality, icc_profile=profile)
    return output.getvalue()
