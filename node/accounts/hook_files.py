"""Finds the hooks that a CLI gets from elsewhere than its settings: plugins, skills, commands and agents."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claude_code.config_folder.config import ConfigDir
from claude_code.definitions import frontmatter
from claude_code.definitions.skills import PLUGIN_MANIFEST
from claude_code.hooks import approvals
from common import json_files
from node.accounts import command_files, config_files

KINDS = (*command_files.KINDS, "agents")
PLUGIN_HOOKS = "hooks/hooks.json"


def may_deny(account: ConfigDir, cwd: str, runtime_folder: str, tool: str) -> bool:
    """Whether one of those hooks could deny a request. A skill's counts even while it is not in use."""
    plugins = command_files.plugin_folders(config_files.read_config(account, cwd), runtime_folder)
    sources = [source for plugin in plugins for source in _of_plugin(plugin)]
    for kind in KINDS:
        own = [folder for folder, _ in command_files.own_folders(account, cwd, kind)]
        for folder in (*own, *(plugin / kind for plugin in plugins)):
            sources += _of_definitions(folder)
    return approvals.has_deciding_hook(sources, tool)


def _of_plugin(folder: Path) -> Iterator[dict[str, Any]]:
    """A manifest's `hooks` is a file's path, the hooks themselves, or a list of either."""
    declared = _content(folder / PLUGIN_MANIFEST).get("hooks")
    for source in (PLUGIN_HOOKS, *(declared if isinstance(declared, list) else [declared])):
        if isinstance(source, str):
            yield _content(folder / source)
        elif isinstance(source, dict):
            yield source if "hooks" in source else {"hooks": source}


def _content(path: Path) -> dict[str, Any]:
    return json_files.read(path).content if os.path.isfile(path) else {}


def _of_definitions(folder: Path) -> Iterator[dict[str, Any]]:
    for path in command_files.definitions_in(folder):
        with contextlib.suppress(frontmatter.Unreadable, frontmatter.BadHeader):
            if approvals.EVENT.encode() in (content := frontmatter.content_of(path)):
                yield frontmatter.parse(content, like_cli=True).fields
