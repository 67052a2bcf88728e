"""The plugin that carries one launch's skills and sub-agents. It lives in the runtime folder."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from claude_code.definitions import agents, frontmatter
from claude_code.definitions.agents import Agent
from claude_code.definitions.skills import Skill
from claude_code.launching.launch import LaunchPart

NAME = "persona"
FOLDER = "plugin"


def qualified(name: str) -> str:
    """What the model calls a skill or an agent of this plugin."""
    return f"{NAME}:{name}"


def part(
    *, offered: Mapping[str, Skill], preloaded: Mapping[str, Skill], fleet: Sequence[Agent], runtime_dir: Path
) -> LaunchPart:
    """The part that carries the plugin.

    Of a preloaded skill it holds only the files that the text refers to.
    """
    files: dict[str, str | bytes] = {f"agents/{agent.name}.md": agents.render(agent) for agent in fleet}
    for slug, skill in offered.items():
        files |= {f"skills/{slug}/{name}": content for name, content in skill.files.items()}
        fields = skill.fields | {"name": slug, "description": skill.description}
        files[f"skills/{slug}/SKILL.md"] = frontmatter.render(fields, skill.body)
    for slug, skill in preloaded.items():
        files |= {f"preloaded/{slug}/{name}": content for name, content in skill.files.items()}
    if not files:
        return LaunchPart()
    files[".claude-plugin/plugin.json"] = json.dumps({"name": NAME})
    folder = runtime_dir / FOLDER
    return LaunchPart(
        flags=("--plugin-dir", str(folder)),
        settings={"permissions": {"allow": [f"Read(/{folder}/**)"]}},
        files={f"{FOLDER}/{name}": content for name, content in files.items()},
    )


def preloaded_text(slug: str, skill: Skill, runtime_dir: Path) -> str:
    folder = runtime_dir / FOLDER / "preloaded" / slug
    where = f"\n\nThis skill's files are in {folder}" if skill.files else ""
    return f"# Skill: {slug}{where}\n\n{skill.body.replace('${CLAUDE_SKILL_DIR}', str(folder))}"


def without_nesting() -> LaunchPart:
    """The part that keeps sub-agents from starting others.

    Covers the CLI's own sub-agents too, whose definitions are not ours.
    """
    return LaunchPart(variables={"CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH": "1"})
