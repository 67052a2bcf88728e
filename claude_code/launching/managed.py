"""An organisation's managed settings, which beat everything that a launch passes to the CLI.

Only those in files can be read here. A server or a device policy may deliver more.
"""

import sys
from pathlib import Path
from typing import Any

from claude_code.config_folder.config import read_object, section
from claude_code.launching.launch import merge

FOLDER = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")
HOOK_BLOCKERS = ("allowManagedHooksOnly", "disableAllHooks")


def settings() -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for path in [FOLDER / "managed-settings.json", *sorted(FOLDER.glob("managed-settings.d/[!.]*.json"))]:
        merged = merge(merged, read_object(path))
    return merged


def variables() -> dict[str, str]:
    return {name: str(value) for name, value in section(settings(), "env").items()}


def hook_blocker() -> str:
    """The name of the setting that keeps a launch's hooks from running, or nothing."""
    policy = settings()
    return next((name for name in HOOK_BLOCKERS if policy.get(name) is True), "")
