"""Launch parts that make the CLI call Commander."""

import json
import shlex
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Scripts:
    """A launch's folder of scripts, and the Python that runs them on its machine."""

    folder: Path
    python: str

    def arguments(self, name: str, *arguments: str) -> list[str]:
        return [self.python, "-I", "-S", str(self.folder / name), *arguments]

    def command(self, name: str, *arguments: str) -> str:
        return "exec " + shlex.join(self.arguments(name, *arguments))


def hook(
    event: str,
    scripts: Scripts,
    *,
    needs_decision: bool = False,
    in_background: bool = False,
    matcher: str = "",
) -> LaunchPart:
    """While the server is down, a hook that needs a decision waits and any other lets the agent go on."""
    arguments = [event, "wait"] if needs_decision else [event]
    command = {
        "type": "command",
        "command": scripts.command(SCRIPT_FILE, *arguments),
        "timeout": DECISION_TIMEOUT_S if needs_decision else NOTICE_TIMEOUT_S,
        **({"async": True} if in_background else {}),
    }
    entry = {"matcher": matcher, "hooks": [command]} if matcher else {"hooks": [command]}
    return LaunchPart(settings={"hooks": {event: [entry]}})


def refusing_command(reason: str) -> str:
    """It reads all of its input: a hook that breaks the CLI's pipe may count as having no objection."""
    return f"cat >/dev/null; echo {shlex.quote(reason)} >&2; exit 2"
