"""Marks by which a line of code is known again in another commit, without keeping its text.

A mark joins the hashes of the line before, the line itself and the line after. Indentation is left out.
"""

import hashlib
from collections.abc import Iterable, Sequence

NEIGHBOUR, OWN = 4, 12  # hex digits
MAX_LINES = 5000  # that one change adds to one file
TELLING = 16  # letters and digits. A line with fewer, such as `}` or `return null;`, is anybody's.
COMMON = "-"  # starts such a line's own hash


def digest(text: str, digits: int = 32) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:digits]


def of_line(lines: Sequence[str], index: int) -> str:
    before = lines[index - 1].strip() if index else "\0"
    after = lines[index + 1].strip() if index + 1 < len(lines) else "\0"
    text = lines[index].strip()
    flag = COMMON if sum(map(str.isalnum, text[:200])) < TELLING else ""
    return digest(before, NEIGHBOUR) + flag + digest(text, OWN - len(flag)) + digest(after, NEIGHBOUR)


def of_hunk(hunk: Iterable[str]) -> list[str]:
    """The marks of the lines that a hunk adds. It needs a line of context."""
    kept = [line for line in hunk if line.startswith((" ", "+"))]
    lines = [line[1:] for line in kept]
    return [of_line(lines, index) for index, line in enumerate(kept) if line.startswith("+")]


def text_of(mark: str) -> str:
    """The part that two lines with the same text share."""
    return mark[NEIGHBOUR:-NEIGHBOUR]


def is_common(mark: str) -> bool:
    return text_of(mark).startswith(COMMON)


def likeness(mark: str, other: str) -> int:
    """How many neighbours two lines with the same text share."""
    return (mark[:NEIGHBOUR] == other[:NEIGHBOUR]) + (mark[-NEIGHBOUR:] == other[-NEIGHBOUR:])
