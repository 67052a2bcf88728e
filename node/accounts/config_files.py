"""Reads the CLI's configuration: an account's, a project's and an organisation's."""

import contextlib
import os
import sys
from pathlib import Path
from typing import Any

from claude_code.config_folder import config as layout
from claude_code.config_folder.config import Config, ConfigDir, ManagedSettings
from claude_code.config_folder.daemon import ROSTER_FILE
from claude_code.launching.launch import merge
from claude_code.terminal import keybindings
from common import json_files
from node.accounts.data import FolderReport, UnusableConfig
from node.folders import paths

MANAGED_FOLDER = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


def usual_folder() -> Path:
    return Path.home() / layout.USUAL_FOLDER


def users_own() -> ConfigDir:
    """The config folder that the CLI uses when the user starts it."""
    if named := os.environ.get("CLAUDE_CONFIG_DIR"):
        return ConfigDir(os.path.abspath(os.path.expanduser(named)), is_named=True)
    return ConfigDir(str(usual_folder()), is_named=False)


def require(path: Path) -> dict[str, Any]:
    """The content of a file that may be absent, but must not be unreadable or broken."""
    file = json_files.read(path)
    if file.problem:
        raise UnusableConfig(f"{file.problem} Fix or remove it, and try again.")
    return file.content


def read_config(config: ConfigDir, cwd: str = "") -> Config:
    """What a CLI would find that started in `cwd`, or in no project."""
    settings, state = json_files.read(config.settings_file), json_files.read(config.state_file)
    project_paths = [Path(cwd, name) for name in layout.PROJECT_SETTINGS] if cwd else []
    of_project = {str(path): json_files.read(path) for path in project_paths}
    problems = [file.problem for file in (settings, state, *of_project.values()) if file.problem]
    return Config(
        dir=config,
        settings=settings.content,
        state=layout.parse_state(state.content),
        project_settings={path: file.content for path, file in of_project.items()},
        managed=managed_settings(),
        problems=list(dict.fromkeys(problems)),
    )


def managed_settings() -> ManagedSettings:
    merged: dict[str, Any] = {}
    problems = []
    extras = MANAGED_FOLDER / "managed-settings.d"
    try:
        names = sorted(name for name in os.listdir(extras) if name.endswith(".json") and name[0] != ".")
    except (FileNotFoundError, NotADirectoryError):
        names = []
    except OSError as error:
        names = []
        problems.append(f"{extras} cannot be read: {error.strerror}.")
    for path in [MANAGED_FOLDER / "managed-settings.json", *(extras / name for name in names)]:
        file = json_files.read(path)
        merged = merge(merged, file.content)
        if file.problem:
            problems.append(file.problem)
    return ManagedSettings(str(MANAGED_FOLDER), merged, problems)


def submit_keys(config_dir: Path) -> bytes | None:
    """What to type to send a message, or None if the user has left no key that can be typed.

    The CLI notices changes to the file at once, so it is read each time. Where the CLI cannot use the file,
    it keeps its default keys.
    """
    return keybindings.submit_keys(json_files.read(config_dir / keybindings.FILE).content)


def known_projects(configs: list[ConfigDir]) -> list[str]:
    """The folders, still there, where the user has run the CLI on these accounts. The latest is first."""
    changed_at = {}
    for config in configs:
        for path in layout.known_projects(json_files.read(config.state_file).content):
            if path.isprintable() and os.path.isdir(path):
                with contextlib.suppress(OSError):
                    changed_at[os.path.realpath(path)] = os.path.getmtime(path)
    return sorted(changed_at, key=changed_at.__getitem__, reverse=True)


def examine(config: ConfigDir) -> FolderReport:
    files = (
        config.settings_file,
        config.state_file,
        config.path / keybindings.FILE,
        config.path / ROSTER_FILE,
    )
    login = config.path / layout.CREDENTIALS_FILE
    is_exposed = os.path.isfile(login) and login.stat().st_mode & 0o077
    return FolderReport(
        is_gone=paths.is_gone(config.folder),
        problems=[problem for path in files if (problem := json_files.read(path).problem)],
        exposed_login=str(login) if is_exposed else "",
    )
