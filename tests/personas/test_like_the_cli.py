"""Whatever the real CLI loads from a skills or agents folder, Commander finds and reads the same."""

import random
import re
import subprocess

import pytest

from claude_code.definitions import frontmatter
from personas import catalogues

HEADERS = [
    "description: Bake bread: rye or wheat.\nauthor: A baker",
    "description: Bake bread: rye or wheat.\nlast-reviewed: 2026-01-01",
    "description: Lints\nglobs: *.ts",
    "globs: **/*.{ts,tsx}\ndescription: Globs come first\nalwaysApply: false",
    "description: first\ndescription: second",
    "description: Fix issue #12",
    "description: Fix issue #12\nnote: a: b",
    "summary: &shared Anchored\ndescription: *shared",
    "description: Tabbed\nmetadata:\n\tkind: tab",
    "description: yes",
    "description: 1:30",
    "description: [draft] Do it\nargument-hint: [file] [line]",
    "description: @team `code` 100%",
    "description: {placeholder} text",
    "description: !important thing",
]


def document(name, header="description: Plain", closing="\n---\n", body="# Heading\n"):
    return f"---\nname: {name}\n{header}{closing}{body}"


def offered_by_the_cli(lab):
    """The description of each of this test's skills and agents, from the CLI's first request."""
    command = [lab.claude, "--print", "--permission-mode", "manual", "hello"]
    subprocess.run(
        command, env=lab.cli_env, cwd=lab.project, stdin=subprocess.DEVNULL, capture_output=True, check=True
    )
    contents = [message["content"] for message in lab.model.turns()[0].body["messages"]]
    blocks = [
        block
        for content in contents
        for block in ([{"text": content}] if isinstance(content, str) else content)
    ]
    listing = "\n".join(block.get("text", "") for block in blocks)
    return dict(
        re.findall(r"^- \S*?(our-[\w-]+)(?: \(.*?\))?: (.*?)(?: \(Tools: .*\))?$", listing, re.MULTILINE)
    )


def test_the_catalogues_agree_with_the_cli(seeded, lab, monkeypatch):
    skills, agents = lab.config_dir / "skills", lab.config_dir / "agents"
    monkeypatch.setenv("SKILLS_DIR", str(skills))
    monkeypatch.setenv("CC_AGENTS_DIR", str(agents))
    files = {
        skills / ".our-hidden/SKILL.md": document("our-hidden"),
        skills / "our-bodiless/SKILL.md": document("our-bodiless", body=""),
        skills / "our-glued/SKILL.md": document("our-glued", closing="---\n"),
        skills / "our-prose/SKILL.md": "---\nsome words\n---\n# Heading",
        skills / "our-list/SKILL.md": document("our-list", "description:\n  - a"),
        skills / "bundle/.claude-plugin/plugin.json": {"name": "bundle"},
        skills / "bundle/skills/our-bundled/SKILL.md": document("our-bundled"),
        agents / "review.md": document("our-top"),
        agents / "team/deep/review.md": document("our-nested"),
        agents / ".private/mine.md": document("our-private", body=""),
        lab.root / "dotfiles/linked.md": document("our-linked"),
    }
    for number, header in enumerate(HEADERS):
        files[skills / f"our-skill-{number}/SKILL.md"] = document(f"our-skill-{number}", header)
        files[agents / f"our-agent-{number}.md"] = document(f"our-agent-{number}", header)
    for path, content in files.items():
        lab.write(path, content)
    (agents / "link").symlink_to(lab.root / "dotfiles")
    (agents / "latin.md").write_bytes(document("our-latin", "description: caf\xe9").encode("latin-1"))
    offered = offered_by_the_cli(lab)
    (agents / "team/loop").symlink_to(agents)

    rows = [*catalogues.skill_packs().values(), *catalogues.agent_files().values()]

    assert len(offered) == len(files)  # the manifest is none, and latin.md is one more
    assert {row.name: row.problem or row.description for row in rows} == offered
    assert {"review", "team-deep-review"} <= catalogues.agent_files().keys()


def test_a_careless_value_changes_no_other_field():
    chance = random.Random(13)
    marks = [": ", "*", "[", "]", "{", "}", "&", "!", "@", "`", "%", "|", ">", " #", "word", "é", "\\", '"']
    for _ in range(200):
        value = "Use when: " + "".join(chance.choices(marks, k=5)) + "."
        lines = [f"description: {value}", "author: A baker", "tools: [Read, Grep]", "maxTurns: 3"]
        chance.shuffle(lines)
        for like_cli in (False, True):
            fields = frontmatter.parse(document("a", "\n".join(lines)).encode(), like_cli=like_cli).fields
            expected = {"author": "A baker", "tools": ["Read", "Grep"], "maxTurns": 3}
            assert fields == {"name": "a", "description": value, **expected}


@pytest.mark.parametrize("depth", [0, 30])
def test_aliases_cannot_expand_without_bound(depth):
    lines = [f"k{level + 1}: &a{level + 1} [*a{level}, *a{level}]" for level in range(depth)]
    header = "\n".join(["k0: &a0 [x]" if depth else "k0: &a0 [*a0]", *lines])

    assert len(str(frontmatter.parse(document("a", header).encode(), like_cli=True).fields)) < 2000
