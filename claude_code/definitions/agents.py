"""Sub-agent definitions, and the `.claude/agents/*.md` files that people write them in."""

import dataclasses
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from claude_code.definitions import frontmatter
from claude_code.definitions.frontmatter import MarkdownFile, Unreadable
from claude_code.launching import tools

ALLOWLISTS = ("tools", "allowedtools")
UNDERSTOOD = {*ALLOWLISTS, "disallowedtools", "name", "description", "model", "effort", "maxturns"}
NOT_SEARCHED = {".git", "node_modules"}
MAX_FOLDERS = 2000
EDITORS = ("Edit", "Write", "NotebookEdit")


@dataclass(frozen=True)
class Agent:
    """A sub-agent's definition."""

    name: str
    description: str
    prompt: str
    model: str = ""  # empty inherits the delegating agent's
    tools: list[str] | None = None  # None is every tool
    disallowed_tools: list[str] = field(default_factory=list)
    effort: str = ""
    max_turns: int | None = None

    def definition(self) -> dict[str, Any]:
        """The agent's fields, under the CLI's names."""
        optional = {
            "model": self.model,
            "effort": self.effort,
            "maxTurns": self.max_turns,
        }
        return {
            "name": self.name,
            **({} if self.tools is None else {"tools": self.tools}),
            "disallowedTools": self.disallowed_tools,
            **{key: value for key, value in optional.items() if value},
            "description": self.description,
            "prompt": self.prompt,
        }

    @classmethod
    def from_definition(cls, definition: dict[str, Any]) -> "Agent":
        renamed = {"disallowedTools": "disallowed_tools", "maxTurns": "max_turns"}
        return cls(**{renamed.get(key, key): value for key, value in definition.items()})


@dataclass(frozen=True)
class AgentFile:
    """A sub-agent, as it was read from a file."""

    agent: Agent
    color: str
    permission_mode: str
    ignored: list[str]  # the fields that have no counterpart here


def forbid_nesting(agent: Agent) -> Agent:
    spawners = tools.spawners()
    allowed = agent.tools and [rule for rule in agent.tools if tools.name_of(rule) not in spawners]
    denied = list(dict.fromkeys([*agent.disallowed_tools, *spawners]))
    return dataclasses.replace(agent, tools=allowed, disallowed_tools=denied)


def find(folder: Path) -> list[Path]:
    """The Markdown files directly in an agents folder."""
    return [path for path in sorted(folder.iterdir()) if _is_markdown(path)]


def find_nested(folder: Path) -> list[Path]:
    """The Markdown files in an agents folder's subfolders, at any depth and through links."""
    found: list[Path] = []
    visited: set[str] = set()
    for place, subfolders, names in os.walk(folder, followlinks=True):
        real_place = os.path.realpath(place)
        if real_place in visited or len(visited) >= MAX_FOLDERS:
            subfolders.clear()
            continue
        if visited:
            found += [Path(place, name) for name in sorted(names) if name.lower() != "readme.md"]
        visited.add(real_place)
        subfolders[:] = sorted(set(subfolders) - NOT_SEARCHED)
    return [path for path in found if _is_markdown(path)]


def _is_markdown(path: Path) -> bool:
    is_macos_metadata = path.name.startswith("._")
    return path.suffix.lower() == ".md" and not is_macos_metadata and os.path.isfile(path)


def load(path: Path) -> Agent:
    """The agent in a file of an agents folder."""
    document = frontmatter.parse(frontmatter.content_of(path), like_cli=True)
    return read(document, fallback_name=path.stem, needs_prompt=False).agent


def read(document: MarkdownFile, *, fallback_name: str, needs_prompt: bool = True) -> AgentFile:
    """Reads an agent from a file's content.

    Any doubt about the agent's tools is settled towards fewer of them, or refused.
    """
    fields = {_plain(key): value for key, value in document.fields.items()}
    if not fields:
        raise Unreadable("has no frontmatter. An agent starts with ---, its name and description, and ---.")
    if len(fields) < len(document.fields):
        raise Unreadable("spells one field in two ways. Keep one.")
    if fields.get("hooks"):
        raise Unreadable(
            "has hooks, which cannot be carried over and may be all that restricts it. "
            "Move them to your Claude Code settings, and remove them here."
        )
    if strays := [key for key in document.fields if "tool" in _plain(key) and _plain(key) not in UNDERSTOOD]:
        raise Unreadable(f"has the field {strays[0]}. Name it tools or disallowedTools.")
    if needs_prompt and not document.body.strip():
        raise Unreadable("has no prompt below its frontmatter.")
    allowed = None
    for key in ALLOWLISTS:
        if key in fields and fields[key] not in ("*", ["*"]):
            allowed = tools.narrowed(allowed, _tools(fields, key))
    denied = _tools(fields, "disallowedtools")
    mode, model, turns = _text(fields, "permissionmode"), _text(fields, "model"), fields.get("maxturns")
    if mode == "plan":  # a plugin's agent has no permission mode of its own
        denied = list(dict.fromkeys([*denied, *EDITORS]))
    agent = Agent(
        name=_text(fields, "name") or fallback_name,
        description=_text(fields, "description").replace("\\n", "\n"),  # as the CLI does
        prompt=document.body.strip(),
        model="" if model.lower() == "inherit" else model,
        tools=allowed,
        disallowed_tools=denied,
        effort=_text(fields, "effort"),
        max_turns=turns if type(turns) is int and turns > 0 else None,
    )
    carried = {*UNDERSTOOD, "color", "permissionmode"}
    ignored = [key for key in document.fields if _plain(key) not in carried]
    return AgentFile(agent, _text(fields, "color"), mode, ignored)


def _plain(key: str) -> str:
    return re.sub(r"[-_\s]", "", key).lower()


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    if isinstance(value, list | dict):
        raise Unreadable(f"has a {key} that is not text. Put it in quotes.")
    return "" if value is None else str(value).replace("\0", "").strip()


def _tools(fields: dict[str, Any], key: str) -> list[str]:
    try:
        return tools.parse(fields.get(key))
    except ValueError as error:
        raise Unreadable(f"has a bad list of tools. {error}") from None


def render(agent: Agent) -> str:
    fields = agent.definition() | {"description": " ".join(agent.description.split()) or agent.name}
    prompt = fields.pop("prompt")
    return frontmatter.render(fields, prompt)
