"""Finds the commands and skills that a CLI offers as slash commands, where the CLI looks for them."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from claude_code.config_folder.config import USUAL_FOLDER, Config, ConfigDir
from claude_code.definitions import frontmatter, slash_commands
from claude_code.definitions.skills import PLUGIN_MANIFEST
from claude_code.definitions.slash_commands import SKILL_FILE, SlashCommand
from common import json_files
from node.accounts import config_files

KINDS = ("skills", "commands")  # a skill beats a command of its name
MAX_COMMANDS = 2000
MAX_FOLDERS = 500  # links are followed, and this ends a cycle


def find(account: ConfigDir, cwd: str, runtime_folder: str) -> list[SlashCommand]:
    """The user's own commands for a CLI in `cwd`. `runtime_folder` has its launch's plugins, or is empty."""
    config = config_files.read_config(account, cwd)
    sources = [_read(folder, origin) for kind in KINDS for folder, origin in own_folders(account, cwd, kind)]
    sources += [_read_plugin(folder) for folder in plugin_folders(config, runtime_folder)]

    found: dict[str, SlashCommand] = {}
    hidden = slash_commands.switched_off(config)
    for command in itertools.islice(itertools.chain(*sources), MAX_COMMANDS):
        if hidden.isdisjoint((command.name, *command.aliases)):
            found.setdefault(command.name, command)
    return list(found.values())


def own_folders(account: ConfigDir, cwd: str, kind: str) -> Iterator[tuple[Path, str]]:
    """The folders of one kind that are no plugin's, the strongest first, each with its origin."""
    yield config_files.MANAGED_FOLDER / USUAL_FOLDER / kind, "organisation"
    yield account.path / kind, "account"
    for folder in _project_folders(Path(cwd), kind):
        yield folder, "project"


def plugin_folders(config: Config, runtime_folder: str) -> list[Path]:
    """The enabled plugins, and the other folders that are plugins if they have a manifest."""
    installed = json_files.read(config.dir.path / slash_commands.INSTALLED_PLUGINS).content
    folders = [Path(folder) for folder in slash_commands.enabled_plugin_folders(config, installed)]
    folders += _children(config.dir.path / "skills")
    return folders + (_children(Path(runtime_folder)) if runtime_folder else [])


def definitions_in(folder: Path) -> list[Path]:
    """The Markdown files that define a folder's skills, commands or agents."""
    is_skill = folder.name == "skills"
    paths = [child / SKILL_FILE for child in _children(folder)] if is_skill else _command_files(folder)
    return list(filter(os.path.isfile, paths))


def _project_folders(cwd: Path, kind: str) -> Iterator[Path]:
    """From `cwd` up to its repository's top. A linked worktree with none has those of the main one."""
    for folder in itertools.takewhile(lambda folder: folder != Path.home(), (cwd, *cwd.parents)):
        own = folder / USUAL_FOLDER / kind
        yield own
        if os.path.exists(folder / ".git"):
            if not os.path.isdir(own) and (main := _main_checkout(folder)):
                yield main / USUAL_FOLDER / kind
            return


def _main_checkout(worktree: Path) -> Path | None:
    if not os.path.isfile(link := worktree / ".git"):
        return None
    with contextlib.suppress(frontmatter.Unreadable):
        target = worktree / os.fsdecode(frontmatter.content_of(link)).removeprefix("gitdir:").strip()
        if target.parts[-3:-1] == (".git", "worktrees"):
            return target.parents[2]
    return None


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except (OSError, ValueError):
        return []


def _read_plugin(folder: Path) -> Iterator[SlashCommand]:
    manifest = folder / PLUGIN_MANIFEST
    if os.path.isfile(manifest) and (name := json_files.read(manifest).content.get("name")):
        for kind in KINDS:
            yield from _read(folder / kind, "plugin", prefix=f"{name}:")


def _read(folder: Path, source: str, *, prefix: str = "") -> Iterator[SlashCommand]:
    is_skill = folder.name == "skills"
    for path in definitions_in(folder):
        with contextlib.suppress(frontmatter.Unreadable):
            name, content = slash_commands.name_of(path.relative_to(folder)), frontmatter.content_of(path)
            command = slash_commands.parse(
                content, name=name, source=source, prefix=prefix, is_skill=is_skill
            )
            if command:
                yield command


def _command_files(root: Path) -> list[Path]:
    """The Markdown files below `root`. A folder with a skill's main file is one command."""
    if not os.path.isdir(root):
        return []
    paths = []
    for folder, _, names in itertools.islice(os.walk(root, followlinks=True), MAX_FOLDERS):
        wanted = [SKILL_FILE] if SKILL_FILE in names else sorted(names)
        paths += [Path(folder, name) for name in wanted if name.endswith(".md")]
    return paths
