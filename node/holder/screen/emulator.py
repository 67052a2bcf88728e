"""A screen whose snapshot xterm.js 6 redraws faithfully.

The viewer must load addon-unicode-graphemes, and must not answer queries: `reply` gets the answers.
"""

import re
from collections.abc import Callable

from ..protocol import clamp_size
from . import mouse, native
from .grid import CellRow, read_rows
from .painting import paint

HISTORY_ROWS = 2000

# What a program is told when it asks. Viewers differ, and some programs wait for an answer.
FOREGROUND = (229, 229, 229)
BACKGROUND = (0, 0, 0)

TAIL_BYTES = 64  # room for the longest emoji

INSERT = native.ANSI_MODE | 4
SYNCHRONIZED_OUTPUT = 2026

# Offers that xterm.js cannot honour: the kitty keyboard and kitty graphics.
KITTY_OFFERS = re.compile(rb"\x1b\[\?\d+u|\x1b_G.*?\x1b\\", re.DOTALL)
# Modes that the snapshot sets for itself, in the right order.
OWN_MODES = re.compile(rb"\x1b\[\?(?:9|47|1000|1002|1003|1047|1048|1049|2026)[hl]")

# xterm.js's own reset() keeps a half-read sequence and a hidden cursor.
RESET = b"\x18\x1bc\x1b[?25h"
BEGIN_UPDATE, END_UPDATE = b"\x1b[?2026h", b"\x1b[?2026l"
ENTER_ALTERNATE_SCREEN = b"\x1b[?1049h\x1b[H"
LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049l"
SAVE_CURSOR, RESTORE_CURSOR = b"\x1b7", b"\x1b8"
PLAIN_PEN = b"\x1b[0m\x1b]8;;\x1b\\\x1b(B\x0f"
SWALLOW_REST_OF_SEQUENCE = b"\x1b]9999;"


class Screen:
    def __init__(self, cols: int, rows: int, reply: Callable[[bytes], object]) -> None:
        self.size = clamp_size(cols, rows)
        self._reply = reply
        self._tail = b""
        self.version = 0  # it grows whenever the screen may have changed
        self._text: tuple[str, str] | None = None  # it is asked for far more often than it changes
        self._handle = native.new_terminal(*self.size, foreground=FOREGROUND, background=BACKGROUND)
        self._make_room(self.size)
        self._reply_callback = native.send_replies(self._handle, self._answer)

    def feed(self, data: bytes) -> None:
        self._text = None
        self.version += 1
        native.feed(self._handle, data)
        self._tail = (self._tail + data[-TAIL_BYTES:])[-TAIL_BYTES:]

    def resize(self, cols: int, rows: int) -> None:
        self._text = None
        self.version += 1
        size = clamp_size(cols, rows)
        self._make_room(max(size, self.size))  # for the wider of the two, while rows are reflowed
        native.resize(self._handle, *size)
        self._make_room(size)
        self.size = size

    def text(self) -> tuple[str, str]:
        """The visible rows; and the same with faint cells as spaces."""
        if self._text is None:
            rows = list(read_rows(self._handle))
            text = "\n".join(_line(row).rstrip(" ") for row in rows)
            bright = "\n".join(_line(row, hide_faint=True).rstrip(" ") for row in rows)
            self._text = text, bright
        return self._text

    def unwrapped_text(self) -> str:
        """The visible rows, with wrapped lines joined and no blank lines around them."""
        lines = (
            _line(row) if row.wraps else _line(row).rstrip(" ") + "\n" for row in read_rows(self._handle)
        )
        return "".join(lines).strip("\n")

    def snapshot(self) -> bytes:
        """Resets a viewer of the same size and redraws it. Live output can follow directly."""
        handle = self._handle
        parts = [RESET, BEGIN_UPDATE]
        if native.number(handle, "ACTIVE_SCREEN", "int"):
            with native.clone_after(handle, LEAVE_ALTERNATE_SCREEN) as primary:
                if primary is not None:
                    parts.append(_draw(primary))
            parts.append(ENTER_ALTERNATE_SCREEN)
        parts.append(_draw(handle))
        with native.clone_after(handle, RESTORE_CURSOR) as restored:
            if restored is not None:
                parts += [native.cursor_sequences(restored), SAVE_CURSOR, PLAIN_PEN]
        if title := native.title(handle):
            parts.append(b"\x1b]0;%s\x07" % title)
        parts.append(OWN_MODES.sub(b"", native.mode_sequences(handle)))
        parts.append(mouse.tracking_sequence(handle))
        parts.append(native.cursor_sequences(handle))
        if not native.has_mode(handle, SYNCHRONIZED_OUTPUT):
            parts.append(END_UPDATE)
        unfinished = native.continuation(handle)
        if unfinished is None:
            parts.append(SWALLOW_REST_OF_SEQUENCE)
        else:
            parts += [self._reopen_cluster(self._tail.removesuffix(unfinished)), unfinished]
        return b"".join(parts)

    def _reopen_cluster(self, tail: bytes) -> bytes:
        """Writes again a character that was the last output, as the next one may join it.

        xterm.js joins the parts of an emoji only if no escape sequence comes between them.
        """
        column, row = native.number(self._handle, "CURSOR_X"), native.number(self._handle, "CURSOR_Y")
        if tail[-1:].isascii() or column == self.size[0] - 1 or native.has_mode(self._handle, INSERT):
            return b""
        before = [cell for cell in list(read_rows(self._handle))[row].cells[:column] if cell.width]
        if before and (text := before[-1].text.encode(errors="replace")) and tail.endswith(text):
            return b"\b" * before[-1].width + text
        return b""

    def _make_room(self, size: tuple[int, int]) -> None:
        native.make_room(self._handle, size[0], HISTORY_ROWS + size[1])

    def _answer(self, data: bytes) -> None:
        if data := KITTY_OFFERS.sub(b"", data):
            self._reply(data)


def _draw(handle: native.Handle) -> bytes:
    cells = paint(read_rows(handle, HISTORY_ROWS), native.number(handle, "COLS"))
    row, column = native.number(handle, "CURSOR_Y"), native.number(handle, "CURSOR_X")
    return cells + b"\x1b[%d;%dH" % (row + 1, column + 1)


def _line(row: CellRow, *, hide_faint: bool = False) -> str:
    return "".join(
        " " * cell.width if not cell.text or (hide_faint and cell.faint) else cell.text for cell in row.cells
    )
