"""Turns a part of a page into a small PNG that shows no secret and no path of this machine."""

import io
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops
from playwright.sync_api import Locator

ROUNDED_COLOURS = 128
EXACT_COLOURS = 16
MARGIN_PX = 32
EDGE_PX = 18  # borders and round corners, which are no content
# Every page runs this first, so that SETTLE can tell when it has its data.
COUNT_REQUESTS = """{
  const plainFetch = fetch;
  window.openRequests = 0;
  window.fetch = (...words) => {
    openRequests++;
    return plainFetch(...words).finally(() => openRequests--);
  };
}"""
# A live page may never be quiet, so this waits for twenty seconds at most.
SETTLE = """async () => {
  const isLoading = () => openRequests > 0 || [...document.images].some((image) => !image.complete);
  for (let looks = 0, quietLooks = 0; looks < 100 && quietLooks < 3; looks++) {
    await new Promise((resolve) => setTimeout(resolve, 200));
    quietLooks = isLoading() ? 0 : quietLooks + 1;
  }
  await document.fonts.ready;
}"""
# A live page draws itself again at any moment, so the replacing goes on until the page is closed.
REPLACE_PATHS = """(standIns) => {
  const neutral = (text) => standIns.reduce((sum, [path, name]) => sum.replaceAll(path, name), text);
  function replace() {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node; (node = texts.nextNode()); ) {
      if (neutral(node.data) !== node.data) node.data = neutral(node.data);
    }
    for (const field of document.querySelectorAll("input, textarea")) {
      if (neutral(field.value) !== field.value) field.value = neutral(field.value);
    }
  }
  const changes = { subtree: true, childList: true, characterData: true };
  new MutationObserver(replace).observe(document.body, changes);
  replace();
}"""
SHOWN_TEXT = """(subject) => [
  subject.innerText.replaceAll("\\n", ""),
  ...[...subject.querySelectorAll("input:not([type=hidden]), textarea")].map((field) => field.value),
].join(" ")"""


def take(subject: Locator, file: Path, *, stand_ins: dict[str, str], secrets: list[str]) -> None:
    """`stand_ins` maps each folder of this machine to the name that is shown in its place."""
    page = subject.page
    subject.wait_for()
    page.mouse.move(0, 0)
    page.evaluate(SETTLE)
    page.evaluate(REPLACE_PATHS, list(map(list, stand_ins.items())))
    shown = subject.evaluate(SHOWN_TEXT)
    if any(private in shown for private in (*stand_ins, *secrets)):
        raise ValueError(f"{file.name} would show a secret or a path of this machine. Change its scene.")
    in_view = page.screenshot(clip=subject.bounding_box(), animations="disabled")
    _with_palette(_trim(Image.open(io.BytesIO(in_view)).convert("RGB"))).save(file, optimize=True)


def _trim(image: Image.Image) -> Image.Image:
    """Cuts off the empty space below the content."""
    inside = image.convert("RGB").crop((EDGE_PX, 0, image.width - EDGE_PX, image.height - EDGE_PX))
    last_row = inside.crop((0, inside.height - 1, inside.width, inside.height)).resize(inside.size)
    content = ImageChops.difference(inside, last_row).convert("L").point(lambda level: level > 4).getbbox()
    bottom = min(content[3] + MARGIN_PX, image.height) if content else image.height
    return image.crop((0, 0, image.width, bottom))


def _with_palette(image: Image.Image) -> Image.Image:
    """The commonest colours stay exact, since rounding them would erase pale borders and backgrounds."""
    result = image.quantize(ROUNDED_COLOURS, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    palette = result.getpalette() or []
    counted: list[tuple[int, Any]] = list(image.getcolors(image.width * image.height) or [])
    for _, colour in sorted(counted, reverse=True)[:EXACT_COLOURS]:
        plain = Image.new("RGB", image.size, colour)
        is_same = ImageChops.difference(image, plain).convert("L").point(lambda level: 0 if level else 255)
        result.paste(len(palette) // 3, mask=is_same)
        palette += plain.crop((0, 0, 1, 1)).tobytes()
    result.putpalette(palette)
    return result
