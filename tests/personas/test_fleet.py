from personas import fleet, registry
from personas.models import CatalogueAgent


def bind(ok, *agents):
    ok("put", "personas/developer/cc-agents", {"agents": list(agents)})


def test_the_catalogue_is_files_then_personas_as_they_are_now(ok, agents_dir):
    agents_dir.put(
        "scout.md", "---\nname: Scout\ndescription: Looks\ntools: Read, Agent, Task(x)\n---\nLook."
    )
    agents_dir.put("broken.md", "No frontmatter.")
    ok("patch", "personas/tester", {"current_prompt": "Test {everything}."})
    ok("patch", "personas/reviewer", {"model": ""})
    ok("patch", "personas/debugger", {"enabled": False})
    listing = ok("get", "cc/agents")
    offered = {row["slug"]: row for row in listing["results"]}

    assert next(iter(offered)) == "scout"
    assert offered["scout"]["definition"]["tools"] == ["Read"]
    assert all(row["definition"]["disallowedTools"] == ["Agent", "Workflow"] for row in offered.values())
    tester = offered["persona:tester"]
    assert (tester["source_type"], tester["definition"]["model"]) == ("persona", "claude-sonnet-5")
    assert "<persona>\nTest {everything}.\n</persona>" in tester["definition"]["prompt"]
    assert "[boot:replace]" in tester["definition"]["prompt"]
    assert not {"persona:reviewer", "persona:debugger"} & offered.keys()
    assert [item["key"] for item in listing["refused"]] == ["broken", "persona:reviewer"]
    assert CatalogueAgent.objects.count() == 2


def test_overrides_can_only_take_tools_away(ok, admin, monkeypatch):
    monkeypatch.setenv("CC_SPAWN_TOOL_NAME", "Spawn")
    ok("patch", "personas/tester", {"tools": ["Read", "Bash"], "disallowed_tools": ["Bash(rm:*)"]})
    overrides = {"model": "haiku", "tools": ["Read", "Write", "Spawn"], "disallowedTools": ["Bash"]}
    bind(ok, {"agent_slug": "tester", "overrides": overrides})
    (member,) = fleet.of(registry.get("developer")).members
    assert (member.slug, member.agent.model, member.agent.tools) == ("persona:tester", "haiku", ["Read"])
    assert member.agent.disallowed_tools == ["Bash", "Bash(rm:*)", "Spawn", "Workflow"]
    for entry in ({"agent_slug": "nobody"}, {"agent_slug": "tester", "overrides": {"disallowed": ["Bash"]}}):
        assert admin.put("/api/personas/developer/cc-agents", {"agents": [entry]}).status_code == 400


def test_a_launch_leaves_out_itself_and_a_gated_fleet_with_reasons(ok, project, receipt):
    bind(
        ok,
        {"agent_slug": "persona:developer"},
        {"agent_slug": "persona:tester"},
        {"agent_slug": "persona:reviewer", "importance": 5},
        {"agent_slug": "persona:debugger", "enabled": False},
    )
    launched = receipt(persona_id="developer")
    assert [agent["name"] for agent in launched["agents"]] == ["persona:reviewer", "persona:tester"]
    assert [item["reason"] for item in launched["dropped"]] == ["a persona cannot delegate to itself"]

    ok("patch", "personas/developer", {"can_use_subagents": False})
    session = ok("post", f"projects/{project.pk}/sessions", {"persona_id": "developer"})
    answer = ok("post", f"cc/sessions/{session['id']}/launch-config")
    assert (answer["agentsGated"], answer["agents"], len(answer["dropped"])) == (True, [], 3)
    assert receipt(persona_id="developer")["disallowed_tools"] == ["Agent", "Workflow"]
