"""The few writes to a config folder: making it, sharing files with it, and readying it for a conversation."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from claude_code.config_folder import sharing
from claude_code.config_folder.config import STATE_FILE, ConfigDir
from claude_code.launching.launch import SETTINGS_FILE
from common.errors import Refusal
from common.files import FileError, create_whole
from node.accounts import config_files, state_file
from node.accounts.data import UnusableConfig
from node.folders import paths


def make_folder(typed: str) -> ConfigDir:
    """Makes a config folder at a path that a person typed, unless it is there."""
    folder = Path(paths.resolve(typed))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        is_usual = str(folder) == os.path.realpath(config_files.usual_folder())
        return ConfigDir(str(folder), is_named=not is_usual or (folder / STATE_FILE).exists())
    except OSError as error:
        raise Refusal(f"{folder} cannot be used: {error.strerror}.") from None


def shareable(source: ConfigDir) -> list[str]:
    """The names of what this folder has that another could share."""
    try:
        return [name for name in sharing.SHAREABLE if (source.path / name).exists()]
    except OSError as error:
        raise FileError(f"{source.folder} could not be read", error) from error


def share(source: ConfigDir, target: ConfigDir, names: list[str]) -> list[str]:
    """Gives `target` those of `names` that it lacks, and returns them. Trust comes with the settings."""
    if source.path.resolve() == target.path.resolve():
        return []
    wanted = [name for name in shareable(source) if name in names]
    try:
        if SETTINGS_FILE in names:
            copy_trust(source, target)
        return [name for name in wanted if _share_one(source, target, name)]
    except OSError as error:
        raise FileError(f"{target.folder} could not be written", error) from error


def _share_one(source: ConfigDir, target: ConfigDir, name: str) -> bool:
    """False if the target has its own.

    Settings are a copy, since a link would bring along any credential that the file gains later.
    """
    original, shared = source.path / name, target.path / name
    if os.path.lexists(shared):
        return False
    try:
        if name == SETTINGS_FILE:
            settings = sharing.without_credentials(config_files.require(original))
            create_whole(shared, json.dumps(settings, indent=2).encode())
        else:
            shared.symlink_to(original.absolute())
    except FileExistsError:  # the target's CLI has just made its own
        return False
    return True


def prepare_move(source: ConfigDir, target: ConfigDir, conversation_id: str, folders: list[str]) -> None:
    """Gives `target` a conversation's checkpoints and to-do list, and the user's trust in its folders."""
    if source == target:
        return
    for name in sharing.CONVERSATION_FOLDERS:
        with contextlib.suppress(OSError):
            shutil.copytree(
                source.path / name / conversation_id, target.path / name / conversation_id, dirs_exist_ok=True
            )
    with contextlib.suppress(OSError, UnusableConfig):  # then the CLI asks
        skip_onboarding(target)
        copy_trust(source, target, within=folders)


def skip_onboarding(config: ConfigDir) -> None:
    state_file.change(config.state_file, sharing.skip_onboarding)


def copy_trust(source: ConfigDir, target: ConfigDir, within: Iterable[str] | None = None) -> None:
    trusted = sharing.trusted_folders(config_files.require(source.state_file), within)
    state_file.change(target.state_file, lambda state: sharing.add_trust(state, trusted))
