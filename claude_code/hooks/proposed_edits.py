"""Works out what an edit that has not run yet would do to its file."""

from claude_code.hooks.approvals import objects_at
from claude_code.transcript import line_diff, tool_calls
from claude_code.transcript.messages import Message, MessageKind, Record, text_at


def edited_file(tool: str, inputs: Record) -> str | None:
    """The file that a call would change, or None if its tool edits none."""
    return text_at(inputs, "file_path") if tool in tool_calls.EDITING_TOOLS else None


def patch(tool: str, inputs: Record, before: str | None) -> str:
    """Unified-diff hunks against the file's text, or else of the edit's own text."""
    if before is not None and (after := _applied(tool, inputs, before)) is not None:
        lines = line_diff.hunks(before.splitlines(), after.splitlines(), numbered=True)
        if lines:
            return "\n".join(lines)
    return tool_calls.patch(Message(MessageKind.TOOL_CALL, tool=tool, details=inputs), None)


def _applied(tool: str, inputs: Record, text: str) -> str | None:
    if tool == "Write":
        return text_at(inputs, "content")
    for edit in objects_at(inputs, "edits") or [inputs]:
        old = text_at(edit, "old_string")
        if not old or old not in text:
            return None
        text = text.replace(old, text_at(edit, "new_string"), -1 if edit.get("replace_all") else 1)
    return text
