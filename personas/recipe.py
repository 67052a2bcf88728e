"""What a persona contributes to a launch: its role, skills and fleet. Nothing here is written."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from claude_code.definitions import skills
from claude_code.definitions.frontmatter import Unreadable
from claude_code.definitions.skills import Skill
from claude_code.launching import launch, plugin, tools
from claude_code.launching.launch import LaunchPart
from claude_code.launching.routing import ModelPin
from claude_code.launching.tunables import Dropped
from personas import catalogues, fleet, model_pins
from personas.models import Persona, SkillBinding, SkillPack

MAX_PRELOADED_BYTES = 256 * 1024


@dataclass(frozen=True)
class Role:
    """A persona as a conversation began with it. The session keeps it, through edits and deletion."""

    id: str
    name: str
    emoji: str
    color: str
    role: str
    model: str
    prompt_version: int
    recipe_changed_at: str
    tools: list[str] | None
    disallowed_tools: list[str]

    @classmethod
    def of(cls, persona: Persona) -> "Role":
        values = {entry.name: getattr(persona, entry.name) for entry in dataclasses.fields(cls)}
        values["recipe_changed_at"] = persona.recipe_changed_at.isoformat()
        values["disallowed_tools"] = _denied(persona)
        return cls(**values)

    @property
    def whole_tools(self) -> list[str] | None:
        """The tools that a session is given. The CLI cannot offer part of one."""
        return self.tools and [rule for rule in self.tools if "(" not in rule]


def _denied(persona: Persona) -> list[str]:
    return [*persona.disallowed_tools, *([] if persona.can_use_subagents else tools.spawners())]


def reported(dropped: Iterable[Dropped]) -> LaunchPart:
    """A launch part that reports what was left out, both as a warning and as a line of the receipt."""
    dropped = list(dropped)
    return LaunchPart(
        warnings=[f"Left out: {item}" for item in dropped],
        receipt={"dropped": [dataclasses.asdict(item) for item in dropped]},
    )


@dataclass
class _SkillLoader:
    """The packs of one launch. One that is broken is dropped by name, and the others load."""

    runtime_dir: Path
    offered: dict[str, Skill] = field(default_factory=dict)
    preloaded: dict[str, Skill] = field(default_factory=dict)
    listed: list[dict[str, Any]] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    packs: dict[str, SkillPack] | None = None

    def stock(self, persona: Persona, *, agent: str | None = None) -> str:
        """Takes in a persona's packs, and returns the text of those that it preloads."""
        texts: list[str] = []
        for binding in persona.skill_bindings.order_by("-importance", "sort_order", "id"):
            slug = binding.skill_pack_slug
            try:
                if binding.load_mode == SkillBinding.LoadMode.PRELOAD:
                    texts.append(self._preload(slug, used=sum(len(text.encode()) for text in texts)))
                elif tools.permits("Skill", persona.tools, persona.disallowed_tools):
                    self.offered[slug] = self._read(slug)
                else:
                    raise Unreadable(f"{persona}'s tools leave out Skill, so it can only be preloaded")
            except Unreadable as error:
                detail = f"It is bound to {agent}." if agent else ""
                self.dropped.append(Dropped(slug, str(error), kind="skill", detail=detail))
            else:
                self.listed.append({"slug": slug, "load_mode": binding.load_mode, "agent": agent})
        return "\n\n".join(texts)

    def _preload(self, slug: str, *, used: int) -> str:
        skill = self._read(slug)
        text = plugin.preloaded_text(slug, skill, self.runtime_dir)
        if used + len(text.encode()) > MAX_PRELOADED_BYTES:
            raise Unreadable(f"past the limit of {MAX_PRELOADED_BYTES} preloaded bytes. Load it on demand")
        self.preloaded[slug] = skill
        return text

    def _read(self, slug: str) -> Skill:
        if self.packs is None:
            self.packs = catalogues.skill_packs()
        if problem := catalogues.unusable(self.packs.get(slug)):
            raise Unreadable(problem)
        return skills.read(Path(self.packs[slug].source_path))


def part(
    *, role: Role, prompt: str, persona: Persona | None, runtime_dir: Path, pins: Mapping[str, ModelPin]
) -> LaunchPart:
    """A persona's part of a launch.

    Skills and fleet follow `persona` as it is now, so that a resume never regains a lost right.
    """
    shelf = _SkillLoader(runtime_dir)
    instructions = _joined(prompt, shelf.stock(persona) if persona else "")
    sub_agents = fleet.of(persona) if persona else fleet.Fleet()
    definitions, listed, notes = [], [], []
    for member in sub_agents.members:
        known = shelf.stock(member.persona, agent=member.slug) if member.persona else ""
        agent = dataclasses.replace(member.agent, prompt=_joined(member.agent.prompt, known))
        if pin := model_pins.followed(member.persona, agent.model, pins):
            agent = dataclasses.replace(agent, model=pin.alias)
            notes.append(model_pins.note(member.name, pin))
        definitions.append(agent)
        listed.append({"name": plugin.qualified(agent.name), "model": pin.model if pin else agent.model})
    receipt = {
        "persona": {"id": role.id, "name": role.name},
        "prompt_version": role.prompt_version,
        "skills": shelf.listed,
        "agents": listed,
        "notes": notes,
        "agents_gated": sub_agents.is_gated,
    }
    return launch.combine(
        [
            launch.standing_instructions(instructions, runtime_dir) if instructions else LaunchPart(),
            plugin.part(
                offered=shelf.offered, preloaded=shelf.preloaded, fleet=definitions, runtime_dir=runtime_dir
            ),
            plugin.without_nesting(),
            reported(_partial_tools(Role.of(persona) if persona else role)),
            reported([*shelf.dropped, *sub_agents.dropped]),
            LaunchPart(receipt=receipt),
        ]
    )


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph.strip())


def _partial_tools(role: Role) -> list[Dropped]:
    whole = role.whole_tools or []
    partial = [rule for rule in role.tools or [] if "(" in rule and tools.name_of(rule) not in whole]
    reason = "a session is given whole tools only, and the whole one would be more than this"
    return [Dropped(rule, reason, kind="tool") for rule in partial]
