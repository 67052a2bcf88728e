"""Finds, in a turn's records, how its agent may have changed files."""

import re
from dataclasses import dataclass, field

from claude_code.launching import tools
from claude_code.transcript import mentions
from claude_code.transcript.messages import Message, MessageKind, Record, text_at
from claude_code.transcript.tool_calls import EDITING_TOOLS
from common import line_marks

SHELLS = ("Bash", "PowerShell")
COMMITTING = re.compile(r"\b(commit|revert)\b")


@dataclass(frozen=True)
class FileEdit:
    path: str
    at: float
    marks: list[str]  # of the lines that it added


@dataclass
class Writes:
    """Takes messages in order. Its times are seconds since the epoch."""

    edits: list[FileEdit] = field(default_factory=list)
    commit_spans: list[tuple[float, float]] = field(default_factory=list)
    last_command: float | None = None  # the last start of something whose writes are not recorded
    has_sub_agents: bool = False
    _calls: dict[str, tuple[Message, float]] = field(default_factory=dict)

    def note(self, message: Message, at: float, folder: str) -> None:
        """`folder` is the agent's, from which a relative path starts."""
        if message.kind == MessageKind.TOOL_CALL:
            self._calls[message.tool_id] = (message, at)
            is_spawner = message.tool in tools.spawners()
            self.has_sub_agents |= is_spawner
            if is_spawner or message.tool in (*SHELLS, "NotebookEdit"):
                self.last_command = max(at, self.last_command or 0)
        elif message.kind == MessageKind.TOOL_RESULT and message.tool_id in self._calls:
            call, began = self._calls.pop(message.tool_id)
            if call.tool in SHELLS and COMMITTING.search(text_at(call.details, "command")):
                self.commit_spans.append((began, at))
            elif call.tool in EDITING_TOOLS and not message.is_error:
                path = text_at(message.details, "filePath") or text_at(call.details, "file_path")
                if (marks := _marks(message.details)) is None:
                    self.last_command = max(at, self.last_command or 0)
                self.edits.append(FileEdit(mentions.resolved(path, folder), at, marks or []))


def _marks(result: Record) -> list[str] | None:
    """A new file has its whole text, and any other a patch. None if there are too many lines to record."""
    listed = result.get("structuredPatch")
    found = [one.get("lines") for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []
    hunks = [list(map(str, lines)) for lines in found if isinstance(lines, list)]
    if result.get("type") == "create":
        hunks = [[f"+{line}" for line in text_at(result, "content").removesuffix("\n").split("\n")]]
    if sum(line.startswith("+") for hunk in hunks for line in hunk) > line_marks.MAX_LINES:
        return None
    return [mark for hunk in hunks for mark in line_marks.of_hunk(hunk)]
