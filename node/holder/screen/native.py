"""The calls into libghostty-vt that pyghostty's own `Terminal` does not offer."""

import contextlib
from collections.abc import Iterator
from typing import Any, TypeAlias

from pyghostty._ffi import check, ffi, lib
from pyghostty.core import init_sized

from .c_values import GRID_REF_FUNCTION, c_type, new, new_sized

Handle: TypeAlias = Any  # a GhosttyTerminal
GridRef: TypeAlias = Any  # a pointer to a GhosttyGridRef; valid until the terminal changes

MAX_CONTINUATION = 64 << 10
CELL_BYTES = 9  # with its share of the page
SPARE_BYTES = 1600 << 10  # four pages: one goes at a time, and many styles or links enlarge one
GRAPHEME_CLUSTERING = 2027
CANCEL = b"\x18"  # abandons a half-read sequence

# cffi cannot pass a union by value, so pyghostty declares a struct of the same layout.
_grid_ref = ffi.cast(c_type(GRID_REF_FUNCTION), ffi.addressof(lib, "ghostty_terminal_grid_ref"))


def configure(handle: Handle) -> None:
    options = {
        "CONTINUATION_MAX_BYTES": new("size_t", MAX_CONTINUATION),
        # Programs lay text out by cluster without asking for it. A default survives a reset.
        "MODE_DEFAULT": new("GhosttyTerminalModeConfig", {"mode": GRAPHEME_CLUSTERING, "value": True}),
    }
    for name, value in options.items():
        option = getattr(lib, f"GHOSTTY_TERMINAL_OPT_{name}")
        check(lib.ghostty_terminal_set(handle, option, value), name)


def make_room(handle: Handle, cols: int, rows: int) -> None:
    """Caps the memory for cells, leaving enough for this many rows.

    At its cap on bytes the library reuses its oldest page. At its cap on lines it maps a new one,
    which makes bulk output cost ten times as much.
    """
    limit = new("size_t", (cols + 1) * rows * CELL_BYTES + SPARE_BYTES)
    check(lib.ghostty_terminal_set(handle, lib.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_BYTES, limit), "cap")


def number(handle: Handle, name: str, ctype: str = "uint16_t") -> int:
    value = new(ctype)
    key = getattr(lib, f"GHOSTTY_TERMINAL_DATA_{name}")
    check(lib.ghostty_terminal_get(handle, key, value), name)
    return int(value[0])


def title(handle: Handle) -> bytes:
    value = new("GhosttyString")
    check(lib.ghostty_terminal_get(handle, lib.GHOSTTY_TERMINAL_DATA_TITLE, value), "title")
    return _copy(value.ptr, value.len)


def row_ref(handle: Handle, row: int) -> GridRef:
    """The first cell of a row, counted from the top of the scrollback."""
    point = new("GhosttyPointS")
    point.tag = lib.GHOSTTY_POINT_TAG_SCREEN
    point.value.y = row
    ref = new_sized("GhosttyGridRef")
    check(_grid_ref(handle, point[0], ref), "grid_ref")
    return ref


def continuation(handle: Handle) -> bytes | None:
    """The escape sequence that the program has half written; None if it is too long to keep."""
    buffer = ffi.new("uint8_t[]", MAX_CONTINUATION)
    length = new("size_t")
    if lib.ghostty_terminal_continuation_buf(handle, buffer, MAX_CONTINUATION, length):
        return None
    return _copy(buffer, length[0])


def mode_sequences(handle: Handle) -> bytes:
    """Sets each mode that differs from its default."""
    return _format_corner(handle, modes=True).removesuffix(_format_corner(handle))


def cursor_sequences(handle: Handle) -> bytes:
    """Sets the scrolling region, and the cursor's position, style, link and character sets."""
    return _format_corner(handle, cursor=True).removeprefix(_format_corner(handle))


@contextlib.contextmanager
def clone_after(handle: Handle, sequence: bytes) -> Iterator[Handle | None]:
    """A throwaway clone that was sent `sequence`, to read state that the library does not show.

    None when the library refuses to clone, as it does inside an over-long sequence.
    """
    data, length = new("uint8_t*"), new("size_t")
    decoder, clone = new("GhosttySnapshotDecoder"), new("GhosttyTerminal")
    if lib.ghostty_snapshot_encode_alloc(handle, ffi.NULL, data, length):
        yield None
        return
    try:
        failed = lib.ghostty_snapshot_decoder_new_buf(ffi.NULL, decoder, data[0], length[0])
        if failed or lib.ghostty_snapshot_decoder_decode(decoder[0], clone):
            yield None
        else:
            sequence = CANCEL + sequence
            lib.ghostty_terminal_vt_write(clone[0], sequence, len(sequence))
            yield clone[0]
    finally:
        lib.ghostty_snapshot_decoder_free(decoder[0])
        lib.ghostty_terminal_free(clone[0])
        lib.ghostty_free(ffi.NULL, data[0], length[0])


def _format_corner(handle: Handle, *, modes: bool = False, cursor: bool = False) -> bytes:
    """The library's formatter over one cell, for the sake of what it puts around it."""
    corner = row_ref(handle, 0)
    selection = init_sized("GhosttySelection")
    selection.start = selection.end = corner[0]
    options = init_sized("GhosttyFormatterTerminalOptions")
    options.emit = lib.GHOSTTY_FORMATTER_FORMAT_VT
    options.selection = selection
    options.extra.modes = modes
    options.extra.scrolling_region = cursor
    for name in ("cursor", "style", "hyperlink", "charsets"):
        setattr(options.extra.screen, name, cursor)

    formatter = new("GhosttyFormatter")
    data, length = new("uint8_t*"), new("size_t")
    check(lib.ghostty_formatter_terminal_new(ffi.NULL, formatter, handle, options[0]), "formatter")
    try:
        check(lib.ghostty_formatter_format_alloc(formatter[0], ffi.NULL, data, length), "format")
        return _copy(data[0], length[0])
    finally:
        lib.ghostty_free(ffi.NULL, data[0], length[0])
        lib.ghostty_formatter_free(formatter[0])


def _copy(pointer: Any, length: int) -> bytes:
    return bytes(ffi.buffer(pointer, length)) if length else b""
