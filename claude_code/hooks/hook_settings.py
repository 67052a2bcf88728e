"""Launch parts that make the CLI call Commander."""

import json
import os
import shlex
import sys
from pathlib import Path

from claude_code.launching.launch import LaunchPart

SCRIPT_FILE = "hook.py"
CONTACT_FILE = "hook.json"
# A hook that times out lets the agent go on, so one that waits for a person must not.
DECISION_TIMEOUT_S = 7 * 24 * 3600
NOTICE_TIMEOUT_S = 15


def hook_files(*, socket_path: Path, launch_id: str, token: str) -> LaunchPart:
    contact = {"socket": str(socket_path), "launch": launch_id, "token": token}
    script = Path(__file__).with_name("hook_script.py").read_bytes()
    return LaunchPart(files={SCRIPT_FILE: script, CONTACT_FILE: json.dumps(contact)})


def script_arguments(script: Path, *arguments: str) -> list[str]:
    # The base interpreter outlives a virtual environment that an upgrade rebuilds.
    return [os.path.realpath(sys.executable), "-I", "-S", str(script), *arguments]


def script_command(script: Path, *arguments: str) -> str:
    return "exec " + shlex.join(script_arguments(script, *arguments))


def hook(
    event: str,
    runtime_dir: Path,
    *,
    needs_decision: bool = False,
    in_background: bool = False,
    matcher: str = "",
) -> LaunchPart:
    """While the server is down, a hook that needs a decision waits and any other lets the agent go on."""
    arguments = [event, "wait"] if needs_decision else [event]
    command = {
        "type": "command",
        "command": script_command(runtime_dir / SCRIPT_FILE, *arguments),
        "timeout": DECISION_TIMEOUT_S if needs_decision else NOTICE_TIMEOUT_S,
        **({"async": True} if in_background else {}),
    }
    entry = {"matcher": matcher, "hooks": [command]} if matcher else {"hooks": [command]}
    return LaunchPart(settings={"hooks": {event: [entry]}})


def refusing_command(reason: str) -> str:
    """It reads all of its input: a hook that breaks the CLI's pipe may count as having no objection."""
    return f"cat >/dev/null; echo {shlex.quote(reason)} >&2; exit 2"
