"""Images for tests."""

import base64
import io
import random

from PIL import Image


def picture(format="PNG", size=(60, 40), colour="teal", mode="RGB", **options):
    output = io.BytesIO()
    Image.new(mode, size, colour).save(output, format, **options)
    return output.getvalue()


def noisy_picture(size=(600, 400)):
    """A PNG that compresses as badly as a real photo, or worse."""
    output = io.BytesIO()
    Image.frombytes("RGB", size, random.Random(1).randbytes(size[0] * size[1] * 3)).save(output, "PNG")
    return output.getvalue()


def sideways_photo(size=(60, 40)):
    """As a phone saves one: lying down, with its red half to be shown on top."""
    image, exif, output = Image.new("RGB", size, "blue"), Image.Exif(), io.BytesIO()
    image.paste("red", (0, 0, size[0] // 2, size[1]))
    exif[0x0112] = 6
    image.save(output, "JPEG", exif=exif)
    return output.getvalue()


def data_url(content, media_type="image/png"):
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def opened(content):
    return Image.open(io.BytesIO(content))


def images_in(request):
    blocks = [block for message in request.body["messages"] for block in message["content"]]
    sources = [block["source"] for block in blocks if isinstance(block, dict) and block["type"] == "image"]
    return [opened(base64.b64decode(source["data"])) for source in sources]
