"""One persona as Markdown with frontmatter: Commander's own format, or a Claude Code agent."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import yaml
from django.utils.text import slugify

from claude_code.definitions import agents, frontmatter
from claude_code.definitions.frontmatter import MarkdownFile, Unreadable
from claude_code.launching import tools
from personas import catalogues, descriptor, layers, registry, sections, validators
from personas.models import Persona

FORMAT_KEY = "commander_persona"
FORMAT = 1
NARROWING_MODES = ("plan", "dontAsk")


@dataclass(frozen=True)
class PersonaFile:
    persona_id: str
    values: dict[str, Any]
    notes: list[str] = field(default_factory=list)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # In quotes a line break is an escape, so no value can hold a line of three dashes.
        style = None if data.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style=style)


_Dumper.add_representer(str, _Dumper.represent_str)


def blank_values() -> dict[str, Any]:
    blank = Persona()
    return {name: getattr(blank, name) for name in registry.EDITABLE} | dict.fromkeys(sections.registered)


def render(persona: Persona) -> str:
    """A persona as Markdown.

    Defaults and timestamps are left out, so that a file changes only when the persona does.
    """
    values, blank = registry.values_of(persona), blank_values()
    prompt = values.pop(registry.PROMPT)
    fields = {FORMAT_KEY: FORMAT, "id": persona.pk} | {
        name: value
        for name, value in values.items()
        if (bool(value) if name in sections.registered else value != blank[name])
    }
    return with_frontmatter(fields, prompt)


def with_frontmatter(fields: dict[str, Any], body: str) -> str:
    header = yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1_000_000)
    return f"---\n{header}---\n\n{body}\n"


def is_candidate(path: PurePath) -> bool:
    """Whether a file that was found in a folder or a zip is meant as a persona."""
    is_hidden = any(part.startswith(".") for part in path.parts)
    return path.suffix.lower() == ".md" and path.stem.lower() != "readme" and not is_hidden


def read(name: str, content: bytes) -> PersonaFile:
    document = frontmatter.parse(content)
    is_ours = FORMAT_KEY in document.fields or (
        document.yaml_problem and f"{FORMAT_KEY}:".encode() in content
    )
    return (_own if is_ours else _agent)(document, PurePath(name).stem)


def _own(document: MarkdownFile, stem: str) -> PersonaFile:
    if document.yaml_problem:
        raise Unreadable(
            f"has frontmatter that is not YAML ({document.yaml_problem}). Quote a value that has a colon."
        )
    fields, blank = dict(document.fields), blank_values()
    if (version := fields.pop(FORMAT_KEY)) not in (FORMAT, str(FORMAT)):
        raise Unreadable(f"is in format {version}, and this Commander reads format {FORMAT}. Upgrade it.")
    persona_id = str(fields.pop("id", None) or catalogues.slug_of(stem))
    if unknown := sorted(fields.keys() - (blank.keys() - {registry.PROMPT})):
        raise Unreadable(f"has the field {', '.join(unknown)}, which a persona here does not have.")
    values = blank | {name: typed(name, value, blank[name]) for name, value in fields.items()}
    values[registry.PROMPT] = document.body.removeprefix("\n").removesuffix("\n")
    return PersonaFile(persona_id, values)


def typed(name: str, value: Any, default: Any) -> Any:
    if name in sections.registered:
        return value
    if name in ("tools", "disallowed_tools"):
        try:
            return tools.parse(value)  # a bare `tools:` is no tool, as in an agent file
        except ValueError as error:
            raise Unreadable(f"has a bad list of {name}. {error}") from None
    if value is None:
        if name.endswith("color"):
            raise Unreadable(f"has an empty {name}. Put the value in quotes, since # starts a comment.")
        return default
    if isinstance(default, str) and type(value) is int:
        return str(value)
    if name == "default_budget_usd":
        if type(value) not in (int, float) or not 0 <= value <= validators.MAX_BUDGET_USD:
            raise Unreadable(f"has a {name} that is not a number from 0 to {validators.MAX_BUDGET_USD:,}.")
        return float(value)
    wanted = bool if default is None else type(default)
    if type(value) is not wanted:
        kind = {str: "text", bool: "true or false", int: "a whole number", list: "a list"}[wanted]
        raise Unreadable(f"has a {name} that is not {kind}.")
    return value


def _agent(document: MarkdownFile, stem: str) -> PersonaFile:
    """Reads a Claude Code agent's file.

    Only what the file speaks of is set, so an existing persona keeps the rest.
    """
    file = agents.read(document, fallback_name=stem)
    agent = file.agent
    persona_id = catalogues.slug_of(agent.name if slugify(agent.name) else stem)
    existing = Persona.objects.filter(pk=persona_id).first()
    held = existing or Persona()
    allowed = tools.narrowed(agent.tools, held.tools)
    denied = list(dict.fromkeys([*held.disallowed_tools, *agent.disallowed_tools]))
    values: dict[str, Any] = {registry.PROMPT: agent.prompt, "tools": allowed, "disallowed_tools": denied}
    stated = {
        "description": agent.description,
        "model": agent.model,
        "color": validators.safe_colour(file.color),
    }
    values |= {name: value for name, value in stated.items() if value}
    if existing is None:
        is_slug = agent.name == persona_id
        values["name"] = (
            agent.name.replace("-", " ").replace("_", " ").capitalize() if is_slug else agent.name
        )
        values["subagent_eligible"] = True
    if not tools.permits(tools.spawners()[0], allowed, denied):
        values["can_use_subagents"] = False
    config = {"effort": agent.effort} if agent.effort else {}
    ignored = [*file.ignored, *(["maxTurns"] if agent.max_turns else [])]
    if file.permission_mode in NARROWING_MODES:
        config["permission_mode"] = file.permission_mode
    elif file.permission_mode not in ("", "default", "manual"):
        ignored.append(f"permissionMode {file.permission_mode}")
    config, dropped = descriptor.screened("persona", config)
    values[layers.SECTION.key] = (layers.of_persona(existing) if existing else {}) | config
    ignored += [item.key for item in dropped]
    notes = [f"Not imported: {', '.join(ignored)}."] if ignored else []
    if allowed != agent.tools:
        notes.append("The persona's own list of tools is narrower than the file's, and stays.")
    if allowed == []:
        notes.append("It has no tools at all.")
    if not (agent.model or held.model):
        notes.append("It names no model, so it is not offered as a sub-agent until you give it one.")
    return PersonaFile(persona_id, values, notes)
