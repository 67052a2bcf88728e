"""Describes a tool call: in one line, in full, and as a diff."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath

from claude_code.transcript import line_diff
from claude_code.transcript.messages import Message, Record, readable, text_at

# The first of these that a call has says most about it.
TELLING_INPUTS = (
    "command",
    "file_path",
    "notebook_path",
    "pattern",
    "url",
    "query",
    "subject",
    "description",
    "skill",
    "path",
)
EDITING_TOOLS = ("Edit", "MultiEdit", "Write")
SUMMARY_CHARS = 200
SUMMARY_INPUTS = 20


def summary(call: Message, cwd: str = "") -> str:
    texts = (text_at(call.details, name) for name in TELLING_INPUTS)
    text = next(filter(None, texts), "") or _progress(call.details.get("todos")) or _gist(call.details)
    if cwd:
        text = text.removeprefix(f"{cwd}/")
    return " ".join(readable(text, SUMMARY_CHARS).split())


def _progress(todos: object) -> str:
    items = [todo for todo in todos if isinstance(todo, dict)] if isinstance(todos, list) else []
    if not items:
        return ""
    done = sum(todo.get("status") == "completed" for todo in items)
    current = next((text_at(todo, "content") for todo in items if todo.get("status") == "in_progress"), "")
    return f"{done} of {len(items)} done" + (current and f", now: {current}")


def _gist(inputs: Record) -> str:
    """Sums up a call's inputs. A question or a lone input speaks for itself, and several need their names."""
    leaves = list(islice(_leaves(inputs), SUMMARY_INPUTS))
    telling = [text for name, text in leaves if name == "question" or len(leaves) == 1]
    return telling[0] if telling else ", ".join(f"{name}: {text}" for name, text in leaves)


def full_input(call: Message) -> str:
    """A `name: value` line for each input. Text is not quoted, so that it reads and matches as written."""
    return "\n".join(f"{name}: {text}" for name, text in _leaves(call.details))


def _leaves(inputs: Record) -> Iterator[tuple[str, str]]:
    pending: list[tuple[str, object]] = list(reversed(inputs.items()))
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict):
            pending.extend(reversed(value.items()))
        elif isinstance(value, list):
            pending.extend((name, item) for item in reversed(value))
        else:
            yield name, value if isinstance(value, str) else json.dumps(value)


def patch(call: Message, result: Message | None) -> str:
    """The change as unified-diff hunks: the CLI's own if it noted them, since they have line numbers."""
    if call.tool not in EDITING_TOOLS:
        return ""
    try:
        hunks = result.details["structuredPatch"] if result else []
        noted = "\n".join(line for hunk in hunks for line in _noted_hunk(hunk))
    except (KeyError, TypeError):
        noted = ""
    if noted:
        return noted
    edits = call.details.get("edits")
    edits = [edit for edit in edits if isinstance(edit, dict)] if isinstance(edits, list) else [call.details]
    return "\n".join(line for edit in edits for line in _compared(edit))


def _noted_hunk(hunk: Record) -> list[str]:
    return ["@@ -{oldStart},{oldLines} +{newStart},{newLines} @@".format_map(hunk), *hunk["lines"]]


def _compared(edit: Record) -> list[str]:
    old = text_at(edit, "old_string").splitlines()
    new = (text_at(edit, "new_string") or text_at(edit, "content")).splitlines()
    if "content" in edit:
        return [f"@@ -0,0 +1,{len(new)} @@", *(f"+{line}" for line in new)]
    # Where in the file an edit was is not known, so its header has no line numbers.
    lines = line_diff.hunks(old, new, numbered=False)
    if lines is None:
        return ["@@", *(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    return lines


def sub_agent(result: Message) -> str:
    """The id of the sub-agent that gave this result."""
    return text_at(result.details, "agentId")


def side_file(result: Message) -> str:
    """The name of the file that holds output too large for the transcript."""
    path = text_at(result.details, "persistedOutputPath")
    return PurePath(path).name if path else ""
