"""Proves that the CLI runs a launch's hooks. A policy can switch them off, and the CLI does not say so.

The launch starts with a marker file, and its first hook removes it.
"""

import shlex
from pathlib import Path

from claude_code.launching.launch import LaunchPart

MARKER_FILE = "hooks-unproven"


def is_needed(total: LaunchPart) -> bool:
    """A part that enforces something with a hook, such as a cap, switches hooks on."""
    return total.settings.get("disableAllHooks") is False


def part(runtime_dir: Path, marker: str = MARKER_FILE) -> LaunchPart:
    remove = {"type": "command", "command": f"command -p rm -f {shlex.quote(str(runtime_dir / marker))}"}
    return LaunchPart(settings={"hooks": {"SessionStart": [{"hooks": [remove]}]}}, files={marker: ""})
