"""Decodes the data URLs in which images arrive."""

import base64
import re
from collections.abc import Collection
from typing import NamedTuple

from common.errors import Refusal

_OPENING = re.compile(r"data:([\w.+/-]{1,60})(?:;[\w-]{1,20}=[^;,]{0,200}){0,4};base64,", re.IGNORECASE)


class Decoded(NamedTuple):
    """The bytes of a data URL, and the media type that they claim to have."""

    content: bytes
    media_type: str


def decode(data_url: str, *, accepted: Collection[str]) -> Decoded:
    opening = _OPENING.match(data_url)
    media_type = opening[1].lower().replace("image/jpg", "image/jpeg") if opening else ""
    if not opening or media_type not in accepted:
        raise Refusal(
            f"Give a base64 data URL of {' or '.join(accepted)}, as in data:image/png;base64,iVBOR…",
            code="BAD_DATA_URL",
        )
    try:
        # The `base64` program wraps its lines.
        encoded = data_url[opening.end() :].replace("\n", "").replace("\r", "")
        return Decoded(base64.b64decode(encoded, validate=True), media_type)
    except ValueError:
        raise Refusal("The data URL's base64 is cut short or damaged.", code="BAD_DATA_URL") from None
