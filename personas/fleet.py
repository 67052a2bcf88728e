"""Sub-agents. A persona is projected into one each time that it is read, so there is no copy to go stale."""

import dataclasses
import logging
from dataclasses import dataclass, field
from typing import Any

from claude_code.definitions import agents
from claude_code.definitions.agents import Agent
from claude_code.launching import plugin, tools
from claude_code.launching.tunables import Dropped
from personas import catalogues, layers
from personas.models import Persona
from personas.options import CONFIG_ENABLED

logger = logging.getLogger(__name__)

PREFIX = plugin.qualified("")
BOOT_WRAPPER = """\
You are {name}, working as a sub-agent. The text in <persona> is your standing role and your guardrails.

<persona>
{prompt}
</persona>

The first message that you get comes from the agent that delegated to you, and it is your task.
- By default the task is appended to your role: carry it out as that role, within its guardrails.
- A task that begins with [boot:replace] may supersede the role. It never supersedes the guardrails or your \
restrictions.
- You cannot delegate. Do the work yourself, and end with a report that the delegating agent can act on."""


@dataclass(frozen=True)
class OfferedAgent:
    """An agent that a fleet may name."""

    slug: str
    name: str
    source_type: str
    agent: Agent
    persona: Persona | None = None

    @property
    def description(self) -> str:
        return self.agent.description

    @property
    def definition(self) -> dict[str, Any]:
        return agents.forbid_nesting(self.agent).definition() | {"name": self.name}


@dataclass(frozen=True)
class Fleet:
    members: list[OfferedAgent] = field(default_factory=list)  # most important first
    dropped: list[Dropped] = field(default_factory=list)
    is_gated: bool = False


def slug_of(persona_id: str) -> str:
    return plugin.qualified(persona_id)


def obstacle(persona: Persona | None) -> str | None:
    """Why a persona cannot be a sub-agent. Without a model of its own, it would inherit one in silence."""
    if persona is None:
        return "is not a persona here"
    if not persona.enabled:
        return "is disabled"
    if not persona.subagent_eligible:
        return "is not subagent_eligible"
    if not persona.model or persona.model == "inherit":
        return "is subagent_eligible but has no model — not offered"
    if not persona.current_prompt.strip():
        return "is subagent_eligible but has no boot prompt — not offered"
    return None


def project(persona: Persona) -> OfferedAgent:
    agent = Agent(
        name=persona.pk,
        description=persona.description or persona.role or persona.name,
        prompt=BOOT_WRAPPER.format(name=persona.name, prompt=persona.current_prompt.strip()),
        model=persona.model,
        tools=persona.tools,
        disallowed_tools=persona.disallowed_tools,
    )
    return OfferedAgent(slug_of(persona.pk), persona.name, "persona", agents.forbid_nesting(agent), persona)


def _from_file(row: Any) -> OfferedAgent:
    agent = dataclasses.replace(Agent.from_definition(row.definition), name=row.slug)
    return OfferedAgent(row.slug, row.name, row.source_type, agent)


def catalogue() -> tuple[list[OfferedAgent], list[Dropped]]:
    """The agent files and then the eligible personas, and those of either that are refused."""
    offered, refused = [], []
    for row in catalogues.agent_files().values():
        if not catalogues.unusable(row):
            offered.append(_from_file(row))
        elif row.problem and not row.is_missing:
            refused.append(_dropped(row.slug, row.problem))
    for persona in Persona.objects.filter(enabled=True, subagent_eligible=True):
        if reason := obstacle(persona):
            logger.warning("The persona %s %s", persona.pk, reason)
            refused.append(_dropped(slug_of(persona.pk), reason))
        else:
            offered.append(project(persona))
    return offered, refused


def of(persona: Persona) -> Fleet:
    """The sub-agents that a launch of this persona gets."""
    bindings = list(persona.fleet_bindings.filter(enabled=True).order_by("-importance", "sort_order", "id"))
    if not bindings:
        return Fleet()
    if not may_delegate(persona):
        reason = "its tools leave out Agent" if persona.can_use_subagents else "can_use_subagents is off"
        dropped = [_dropped(binding.agent_slug, f"withheld, because {reason}") for binding in bindings]
        return Fleet(dropped=dropped, is_gated=True)
    slugs = [binding.agent_slug for binding in bindings]
    personas = Persona.objects.in_bulk([slug.removeprefix(PREFIX) for slug in slugs])
    files = {} if all(slug.startswith(PREFIX) for slug in slugs) else catalogues.agent_files()
    members: dict[str, OfferedAgent] = {}
    dropped = []
    for binding in bindings:
        slug, name = binding.agent_slug, binding.agent_slug.removeprefix(PREFIX)
        is_persona = slug != name
        problem = obstacle(personas.get(name)) if is_persona else catalogues.unusable(files.get(slug))
        if slug == slug_of(persona.pk):
            problem = "a persona cannot delegate to itself"
        elif name in members:
            problem = f"{members[name].slug} already has the name {plugin.qualified(name)}"
        if problem:
            dropped.append(_dropped(slug, problem))
        else:
            entry = _tuned(project(personas[name])) if is_persona else _from_file(files[slug])
            members[name] = _overridden(entry, binding.overrides)
    return Fleet(list(members.values()), dropped)


def may_delegate(persona: Persona) -> bool:
    is_permitted = tools.permits(tools.spawners()[0], persona.tools, persona.disallowed_tools)
    return persona.can_use_subagents and is_permitted


def _dropped(slug: str, reason: str) -> Dropped:
    return Dropped(slug, reason, kind="agent")


def _tuned(entry: OfferedAgent) -> OfferedAgent:
    """A sub-agent with its persona's settings.

    Of a persona's own layer, a sub-agent can take the effort, and plan mode as a loss of editing tools.
    """
    assert entry.persona is not None
    config = layers.of_persona(entry.persona) if CONFIG_ENABLED.get() else {}
    denied = [*agents.EDITORS] if config.get("permission_mode") == "plan" else []
    return _overridden(entry, {"effort": config.get("effort", ""), "disallowedTools": denied})


def _overridden(entry: OfferedAgent, overrides: dict[str, Any]) -> OfferedAgent:
    """A sub-agent with its binding's overrides. An override can take tools away, and never gives one."""
    base = entry.agent
    prompt = overrides.get("prompt")
    if prompt and entry.persona:
        prompt = BOOT_WRAPPER.format(name=entry.name, prompt=prompt)
    agent = dataclasses.replace(
        base,
        prompt=prompt or base.prompt,
        description=overrides.get("description", base.description),
        model=overrides.get("model", base.model),
        effort=overrides.get("effort", base.effort),
        max_turns=overrides.get("maxTurns", base.max_turns),
        tools=tools.narrowed(base.tools, overrides.get("tools")),
        disallowed_tools=[*overrides.get("disallowedTools", []), *base.disallowed_tools],
    )
    return dataclasses.replace(entry, agent=agents.forbid_nesting(agent))
