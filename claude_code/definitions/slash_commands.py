"""What a command's or a skill's Markdown file adds to the CLI's `/` menu."""

import re
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from claude_code.config_folder.config import Config, section
from claude_code.definitions import frontmatter

SKILL_FILE = "SKILL.md"
INSTALLED_PLUGINS = "plugins/installed_plugins.json"
MAX_SUMMARY = 200
# The CLI also lists names that begin with a dot, which the queue does not take.
NAME = re.compile(r"/\w\S{0,200}")


@dataclass(frozen=True)
class SlashCommand:
    """An entry of the `/` menu."""

    name: str  # with its slash
    summary: str
    source: str
    argument_hint: str = ""
    aliases: tuple[str, ...] = ()


def name_of(path: PurePath) -> str:
    """The name of a file at this path within a `commands` or `skills` folder."""
    return ":".join((path.parent if path.name == SKILL_FILE else path.with_suffix("")).parts)


def parse(content: bytes, *, name: str, source: str, prefix: str, is_skill: bool) -> SlashCommand | None:
    """The file's entry, or None if the menu does not offer it. Only a skill can rename itself."""
    try:
        document = frontmatter.parse(content, like_cli=True)
    except frontmatter.BadHeader as error:  # the CLI ignores the block
        document = frontmatter.MarkdownFile({}, error.body)
    except frontmatter.Unreadable:
        return None
    fields = document.fields
    # A skill with `paths` is not there until the agent has touched one of them.
    if str(fields.get("user-invocable")).lower() == "false" or (is_skill and fields.get("paths")):
        return None
    by_file = f"/{prefix}{name}"
    by_field = f"/{prefix}{fields['name']}" if is_skill and fields.get("name") else by_file
    names = [one for one in dict.fromkeys([by_field, by_file]) if NAME.fullmatch(one) and one.isprintable()]
    if not names:
        return None
    summary = fields.get("description") or document.body.strip().partition("\n")[0].lstrip("# ")
    hint = fields.get("argument-hint") or ""
    if isinstance(hint, list):  # YAML reads `[file]` as a list
        hint = f"[{', '.join(word for word in hint if isinstance(word, str))}]"
    return SlashCommand(names[0], _one_line(summary), source, _one_line(hint), tuple(names[1:]))


def _one_line(value: object) -> str:
    return "" if isinstance(value, list | dict) else " ".join(str(value).split())[:MAX_SUMMARY]


def _merged(config: Config, name: str) -> dict[str, Any]:
    layers = (config.settings, *config.project_settings.values(), config.managed.settings)
    return {key: value for layer in layers for key, value in section(layer, name).items()}


def switched_off(config: Config) -> set[str]:
    """The skills that settings take off the menu, each with its slash."""
    return {f"/{name}" for name, state in _merged(config, "skillOverrides").items() if state == "off"}


def enabled_plugin_folders(config: Config, installed: dict[str, Any]) -> list[str]:
    """Where the enabled plugins are, by the content of `INSTALLED_PLUGINS`."""
    enabled = _merged(config, "enabledPlugins")
    return [
        str(copy["installPath"])
        for name, copies in section(installed, "plugins").items()
        if enabled.get(name) and isinstance(copies, list)
        for copy in copies
        if isinstance(copy, dict) and copy.get("installPath")
    ]
