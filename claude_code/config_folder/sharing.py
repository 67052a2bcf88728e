"""What one config folder may take over from another."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from claude_code.config_folder.config import section
from claude_code.launching.launch import SETTINGS_FILE
from claude_code.launching.routing import CLOUD_VARIABLES, ROUTING_VARIABLES
from claude_code.transcript.masking import mask

SHAREABLE = (SETTINGS_FILE, "skills", "agents", "CLAUDE.md")
CREDENTIAL_SETTINGS = {
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper"),
    *("forceLoginMethod", "forceLoginOrgUUID"),
}
SECRET_NAME = re.compile(
    r"(?i)(?:^|_)(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD)?|CREDENTIALS?|AUTH|HEADERS|PAT)(?:_|$)"
)
CONVERSATION_FOLDERS = ("file-history", "tasks")  # checkpoints for /rewind, and the agent's to-do list


def without_credentials(settings: dict[str, Any]) -> dict[str, Any]:
    routing = {*ROUTING_VARIABLES, *(name for names in CLOUD_VARIABLES.values() for name in names)}
    kept = {name: value for name, value in settings.items() if name not in CREDENTIAL_SETTINGS}
    if "env" in kept:
        kept["env"] = {
            name: value
            for name, value in section(settings, "env").items()
            if name not in routing and not SECRET_NAME.search(name) and mask(str(value)) == str(value)
        }
    return kept


def trusted_folders(state: dict[str, Any], within: Iterable[str] | None = None) -> list[str]:
    """The folders that the user has trusted: all of them, or those that hold one of `within`."""
    places = None if within is None else [Path(folder) for folder in within]
    return [
        folder
        for folder, notes in section(state, "projects").items()
        if isinstance(notes, dict) and notes.get("hasTrustDialogAccepted") is True
        if places is None or any(place.is_relative_to(folder) for place in places)
    ]


def add_trust(state: dict[str, Any], folders: Iterable[str]) -> None:
    for folder in folders:
        projects = state["projects"] = section(state, "projects")
        projects[folder] = {**section(projects, folder), "hasTrustDialogAccepted": True}


def forget_folders(state: dict[str, Any], *, within: str) -> None:
    """Drops the CLI's notes on a folder and those below it, trust included."""
    known = section(state, "projects").items()
    state["projects"] = {folder: notes for folder, notes in known if not Path(folder).is_relative_to(within)}


def skip_onboarding(state: dict[str, Any]) -> None:
    """Marks the onboarding as done. Otherwise the first session asks for a theme, and for the login again."""
    state["hasCompletedOnboarding"] = True
