import io
import random

import pytest
from django.core.management import CommandError, call_command

from claude_code.definitions import frontmatter
from common.errors import Conflict
from personas import registry, sections
from personas.exchange import files, importing
from personas.models import Persona

AGENT = """---
name: code-scout
description: {description}
{tools}
model: haiku
color: blue
---

Look around.
"""
pytestmark = pytest.mark.usefixtures("seeded")


def take(*contents, preview=False, **options):
    incoming = [(f"file{number}.md", text.encode()) for number, text in enumerate(contents)]
    return importing.run(actor="test", incoming=incoming, preview=preview, **options)


def agent(tools="tools: Read, Grep", description="Finds code"):
    return AGENT.format(tools=tools, description=description)


def command(*arguments):
    output = io.StringIO()
    call_command("personas", *map(str, arguments), stdout=output)
    return output.getvalue()


def test_any_persona_survives_a_round_trip():
    chance = random.Random(5)
    words = [
        "---",
        "no",
        "null",
        "1e3",
        "0x1f",
        "2024-01-01",
        ": ",
        "#",
        "'",
        '"',
        "\\",
        "*a",
        "é",
        "🧑‍🚀",
        " ",
        "- ",
    ]

    def text(*extra):
        return "".join(chance.choices([*words, *extra], k=chance.randrange(6)))

    for number in range(20):
        breaks = ["\n", "\n---\n", "\t", "\x85", "\u2028", "\ufeff", "\x1b"]
        values = {
            "name": text() or "x",
            "role": text(),
            "description": text(*breaks),
            "current_prompt": text(*breaks),
            "shortcut": chance.choice(["", "1", "y", "~"]),
            "default_sandbox": chance.choice([None, True, False]),
            "tools": chance.choice([None, [], ["Bash(git log:*, x)", "mcp__s__t"]]),
            "skill_tags": [text() or "tag"],
            "skill_packs": [{"skill_pack_slug": "absent", "load_mode": "preload", "importance": number}],
            "agents": [{"agent_slug": "persona:tester", "enabled": False, "overrides": {"model": "haiku"}}],
            "cc_config": {"co_authored_by": False, "allowed_tools": []},
        }
        persona = registry.create(actor="test", persona_id=str(number), values=values)
        before, exported = registry.values_of(persona), files.render(persona)
        persona.delete()
        take(exported)
        assert registry.values_of(registry.get(str(number))) == before


def test_the_command_exports_shows_changes_and_imports(tmp_path):
    Persona.objects.filter(pk="tester").update(source="governed")
    command("export", tmp_path)
    (tmp_path / "README.md").write_text("Our personas.")
    assert "0 new, 0 changed, 9 unchanged" in command("import", tmp_path)

    path = tmp_path / "developer.md"
    path.write_text(path.read_text().replace("model: claude-fable-5", "model: opus") + "Be kind.\n")
    shown = command("import", tmp_path, "--dry-run")
    assert all(line in shown for line in ("update developer", "-model: claude-fable-5", "+Be kind."))
    assert registry.get("developer").prompt_version == 1
    command("import", tmp_path, "--yes")
    developer = registry.get("developer")
    assert (developer.model, developer.history.first().note) == ("opus", "imported from developer.md")
    with pytest.raises(CommandError, match=r"absent\.md cannot be read"):
        command("import", tmp_path / "absent.md")


def test_agent_files_are_read_as_people_write_them():
    colon = "Use when: code is lost. Examples:\nContext: one\nuser: where is it?\nContext: two"
    for content, description in [
        (agent(), "Finds code"),
        ("\ufeff" + agent().replace("\n", "\r\n"), "Finds code"),
        ("\n" + agent("tools: [Read, Grep]").replace("---\n", "--- \n"), "Finds code"),
        (agent("tools:\n  - Read\n  - Grep", description=colon), colon),
        (agent("tools:\n- Read\n- Grep", description="Use when: lost"), "Use when: lost"),
        (agent("Tools: Read Grep"), "Finds code"),
        (agent("allowed-tools: 'Read,Grep,'", description='"Quoted: yes"'), "Quoted: yes"),
        (agent("  tools: Read, Grep"), "Finds code"),
        (agent('\u200b"tools":Read,\xa0Grep', description="Use when: lost"), "Use when: lost"),
    ]:
        take(content)
        scout = registry.get("code-scout")
        assert (scout.description, scout.tools, scout.model) == (description, ["Read", "Grep"], "haiku"), (
            content
        )
        assert (scout.current_prompt, scout.can_use_subagents) == ("Look around.", False)
        scout.delete()


