"""Builds console/src/terminal/cli-symbols.woff, the symbols that the CLI draws and JetBrains Mono lacks.

Each is fitted to one terminal cell. The result is committed, so run this only to change it:

    uv run --no-project --with fonttools --with brotli python scripts/symbols_font.py
"""

import io
import subprocess
import tarfile
import tempfile
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

FOLDER = Path(__file__).resolve().parents[1] / "console/src/terminal"
FAMILY = "CLI Symbols"
# npm packages and their files, in order of preference. All have 1000 units to the em, as JetBrains Mono has.
SOURCES = {
    "@fontsource/noto-sans-symbols-2@5.3.0": "noto-sans-symbols-2-symbols-400-normal.woff2",
    "@fontsource/iosevka@5.3.0": "iosevka-latin-400-normal.woff2",
    "@fontsource-variable/noto-sans-symbols@5.3.0": "noto-sans-symbols-symbols-wght-normal.woff2",
    "@fontsource/noto-sans-math@5.3.0": "noto-sans-math-latin-400-normal.woff2",
}
BLOCKS = [(0x2010, 0x205E), (0x2139, 0x2139), (0x2190, 0x23FF), (0x2440, 0x244A), (0x2500, 0x28FF)]
BLOCKS += [(0x29C0, 0x29CF), (0x2B00, 0x2B2F)]
JOINING = range(0x2500, 0x25A0)  # box drawing and blocks, which must meet their neighbours
CELL_WIDTH, ASCENT, DESCENT = 600, 1020, -300
IOSEVKA_WIDTH, IOSEVKA_ASCENT, IOSEVKA_DESCENT = 500, 965, -285


@dataclass(frozen=True)
class Source:
    """One font that glyphs are taken from."""

    package: str
    font: Any
    licence: str


def fetch(package: str, file: str) -> Source:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            members = [archive.getmember(name) for name in ("package/LICENSE", f"package/files/{file}")]
            archive.extractall(folder, members, filter="data")
        content = Path(folder, "package/files", file).read_bytes()
        return Source(package, TTFont(io.BytesIO(content)), Path(folder, "package/LICENSE").read_text())


def fitted(glyphs: Any, name: str, *, joins: bool) -> Any:
    """The glyph, stretched to fill the cell if it joins others, and otherwise centred and shrunk to fit."""
    outline, bounds = DecomposingRecordingPen(glyphs), BoundsPen(glyphs)
    glyphs[name].draw(outline)
    outline.replay(bounds)
    left, bottom, right, top = bounds.bounds or (0, 0, 1, 1)
    matrix: tuple[float, ...]
    if joins:
        stretch = (ASCENT - DESCENT) / (IOSEVKA_ASCENT - IOSEVKA_DESCENT)
        matrix = (CELL_WIDTH / IOSEVKA_WIDTH, 0, 0, stretch, 0, ASCENT - stretch * IOSEVKA_ASCENT)
    elif glyphs[name].width <= CELL_WIDTH:
        matrix = (1, 0, 0, 1, (CELL_WIDTH - glyphs[name].width) / 2, 0)
    else:
        scale = min(1, CELL_WIDTH / (right - left))
        across, up = (CELL_WIDTH - scale * (left + right)) / 2, (1 - scale) * (bottom + top) / 2
        matrix = (scale, 0, 0, scale, across, up)
    pen = TTGlyphPen(None)
    outline.replay(TransformPen(pen, matrix))
    return pen.glyph()


def collect(sources: list[Source]) -> dict[int, Any]:
    """A glyph for each character of `BLOCKS` that a source has. Wide ones are left to the emoji font."""
    wanted = [code for first, last in BLOCKS for code in range(first, last + 1)]
    wanted = [code for code in wanted if unicodedata.east_asian_width(chr(code)) != "W"]
    found: dict[int, Any] = {}
    for source in sources:
        names, glyphs = source.font.getBestCmap(), source.font.getGlyphSet()
        for code in wanted:
            is_suitable = code not in JOINING or "iosevka" in source.package
            if is_suitable and code in names and code not in found and chr(code).isprintable():
                found[code] = fitted(glyphs, names[code], joins=code in JOINING)
    return found


def main() -> None:
    sources = [fetch(package, file) for package, file in SOURCES.items()]
    found = collect(sources)
    names = {code: f"uni{code:04X}" for code in sorted(found)}
    glyphs = {".notdef": TTGlyphPen(None).glyph()} | {name: found[code] for code, name in names.items()}
    builder = FontBuilder(1000, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({name: (CELL_WIDTH, glyph.xMin) for name, glyph in glyphs.items()})
    builder.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    builder.setupOS2(sTypoAscender=ASCENT, sTypoDescender=DESCENT, usWinAscent=ASCENT, usWinDescent=-DESCENT)
    builder.setupNameTable(
        {
            "familyName": FAMILY,
            "styleName": "Regular",
            "copyright": " ".join(source.font["name"].getDebugName(0) for source in sources),
            "licenseDescription": "SIL Open Font License, Version 1.1",
        }
    )
    builder.setupPost(keepGlyphNames=False)
    builder.font.flavor = "woff"
    builder.save(FOLDER / "cli-symbols.woff")
    credit = f"{FAMILY} is made of glyphs from these fonts, resized, and is under their licence."
    sections = [f"-- {source.package} --\n\n{source.licence.strip()}" for source in sources]
    (FOLDER / "cli-symbols.LICENSE").write_text("\n\n".join([credit, *sections]) + "\n")


if __name__ == "__main__":
    main()
