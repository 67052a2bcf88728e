"""Turns rows of cells into the bytes that draw them on a fresh terminal.

The library's own formatter drops links, and paints gaps in the previous cell's style.
"""

from collections.abc import Iterable

from .grid import BLANK, Cell, CellRow

FIRST_EMOJI = "\U0001f000"


def paint(rows: Iterable[CellRow], cols: int) -> bytes:
    lines = []
    continued = False
    for row in rows:
        # A wrap happens only when the next row's first character is written.
        cells = row.cells or ([BLANK] if continued else [])
        line = _paint_cells(cells, cols)
        if not row.wraps:
            if continued and len(cells) < cols:
                line += "\x1b[K"  # a wrap that scrolls fills the new row with the pen's background
            line += "\r\n"
        lines.append(line)
        continued = row.wraps
    return "".join(lines).removesuffix("\r\n").encode(errors="replace")


def _paint_cells(cells: list[Cell], cols: int) -> str:
    pieces = []
    pen = open_link = ""
    for column, (text, sgr, width, _, link) in enumerate(cells):
        if not width:
            continue
        if link != open_link:
            open_link = link
            pieces.append(_link(link))
        if sgr != pen:
            pen = sgr
            pieces.append(f"\x1b[0{sgr}m")
        pieces.append(text or " ")
        if (len(text) > 1 or text >= FIRST_EMOJI) and column + width < cols:
            pieces.append(f"\x1b[{column + width + 1}G")  # the viewer may measure it differently
    if open_link:
        pieces.append(_link(""))
    if pen:
        pieces.append("\x1b[0m")
    return "".join(pieces)


def _link(uri: str) -> str:
    return f"\x1b]8;;{uri}\x1b\\"
