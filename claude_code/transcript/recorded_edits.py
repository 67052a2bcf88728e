"""Works out what a file held after a Write or an Edit, from the record of that tool's result.

The record is not a plain recipe. The CLI leaves out the earlier text of a long file, may take a line break
along with deleted text, and may turn straight quotes into curly ones. Its patch shows all of that, but has
two spaces for each leading tab. So the replacement supplies the indentation, and the patch the rest.
"""

import re
from dataclasses import dataclass

from claude_code.transcript.messages import Record, text_at

MAX_CHARS = 32 << 20
STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)


@dataclass(frozen=True)
class RecordedEdit:
    noted: Record  # the result's `toolUseResult`

    @property
    def follows_unseen_change(self) -> bool:
        """Whether the CLI found that something else had changed the file since the agent last did."""
        return bool(self.noted.get("staleRecovered"))

    def text_after(self, known_before: str | None = None) -> str | None:
        """The file's text after the edit, if the record settles it. `known_before` fills what it omits."""
        written = self.noted.get("content")
        if written and isinstance(written, str):
            return written
        recorded = self.noted.get("originalFile", self.noted.get("originalFileContents"))
        before = recorded if isinstance(recorded, str) else known_before
        if before is None or self.noted.get("userModified"):
            return None
        # An empty `content` may also be one that was too long to record, which the patch gives away.
        after = "" if written == "" else self._replaced(before)
        hunks = self.noted.get("structuredPatch")
        if after is None or not (hunks and isinstance(hunks, list)):
            return after if self._is_plain(before) else None
        patched = _patched(_untabbed(before), hunks)
        return None if patched is None else _reconciled(after, patched)

    def _is_plain(self, before: str) -> bool:
        old = text_at(self.noted, "oldString")
        return bool(old and text_at(self.noted, "newString")) and before.count(old) == 1

    def _replaced(self, text: str) -> str | None:
        listed = self.noted.get("edits")
        for edit in listed if isinstance(listed, list) else [self.noted]:
            if not isinstance(edit, dict):
                return None
            old = text_at(edit, "oldString") or text_at(edit, "old_string")
            new = text_at(edit, "newString") or text_at(edit, "new_string")
            if old and not new and not old.endswith("\n") and f"{old}\n" in text:
                old += "\n"
            count = text.count(old) if edit.get("replaceAll") or edit.get("replace_all") else 1
            if old not in text or len(text) + count * len(new) > MAX_CHARS:
                return None
            text = text.replace(old, new, count) if old else new
        return text


def _untabbed(text: str) -> str:
    return LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), text)


def _patched(text: str, hunks: list[object]) -> list[str] | None:
    """The lines after the patch, or None if it does not fit `text`."""
    lines = _lines(text)
    result: list[str] = []
    position = 0
    for hunk in hunks:
        start, changes = (hunk.get("oldStart"), hunk.get("lines")) if isinstance(hunk, dict) else (None, None)
        if not (isinstance(start, int) and isinstance(changes, list)):
            return None
        first = max(start - 1, position)
        result += lines[position:first]
        position = first
        for change in map(str, changes):
            if change.startswith((" ", "-")):
                if lines[position : position + 1] != [change[1:]]:
                    return None
                position += 1
            if change.startswith((" ", "+")):
                result.append(change[1:])
    return result + lines[position:]


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _reconciled(replaced: str, patched: list[str]) -> str | None:
    """`replaced` with the patch's quotes, or None if the two differ in anything else."""
    lines = _lines(replaced)
    if len(lines) != len(patched):
        return None
    for number, (line, shown) in enumerate(zip(lines, patched, strict=True)):
        if line != shown:
            if _untabbed(line).translate(STRAIGHT_QUOTES) != shown.translate(STRAIGHT_QUOTES):
                return None
            tabs = len(line) - len(line.lstrip("\t"))
            lines[number] = "\t" * tabs + shown[2 * tabs :]
    return "\n".join(lines) + ("\n" if replaced.endswith("\n") else "")
