"""Reads the CLI's screen, for the moments of which its status file says nothing."""

import re

INPUT_MARK = "❯\u00a0"
RULE = "────"
SCREEN_READER_MARK = "$\u00a0"  # in screen reader mode, which draws no box
# Hints that the CLI shows in an empty input box. Without colours they look like typed text.
PLACEHOLDER = re.compile(r'Try ".*"|Once fixed, send a message|Press up to edit queued messages')
LOGIN = "login"

STARTUP_DIALOGS = {
    "Choose the text style": "theme choice",
    "Select login method": LOGIN,
    "Paste code here": LOGIN,
    "Security notes": "security notes",
    "Trust this folder": "folder trust",
    "Trust this repository": "folder trust",
    "Bypass Permissions mode": "bypass warning",
    "MCP server": "project MCP server",
    "Adding a new directory": "directory trust",
    "Settings Error": "settings error",
}
ANY_DIALOG = re.compile(r"❯ |(?i:enter to (confirm|continue))")


def _input_box(lines: list[str]) -> tuple[int, int] | None:
    """The rows of the lowest input box, and the row of the rule below it."""
    for first in reversed(range(1, len(lines))):
        if lines[first].startswith(INPUT_MARK) and RULE in lines[first - 1]:
            below = (row for row in range(first + 1, len(lines)) if lines[row].startswith(RULE))
            end = next(below, None)
            return None if end is None else (first, end)
    return _screen_reader_input(lines)


def _screen_reader_input(lines: list[str]) -> tuple[int, int] | None:
    """In screen reader mode the input comes last. While it is empty, the mark's space is trimmed away."""
    filled = [row for row, line in enumerate(lines) if line.strip()]
    if filled and lines[filled[-1]].rstrip() == SCREEN_READER_MARK.rstrip():
        return filled[-1], filled[-1] + 1
    marked = [row for row in filled if lines[row].startswith(SCREEN_READER_MARK)]
    return (marked[-1], filled[-1] + 1) if marked else None


def draft(text: str, bright: str) -> str | None:
    """What is typed in the input box, or None without one. A faint placeholder is not in `bright`."""
    box = _input_box(text.split("\n"))
    if box is None:
        return None
    typed = "\n".join(line[len(INPUT_MARK) :] for line in bright.split("\n")[box[0] : box[1]]).rstrip()
    shown = text.split("\n")[box[0]][len(INPUT_MARK) :].rstrip()
    if text == bright and PLACEHOLDER.fullmatch(typed.strip()):
        return ""
    # The cursor may be drawn on a placeholder's first letter, which is then not faint.
    return "" if len(typed) == 1 and typed.isalpha() and len(shown) > 1 else typed


def startup_dialog(text: str) -> str | None:
    """What a CLI with no status file yet is asking a person."""
    if _input_box(text.split("\n")):
        return None
    words = " ".join(text.split())
    for phrase, label in STARTUP_DIALOGS.items():
        if phrase in words:
            return label
    return "dialog open" if ANY_DIALOG.search(text) else None
