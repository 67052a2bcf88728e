"""The few writes to a config folder: furnishing a new one, and readying one for a conversation that moves."""

import contextlib
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from claude_code.config import ConfigDir, read_object, section
from claude_code.masking import mask
from claude_code.routing import CLOUD_VARIABLES, ROUTING_VARIABLES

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
LOCK_WAIT_S = 3


def share(source: ConfigDir, target: ConfigDir, name: str) -> bool:
    """False if there is nothing to share, or the target has its own.

    Settings are a copy, since a link would bring along any credential that the file gains later.
    """
    original, shared = source.path / name, target.path / name
    if os.path.lexists(shared) or not original.exists():
        return False
    if name == SETTINGS:
        _write(shared, _without_credentials(source.settings()))
    else:
        shared.symlink_to(original.absolute())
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
    _change_state(config, lambda state: state.update(hasCompletedOnboarding=True))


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

    _change_state(target, trust)


def copy_conversation_state(source: ConfigDir, target: ConfigDir, conversation_id: str) -> None:
    for name in CONVERSATION_FOLDERS:
        with contextlib.suppress(OSError):
            shutil.copytree(
                source.path / name / conversation_id, target.path / name / conversation_id, dirs_exist_ok=True
            )


def _change_state(config: ConfigDir, change: Callable[[dict[str, Any]], None]) -> None:
    """A file that cannot be read is left for the CLI to mend."""
    path = config.state_file
    with _locked(path):
        state = read_object(path)
        before = json.dumps(state)
        change(state)
        is_unreadable = before == "{}" and path.exists() and path.read_bytes().strip() not in (b"", b"{}")
        if json.dumps(state) != before and not is_unreadable:
            _write(path.resolve(), state)


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The CLI's own lock, which is a folder. One that lasts is left over from a crash."""
    lock, deadline = Path(f"{path}.lock"), time.monotonic() + LOCK_WAIT_S
    while lock.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    lock.mkdir(exist_ok=True)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            lock.rmdir()


def _write(path: Path, content: dict[str, Any]) -> None:
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        json.dump(content, draft, indent=2)
    os.replace(draft.name, path)
