"""The CLI's own sandbox for shell commands."""

import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from claude_code.launching.launch import LaunchPart
from claude_code.launching.routing import ROUTING_VARIABLES
from common import processes

PROGRAMS = {"bwrap": "bubblewrap", "socat": "socat"}  # and the package of each
TRIAL = ("--ro-bind", "/", "/", "--unshare-pid", "--unshare-net", "--proc", "/proc", "/bin/sh", "-c", ":")
TRIAL_TIMEOUT_S = 10


def problem(search_path: str) -> str | None:
    """Why the sandbox cannot work here, and what to do about it."""
    if sys.platform == "darwin":  # it is part of the system
        return None
    found = {program: shutil.which(program, path=search_path) for program in PROGRAMS}
    if missing := [package for program, package in PROGRAMS.items() if not found[program]]:
        return (
            f"The sandbox needs {' and '.join(missing)}. Install with `sudo apt-get install "
            f"{' '.join(missing)}` or your system's package manager, or launch without the sandbox."
        )
    try:
        trial = processes.run([str(found["bwrap"]), *TRIAL], timeout_s=TRIAL_TIMEOUT_S)
    except OSError as error:
        return f"bubblewrap cannot be run: {error}. Reinstall it, or launch without the sandbox."
    if trial.failed:
        cause = trial.tail[:200] or "it did not answer"
        return (
            f"bubblewrap cannot make a sandbox here ({cause}). Allow it user "
            "namespaces, which containers and AppArmor often deny, or launch without the sandbox."
        )
    return None


def confined(*, hidden: Sequence[Path], shown: Sequence[Path]) -> LaunchPart:
    """Commands see nothing in `hidden` but `shown`, and not the account's token.

    `enabled` alone would fall back to no sandbox.
    """
    sandbox = {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "filesystem": {"denyRead": list(map(str, hidden)), "allowRead": list(map(str, shown))},
        "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in ROUTING_VARIABLES]},
    }
    return LaunchPart(settings={"sandbox": sandbox}, receipt={"sandbox": True})


def denied_to_tools(tool: str, folder: Path, patterns: Sequence[str]) -> LaunchPart:
    """Read and Edit run outside the sandbox, so each needs rules of its own, even in bypass mode."""
    literal = re.sub(r"([\[\]*?\\])", r"\\\1", str(folder))
    return LaunchPart(settings={"permissions": {"deny": [f"{tool}(/{literal}/{name})" for name in patterns]}})