def test_an_import_never_widens_tools():
    take(agent("tools: Read, Bash\ndisallowedTools: Bash(rm:*)"))
    for wider in ("", "tools: *", "tools: Read, Bash, Write, Agent"):
        (outcome,) = take(agent(f"{wider}\npermissionMode: bypassPermissions"))
        assert outcome.action == "unchanged"
        assert "Not imported: permissionMode bypassPermissions." in outcome.notes
    take(agent("tools: Read\npermissionMode: plan"))
    scout = registry.get("code-scout")
    assert (scout.tools, scout.disallowed_tools) == (
        ["Read"],
        ["Bash(rm:*)", "Edit", "Write", "NotebookEdit"],
    )
    for nothing in ("tools:", "tools: []", "tools: ''"):
        scout.delete()
        take(agent(nothing))
        scout = registry.get("code-scout")
        assert scout.tools == []


def test_an_export_that_restores_wider_tools_says_so():
    exported = files.render(registry.get("tester"))
    registry.change(actor="test", persona_id="tester", values={"tools": ["Read"]})
    (outcome,) = take(exported, preview=True)
    assert outcome.notes == ["This export gives the persona tools that it does not have now."]


def test_an_import_is_all_or_nothing_and_names_each_bad_file():
    own = "---\ncommander_persona: 1\nid: mine\nname: Mine\n{}\n---\nText"
    bad = {
        "Just prose.": "no frontmatter",
        agent(): "and so is file0.md",
        agent("tools: [Read"): "not YAML",
        agent("tools: Read\ntools: Bash"): "twice",
        agent("\x1b[32mtools: Read"): "control character",
        agent("tool: Read"): "Name it tools",
        agent("tools: {Read: true}"): "list of tools",
        agent("hooks:\n  PreToolUse: [x]"): "hooks",
        agent().replace("scout", "big") + "x" * 65536: "65536",
        own.format("colour: red"): "colour",
        own.format("color: #fff"): "quotes",
        own.format("enabled: maybe"): "true or false",
        own.format("default_sandbox: []"): "true or false",
        own.format("role: !!int ''"): "not YAML",
        own.format("role: a: b"): "line 5",
        own.format("role: &a x\nemoji: *a"): "aliases",
        own.format("cc_config: {effort: huge}"): "invalid value",
        own.format("agents: [{agent_slug: ../x}]"): "agent_slug",
        own.format("skill_packs: pdf"): "skill_packs",
        own.format("").replace(": 1", ": 2"): "format 2",
    }
    with pytest.raises(importing.BadFiles) as refusal:
        take(agent(), *bad)
    for number, (problem, cause) in enumerate(
        zip(refusal.value.problems, bad.values(), strict=True), start=1
    ):
        assert problem.startswith(f"file{number}.md")
        assert cause in problem
    assert Persona.objects.count() == 9


def test_an_import_is_refused_if_its_preview_went_stale():
    content = agent().replace("code-scout", "tester")
    shown = importing.fingerprint(take(content, preview=True))
    registry.change(actor="test", persona_id="tester", values={"current_prompt": "Edited meanwhile."})
    with pytest.raises(Conflict):
        take(content, shown=shown)
    assert registry.get("tester").current_prompt == "Edited meanwhile."


def test_a_registered_section_is_exported_imported_and_cloned(monkeypatch):
    stored = {"tester": ["kept"]}
    section = sections.Section(
        "extras",
        lambda persona: stored.get(persona.pk, []),
        lambda _, persona, value: stored.update({persona.pk: value}),
    )
    monkeypatch.setitem(sections.registered, "extras", section)
    take(files.render(registry.get("tester")).replace("id: tester", "id: twin"))
    registry.clone(actor="test", persona_id="tester")
    assert stored == {"tester": ["kept"], "twin": ["kept"], "tester-copy": ["kept"]}


def test_damaged_frontmatter_is_read_or_refused_and_never_crashes():
    chance = random.Random(7)
    marks = [
        *":-[]{}\"'#&*!|>\n\t %",
        "!!binary ",
        "!!set ",
        "!!int ",
        "!!bool ",
        "? ",
        '"\\ud800"',
        "<<: ",
        "9" * 30,
    ]
    outcomes = set()
    for _ in range(300):
        text = list(agent("tools: [Read]"))
        for _ in range(3):
            text.insert(chance.choice([10, 34, 52, chance.randrange(70)]), chance.choice(marks))
        try:
            files.read("x.md", "".join(text).encode())
            outcomes.add("read")
        except frontmatter.Unreadable:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_agents_named_in_any_script_import_once_each():
    names = {"审查员.md": "审查员", "测试员.md": "测试员", "planner.md": "Планировщик"}
    incoming = [(file, agent().replace("code-scout", name).encode()) for file, name in names.items()]
    created = importing.run(actor="test", incoming=incoming, preview=False)
    assert [registry.get(outcome.persona_id).name for outcome in created] == list(names.values())
    assert created[-1].persona_id == "planner"
    again = importing.run(actor="test", incoming=incoming, preview=False)
    assert {outcome.action for outcome in again} == {"unchanged"}


def test_the_command_says_what_to_do_with_a_zip(seeded, tmp_path):
    (tmp_path / "Team.ZIP").write_bytes(b"PK\x05\x06" + bytes(18))
    with pytest.raises(CommandError, match="Unpack"):
        call_command("personas", "import", tmp_path / "Team.ZIP")
