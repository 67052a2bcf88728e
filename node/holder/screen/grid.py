"""Reads the emulator's cells into plain values."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .library import check, ffi, lib, new, new_sized
from .native import GridRef, Handle, number, row_ref

SGR_FLAGS = {
    "bold": 1,
    "faint": 2,
    "italic": 3,
    "blink": 5,
    "inverse": 7,
    "invisible": 8,
    "strikethrough": 9,
    "overline": 53,
}
FOREGROUND, BACKGROUND, UNDERLINE_COLOR = 38, 48, 58
WIDTHS = {lib.GHOSTTY_CELL_WIDE_NARROW: 1, lib.GHOSTTY_CELL_WIDE_WIDE: 2}


class Cell(NamedTuple):
    text: str  # empty if never written
    sgr: str  # parameters, each after a semicolon
    width: int  # 0 for the spacer beside a wide character
    faint: bool
    link: str


class CellRow(NamedTuple):
    cells: list[Cell]  # less the untouched ones at its end, unless it wraps
    wraps: bool  # goes on in the next row


BLANK = Cell(text="", sgr="", width=1, faint=False, link="")


def read_rows(handle: Handle, history: int = 0) -> Iterator[CellRow]:
    """The visible rows, after up to `history` rows of scrollback."""
    cols = number(handle, "COLS")
    total = number(handle, "TOTAL_ROWS", "size_t")
    page = None
    decoded: dict[int, Cell] = {}
    for index in range(max(total - number(handle, "ROWS") - history, 0), total):
        ref = row_ref(handle, index)
        if ref.node != page:  # a raw cell names its style by an id that is local to its page
            page = ref.node
            decoded = {0: BLANK}
        wraps = _wraps(ref) and index < total - 1
        raw_cells = _raw_cells(ref, cols)
        while raw_cells and not raw_cells[-1] and not wraps:
            raw_cells.pop()
        cells = [
            decoded.get(raw) or _decode(ref, column, raw, decoded) for column, raw in enumerate(raw_cells)
        ]
        yield CellRow(cells, wraps)


def _wraps(ref: GridRef) -> bool:
    row, wraps = new("uint64_t"), new("bool")
    check(lib.ghostty_grid_ref_row(ref, row), "row")
    check(lib.ghostty_row_get(row[0], lib.GHOSTTY_ROW_DATA_WRAP, wraps), "wrap")
    return bool(wraps[0])


def _raw_cells(ref: GridRef, cols: int) -> list[int]:
    read, raw = lib.ghostty_grid_ref_cell, new("uint64_t")
    cells = []
    for column in range(cols):
        ref.x = column
        read(ref, raw)
        cells.append(raw[0])
    return cells


def _decode(ref: GridRef, column: int, raw: int, decoded: dict[int, Cell]) -> Cell:
    """Decodes one cell. Remembers the cell in `decoded` if its raw value says all there is to say."""
    ref.x = column
    style = new_sized("GhosttyStyle")
    check(lib.ghostty_grid_ref_style(ref, style), "style")
    content = _field(raw, "CONTENT_TAG", "int")[0]
    is_cluster = content == lib.GHOSTTY_CELL_CONTENT_CODEPOINT_GRAPHEME

    text = link = ""
    if is_cluster:
        text = "".join(map(chr, _array(lib.ghostty_grid_ref_graphemes, ref, "uint32_t")))
    elif _field(raw, "HAS_TEXT", "bool")[0]:
        text = chr(_field(raw, "CODEPOINT", "uint32_t")[0])
    if _field(raw, "HAS_HYPERLINK", "bool")[0]:
        uri = bytes(_array(lib.ghostty_grid_ref_hyperlink_uri, ref, "uint8_t"))
        link = uri.decode(errors="replace")

    width = WIDTHS.get(_field(raw, "WIDE", "int")[0], 0)
    cell = Cell(text, _style_sgr(style) + _fill_sgr(raw, content), width, style.faint, link)
    if not (is_cluster or link):
        decoded[raw] = cell
    return cell


def _style_sgr(style: Any) -> str:
    sgr = "".join(f";{code}" for name, code in SGR_FLAGS.items() if getattr(style, name))
    if style.underline:
        sgr += f";4:{style.underline}"
    colors = {
        FOREGROUND: style.fg_color,
        BACKGROUND: style.bg_color,
        UNDERLINE_COLOR: style.underline_color,
    }
    for target, color in colors.items():
        if color.tag == lib.GHOSTTY_STYLE_COLOR_PALETTE:
            sgr += f";{target};5;{color.value.palette}"
        elif color.tag == lib.GHOSTTY_STYLE_COLOR_RGB:
            sgr += _rgb_sgr(target, color.value.rgb)
    return sgr


def _fill_sgr(raw: int, content: int) -> str:
    """An erased cell's colour. An erased cell keeps its background in place of a character."""
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
        return f";{BACKGROUND};5;{_field(raw, 'COLOR_PALETTE', 'uint8_t')[0]}"
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
        return _rgb_sgr(BACKGROUND, _field(raw, "COLOR_RGB", "GhosttyColorRgb"))
    return ""


def _rgb_sgr(target: int, color: Any) -> str:
    return f";{target};2;{color.r};{color.g};{color.b}"


def _field(raw: int, name: str, ctype: str) -> Any:
    pointer = new(ctype)
    check(lib.ghostty_cell_get(raw, getattr(lib, f"GHOSTTY_CELL_DATA_{name}"), pointer), name)
    return pointer


def _array(function: Any, ref: GridRef, ctype: str) -> list[int]:
    length = new("size_t")
    function(ref, ffi.NULL, 0, length)  # asks for the length
    buffer = ffi.new(f"{ctype}[]", length[0] or 1)
    check(function(ref, buffer, len(buffer), length), "cell data")
    return list(buffer[0 : length[0]])
