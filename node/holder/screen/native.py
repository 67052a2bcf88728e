"""The calls into libghostty-vt that make a terminal, feed it and read its state."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from .library import check, ffi, lib, new, new_sized

Handle: TypeAlias = Any  # a GhosttyTerminal
GridRef: TypeAlias = Any  # a pointer to a GhosttyGridRef; valid until the terminal changes
Color: TypeAlias = tuple[int, int, int]

MAX_CONTINUATION = 64 << 10
UNREACHED_LINE_CAP = 1_000_000  # see make_room
CELL_PIXELS = (8, 16)  # what a program is told when it asks
ANSI_MODE = 1 << 15  # added to a mode's number; without it, the mode is a private one of DEC's
CELL_BYTES = 9  # with its share of the page
SPARE_BYTES = 1600 << 10  # four pages: one goes at a time, and many styles or links enlarge one
GRAPHEME_CLUSTERING = 2027
CANCEL = b"\x18"  # abandons a half-read sequence

# cffi cannot pass a union by value, so pyghostty declares a struct of the same layout.
_grid_ref = ffi.cast(
    "GhosttyResult(*)(GhosttyTerminal, GhosttyPointS, GhosttyGridRef*)",
    ffi.addressof(lib, "ghostty_terminal_grid_ref"),
)


def new_terminal(cols: int, rows: int, *, foreground: Color, background: Color) -> Handle:
    """A terminal that is freed with its last reference."""
    made = new("GhosttyTerminal")
    check(lib.ghostty_terminal_new(ffi.NULL, made, cols, rows), "terminal")
    handle = ffi.gc(made[0], lib.ghostty_terminal_free)
    options = {
        "SCROLLBACK_MAX_LINES": new("size_t", UNREACHED_LINE_CAP),
        "COLOR_FOREGROUND": new("GhosttyColorRgb", foreground),
        "COLOR_BACKGROUND": new("GhosttyColorRgb", background),
        "CONTINUATION_MAX_BYTES": new("size_t", MAX_CONTINUATION),
        # Programs lay text out by cluster without asking for it. A default survives a reset.
        "MODE_DEFAULT": new("GhosttyTerminalModeConfig", {"mode": GRAPHEME_CLUSTERING, "value": True}),
    }
    for name, value in options.items():
        _set_option(handle, name, value)
    return handle


def send_replies(handle: Handle, reply: Callable[[bytes], None]) -> object:
    """Has the terminal's answers to queries passed to `reply`. Keep the result as long as the terminal."""
    callback = ffi.callback(
        "GhosttyTerminalWritePtyFn", lambda _terminal, _context, data, length: reply(_copy(data, length))
    )
    _set_option(handle, "WRITE_PTY", callback)
    return callback


def feed(handle: Handle, data: bytes) -> None:
    lib.ghostty_terminal_vt_write(handle, data, len(data))


def resize(handle: Handle, cols: int, rows: int) -> None:
    check(lib.ghostty_terminal_resize(handle, cols, rows, *CELL_PIXELS), "resize")


def has_mode(handle: Handle, mode: int) -> bool:
    setting = new("GhosttyTerminalModeConfig", {"mode": mode})
    check(lib.ghostty_terminal_get(handle, lib.GHOSTTY_TERMINAL_DATA_MODE, setting), "mode")
    return bool(setting.value)


def make_room(handle: Handle, cols: int, rows: int) -> None:
    """Caps the memory for cells, leaving enough for this many rows.

    At its cap on bytes the library reuses its oldest page. At its cap on lines it maps a new one,
    which makes bulk output cost ten times as much.
    """
    limit = new("size_t", (cols + 1) * rows * CELL_BYTES + SPARE_BYTES)
    _set_option(handle, "SCROLLBACK_MAX_BYTES", limit)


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
            feed(clone[0], CANCEL + sequence)
            yield clone[0]
    finally:
        lib.ghostty_snapshot_decoder_free(decoder[0])
        lib.ghostty_terminal_free(clone[0])
        lib.ghostty_free(ffi.NULL, data[0], length[0])


def _set_option(handle: Handle, name: str, value: Any) -> None:
    check(lib.ghostty_terminal_set(handle, getattr(lib, f"GHOSTTY_TERMINAL_OPT_{name}"), value), name)


def _format_corner(handle: Handle, *, modes: bool = False, cursor: bool = False) -> bytes:
    """The library's formatter over one cell, for the sake of what it puts around it."""
    corner = row_ref(handle, 0)
    selection = new_sized("GhosttySelection", start=corner[0], end=corner[0])
    of_screen = new_sized(
        "GhosttyFormatterScreenExtra", cursor=cursor, style=cursor, hyperlink=cursor, charsets=cursor
    )
    extra = new_sized(
        "GhosttyFormatterTerminalExtra", modes=modes, scrolling_region=cursor, screen=of_screen[0]
    )
    options = new_sized(
        "GhosttyFormatterTerminalOptions",
        emit=lib.GHOSTTY_FORMATTER_FORMAT_VT,
        selection=selection,
        extra=extra[0],
    )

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
