"""Two texts side by side, with the words that differ marked."""

import itertools
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

MAX_COMPARED_WORDS = 600  # matching is quadratic
SIMILAR = 0.4


class Piece(NamedTuple):
    text: str
    differs: bool


@dataclass(frozen=True)
class DiffLine:
    number: int
    pieces: list[Piece]


@dataclass(frozen=True)
class DiffRow:
    old: DiffLine | None
    new: DiffLine | None
    is_changed: bool


@dataclass(frozen=True)
class Comparison:
    rows: list[DiffRow]

    @property
    def added(self) -> int:
        return sum(row.is_changed and row.new is not None for row in self.rows)

    @property
    def removed(self) -> int:
        return sum(row.is_changed and row.old is not None for row in self.rows)


def side_by_side(old_text: str, new_text: str) -> Comparison:
    old, new = (text.split("\n") if text else [] for text in (old_text, new_text))
    rows = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        for left, right in itertools.zip_longest(range(old_start, old_end), range(new_start, new_end)):
            before, after = ("" if left is None else old[left]), ("" if right is None else new[right])
            old_pieces, new_pieces = _pieces(before, after)
            old_line = None if left is None else DiffLine(left + 1, old_pieces)
            new_line = None if right is None else DiffLine(right + 1, new_pieces)
            rows.append(DiffRow(old_line, new_line, kind != "equal"))
    return Comparison(rows)


def _pieces(before: str, after: str) -> tuple[list[Piece], list[Piece]]:
    old, new = (re.findall(r"\w+\s*|\W", line) for line in (before, after))
    matcher = SequenceMatcher(None, old, new)
    if before == after or max(len(old), len(new)) > MAX_COMPARED_WORDS or matcher.ratio() < SIMILAR:
        return [Piece(before, False)], [Piece(after, False)]
    steps = matcher.get_opcodes()
    return (
        [Piece("".join(old[start:end]), kind != "equal") for kind, start, end, _, _ in steps if start < end],
        [Piece("".join(new[start:end]), kind != "equal") for kind, _, _, start, end in steps if start < end],
    )
