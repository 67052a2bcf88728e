"""What an edit that has not run yet would do to its file."""

import difflib
from pathlib import Path

from claude_code.hooks.approvals import Request, objects_at
from claude_code.transcript import tool_calls
from claude_code.transcript.messages import Kind, Message, text_at

MAX_FILE_BYTES = 1 << 20
CONTEXT_LINES = 3


def patch(request: Request) -> str:
    """Unified-diff hunks against the file as it is, or else the edit's own text. Empty for other tools."""
    if request.tool not in tool_calls.EDITING_TOOLS:
        return ""
    before = _read(Path(request.cwd, text_at(request.inputs, "file_path")))
    after = None if before is None else _applied(request, before)
    hunks = "" if before is None or after is None else _compared(before.splitlines(), after.splitlines())
    return hunks or tool_calls.patch(Message(Kind.TOOL_CALL, tool=request.tool, details=request.inputs), None)


def _read(path: Path) -> str | None:
    try:
        return (
            path.read_text("utf-8-sig") if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES else None
        )
    except (OSError, ValueError):
        return None


def _applied(request: Request, text: str) -> str | None:
    if request.tool == "Write":
        return text_at(request.inputs, "content")
    for edit in objects_at(request.inputs, "edits") or [request.inputs]:
        old = text_at(edit, "old_string")
        if not old or old not in text:
            return None
        text = text.replace(old, text_at(edit, "new_string"), -1 if edit.get("replace_all") else 1)
    return text


def _compared(old: list[str], new: list[str]) -> str:
    """Comparing is quadratic at worst, so the equal ends are left out of it."""
    start = max(_shared_length(old, new) - CONTEXT_LINES, 0)
    end = max(_shared_length(old[start:][::-1], new[start:][::-1]) - 2 * CONTEXT_LINES, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if len(old) + len(new) > tool_calls.MAX_COMPARED_LINES:
        return ""
    lines = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES):
        (_, old_from, _, new_from, _), (_, _, old_to, _, new_to) = group[0], group[-1]
        lines.append(
            f"@@ -{start + old_from + 1},{old_to - old_from} +{start + new_from + 1},{new_to - new_from} @@"
        )
        for change, old_from, old_to, new_from, new_to in group:
            lines += [f"{' ' if change == 'equal' else '-'}{line}" for line in old[old_from:old_to]]
            lines += [f"+{line}" for line in new[new_from:new_to] if change != "equal"]
    return "\n".join(lines)


def _shared_length(first: list[str], second: list[str]) -> int:
    differing = (index for index, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(first), len(second)))
