"""Lets an agent use `commander vault` with no key or database URL, in its session's name."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.conf import settings

from claude_code.hooks import hook_settings
from claude_code.launching.launch import Executable, LaunchPart
from core import instances
from sessions_app import naming
from sessions_app.hook_server import HookCall
from sessions_app.launch.context import LaunchContext
from sessions_app.options import VAULT_SKILL_ENABLED
from vault import command_line, verbs

PLUGIN = "commander"
CLIENT_FILE = "vault.py"
ONLY_VAULT = "echo 'commander: on a host, only `commander vault` can be used.' >&2; exit 2"
_ENTRY = "import sys; sys.path.insert(0, sys.argv.pop(1)); from commander_site.cli import main; main()"


def part(context: LaunchContext) -> LaunchPart:
    if context.session.is_evaluation:
        return LaunchPart()
    runtime = context.runtime
    whole_program = shlex.join([sys.executable, "-P", "-c", _ENTRY, str(settings.PACKAGE_ROOT)])
    other_commands = f'exec {whole_program} "$@"' if context.host_id is None else ONLY_VAULT
    shim = (
        "#!/bin/sh\n"
        f'if [ "$1" = vault ]; then shift; {context.scripts.command(CLIENT_FILE)} "$@"; fi\n'
        f"{other_commands}\n"
    )
    files: dict[str, str | bytes] = {
        CLIENT_FILE: Path(command_line.__file__).read_bytes(),
        f"{PLUGIN}/bin/commander": Executable(shim.encode()),
    }
    flags = []
    if context.session.persona and VAULT_SKILL_ENABLED.get():
        skill = (settings.FIXTURES / "vault-skill.md").read_text(encoding="utf-8")
        files[f"{PLUGIN}/skills/vault/SKILL.md"] = skill.replace("$INSTANCE", instances.current())
        flags = ["--plugin-dir", str(runtime / PLUGIN)]
    variables = {
        command_line.SESSION_VARIABLE: str(runtime / hook_settings.CONTACT_FILE),
        "PATH": os.pathsep.join(
            [str(runtime / PLUGIN / "bin"), context.node.shell.login().variables["PATH"]]
        ),
    }
    return LaunchPart(flags=flags, files=files, variables=variables)


def answer(call: HookCall) -> Mapping[str, Any]:
    """Runs an agent's vault command.

    The actor is not named by the session's title, since that quotes its conversation.
    """
    name = call.session.persona.name if call.session.persona else naming.PLAIN_AGENT
    actor = f"(session {call.session.pk}: {name[:100]})"
    return verbs.answer(dict(call.payload), actor=actor, host_id=call.session.host_id)
