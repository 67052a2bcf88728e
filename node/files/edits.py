"""Shows what an edit that waits for permission would do to its file."""

from pathlib import Path
from typing import Any

from claude_code.hooks import proposed_edits

MAX_FILE_BYTES = 1 << 20


def proposed_patch(tool: str, inputs: dict[str, Any], cwd: str) -> str:
    """Unified-diff hunks for a call of this tool. Empty if it edits no file."""
    name = proposed_edits.edited_file(tool, inputs)
    return "" if name is None else proposed_edits.patch(tool, inputs, _text_of(Path(cwd, name)))


def _text_of(path: Path) -> str | None:
    try:
        is_comparable = path.is_file() and path.stat().st_size <= MAX_FILE_BYTES
        return path.read_text("utf-8-sig") if is_comparable else None
    except (OSError, ValueError):
        return None
