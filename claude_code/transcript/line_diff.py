"""Compares two texts line by line, as unified-diff hunks."""

import difflib

CONTEXT_LINES = 3
MAX_COMPARED_LINES = 2000  # comparing takes quadratic time at worst


def hunks(old: list[str], new: list[str], *, numbered: bool) -> list[str] | None:
    """The lines of the hunks, or None if too much differs. Only whole files give `numbered` headers."""
    start = max(_shared_length(old, new) - CONTEXT_LINES, 0)
    end = max(_shared_length(old[start:][::-1], new[start:][::-1]) - 2 * CONTEXT_LINES, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) + len(new) > MAX_COMPARED_LINES:
        return None
    lines = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES):
        _, old_from, _, new_from, _ = group[0]
        _, _, old_to, _, new_to = group[-1]
        ranges = f"-{start + old_from + 1},{old_to - old_from} +{start + new_from + 1},{new_to - new_from}"
        lines.append(f"@@ {ranges} @@" if numbered else "@@")
        for change, old_from, old_to, new_from, new_to in group:
            sign = " " if change == "equal" else "-"
            lines += [sign + line for line in old[old_from:old_to]]
            lines += [f"+{line}" for line in new[new_from:new_to] if change != "equal"]
    return lines


def _shared_length(first: list[str], second: list[str]) -> int:
    differing = (index for index, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(first), len(second)))
