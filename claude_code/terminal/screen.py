"""Reads the CLI's screen, for the moments of which its status file says nothing."""

import re

from claude_code.terminal import paste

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
DIALOG_LINES = 14
END_LINES, END_CHARS = 20, 2400
WIDE_GAP = re.compile(r" {24,}")  # before a hint at the right edge
BLANK_LINES = re.compile(r"\n{3,}")
ANY_DIALOG = re.compile(r"❯ |(?i:enter to (confirm|continue))")

# The line below the input box, which Shift+Tab changes. Nothing else tells of that key.
MODE_LINE = re.compile(r"\s*(?:⏸|⏵⏵) ?([a-z' ]+?)(?: mode)? on\b")
PERMISSION_MODES = {
    "manual": "manual",
    "accept edits": "acceptEdits",
    "plan": "plan",
    "auto": "auto",
    "don't ask": "dontAsk",
    "bypass permissions": "bypassPermissions",
}
LIMIT_MENU = re.compile(r"What do you want to do\?.{0,400}Stop and wait for limit to reset")
# Without a subscription the CLI tries ten times, for minutes, and tells only its screen.
RETRYING = re.compile(r"[^\w\s●❯] (?:429 |.*limit reached).* · [Rr]etrying in .*attempt (\d+)/\d+")
PERSISTENT_ATTEMPT = 4
LINES_ABOVE_BOX = 6
PASTE_PLACEHOLDER = re.compile(r"\[Pasted text #\d+[^\]]*\]")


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


def dialog_text(text: str) -> str:
    """The last lines of the screen, where a dialog is drawn."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip(" ─╌▔")]
    return "\n".join(lines[-DIALOG_LINES:])


def end(text: str) -> str:
    """The last lines of any program's screen, for a small space: without the input box, gaps or rules."""
    lines = text.split("\n")
    box = _input_box(lines)
    above = "\n".join(line.rstrip() for line in (lines[: box[0]] if box else lines) if not _is_rule(line))
    tight = BLANK_LINES.sub("\n\n", WIDE_GAP.sub("  ", above)).strip("\n")
    return "\n".join(tight.split("\n")[-END_LINES:])[-END_CHARS:]


def _is_rule(line: str) -> bool:
    return bool(line.strip()) and not line.strip(" ─╌▔")


def permission_mode(text: str) -> str:
    """The mode that the CLI shows below its input box. Empty while a dialog or a hint covers it."""
    lines = text.split("\n")
    box = _input_box(lines)
    for line in reversed(lines[box[1] :] if box else []):
        if shown := MODE_LINE.match(line):
            return PERMISSION_MODES.get(shown[1], "")
    return ""


def has_limit_menu(text: str) -> bool:
    """Whether the CLI asks what to do about a usage limit. Esc closes that menu, and chooses nothing."""
    return not _input_box(text.split("\n")) and bool(LIMIT_MENU.search(" ".join(dialog_text(text).split())))


def is_retrying_at_limit(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip()]
    box = max((row for row, line in enumerate(lines) if line.startswith(INPUT_MARK[0])), default=0)
    notes = (RETRYING.match(line) for line in lines[max(box - LINES_ABOVE_BOX, 0) : box])
    return any(note and int(note[1]) >= PERSISTENT_ATTEMPT for note in notes)


def shows_prompt(typed: str, prompt: str) -> bool:
    """Whether a draft can be this prompt. The box shows only the end of a long one, or a placeholder."""
    if PASTE_PLACEHOLDER.fullmatch(typed.strip()):
        return True
    shown = paste.skeleton(typed)
    return bool(shown) and paste.skeleton(prompt).endswith(shown)
