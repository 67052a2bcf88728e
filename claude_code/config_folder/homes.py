"""The few writes to a config folder: furnishing a new one, and readying one for a conversation that moves."""

import contextlib
import json
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from claude_code.config_folder import state_file
from claude_code.config_folder.config import ConfigDir, section
from claude_code.launching.routing import CLOUD_VARIABLES, ROUTING_VARIABLES
from claude_code.transcript.masking import mask
from common.files import create_whole

SETTINGS = "settings.json"
SHAREABLE = (SETTINGS, "skills", "agents", "CLAUDE.md")
CREDENTIAL_SETTINGS = {
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper"),
    *("forceLoginMethod", "forceLoginOrgUUID"),
}
SECRET_NAME = re.compile(
    r"(?i)(?:^|_)(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD)?|CREDENTIALS?|AUTH|HEADERS|PAT)(?:_|$)"
)
CONVERSATION_FOLDERS = ("file-history", "tasks")  # checkpoints for /rewind, and the agent's to-do list


def share(source: ConfigDir, target: ConfigDir, name: str) -> bool:
    """False if there is nothing to share, or the target has its own.

    Settings are a copy, since a link would bring along any credential that the file gains later.
    """
    original, shared = source.path / name, target.path / name
    if os.path.lexists(shared) or not original.exists():
        return False
    try:
        if name == SETTINGS:
            create_whole(shared, json.dumps(_without_credentials(source.settings()), indent=2).encode())
        else:
            shared.symlink_to(original.absolute())
    except FileExistsError:  # the target's CLI has just made its own
        return False
    return True


def _without_credentials(settings: dict[str, Any]) -> dict[str, Any]:
    routing = {*ROUTING_VARIABLES, *(name for names in CLOUD_VARIABLES.values() for name in names)}
    kept = {name: value for name, value in settings.items() if name not in CREDENTIAL_SETTINGS}
    if "env" in kept:
        kept["env"] = {
            name: value
            for name, value in section(settings, "env").items()
            if name not in routing and not SECRET_NAME.search(name) and mask(str(value)) == str(value)
        }
    return kept


def skip_onboarding(config: ConfigDir) -> None:
    """Otherwise the first session asks for a theme, and for the login again."""
    state_file.change(config.state_file, lambda state: state.update(hasCompletedOnboarding=True))


def copy_trust(source: ConfigDir, target: ConfigDir, within: Iterable[str] | None = None) -> None:
    """The folders that the user has trusted: all of them, or those that hold one of `within`."""
    places = None if within is None else [Path(folder) for folder in within]
    trusted = [
        folder
        for folder, notes in section(source.state(), "projects").items()
        if isinstance(notes, dict) and notes.get("hasTrustDialogAccepted") is True
        if places is None or any(place.is_relative_to(folder) for place in places)
    ]

    def trust(state: dict[str, Any]) -> None:
        for folder in trusted:
            projects = state["projects"] = section(state, "projects")
            projects[folder] = {**section(projects, folder), "hasTrustDialogAccepted": True}

    state_file.change(target.state_file, trust)


def copy_conversation_state(source: ConfigDir, target: ConfigDir, conversation_id: str) -> None:
    for name in CONVERSATION_FOLDERS:
        with contextlib.suppress(OSError):
            shutil.copytree(
                source.path / name / conversation_id, target.path / name / conversation_id, dirs_exist_ok=True
            )
