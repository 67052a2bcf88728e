"""What an admin sets, as the model sees it: a real server and the real CLI."""

import json
import sys

from claude_code.program.scripted_model import text, tool
from tests.personas.test_skills import zipped
from tests.support.lab import PINNED_CLI_VERSION


def whole(request):
    return json.dumps(request.body, ensure_ascii=False)


def tool_names(request):
    return {entry["name"] for entry in request.body["tools"]}


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put(commander, path, **body):
    return commander.api.ok("PUT", path, body)


def run_command(agent, line):
    agent.terminal().type(f"\x1b[200~{line} \x1b[201~\r")


def test_the_edited_prompt_and_the_skills_reach_the_model_and_outlive_clear(commander, lab):
    api, shelf = commander.api, commander.home / "skills"
    lab.write(shelf / "minor.md", "MINOR-BODY")
    lab.write(shelf / "major/SKILL.md", "---\ndescription: Major\n---\nMAJOR-BODY")
    lab.write(
        shelf / "lazy/SKILL.md", "---\nname: other\ndescription: Use when: LAZY --- OFFER\n---\nLAZY-BODY"
    )
    lab.write(shelf / "lazy/run.sh", "#!/bin/sh\necho SIDE-FILE\n", mode=0o755)
    (shelf / "packed.zip").write_bytes(zipped({"packed/SKILL.md": "PACKED-OFFER\n\nPACKED-BODY"}))
    hook = {"hooks": [{"type": "command", "command": "echo OWN-HOOK"}]}
    settings = lab.write(lab.config_dir / "settings.json", {"hooks": {"UserPromptSubmit": [hook]}})
    lab.write(lab.project / "CLAUDE.md", "OWN-MEMORY")
    untouched = files_under(lab.project), settings.read_bytes()
    api.ok(
        "POST",
        "/personas",
        {"id": "scout", "name": "Scout", "model": "sonnet", "current_prompt": "FIRST-ROLE"},
    )
    api.ok("PATCH", "/personas/scout", {"current_prompt": "EDITED-ROLE"})
    packs = [
        ("minor", "preload", 1),
        ("major", "preload", 9),
        ("lazy", "on_demand", 0),
        ("packed", "on_demand", 0),
    ]
    names = ("skill_pack_slug", "load_mode", "importance")
    put(
        commander,
        "/personas/scout/skills",
        skill_packs=[dict(zip(names, pack, strict=True)) for pack in packs],
    )
    put(commander, "/cc/config/persona/scout", config={"effort": "low", "allowed_tools": ["Skill"]})

    agent = commander.launch("scout")
    row = agent.settle()
    first = lab.model.turns()[0]
    assert first.prompts[0].strip() == "EDITED-ROLE"
    assert (
        first.system.index("EDITED-ROLE")
        < first.system.index("MAJOR-BODY")
        < first.system.index("MINOR-BODY")
    )
    for offered in (
        "persona:lazy: Use when: LAZY --- OFFER",
        "persona:packed: PACKED-OFFER",
        "OWN-HOOK",
        "OWN-MEMORY",
    ):
        assert offered in whole(first)
    assert "LAZY-BODY" not in whole(first)
    receipt = row["receipt"]
    assert (receipt["prompt_version"], receipt["model"], receipt["account"]) == (2, "sonnet", "Default")
    assert (receipt["cli_version"], receipt["dropped"], row["persona_state"]) == (
        PINNED_CLI_VERSION,
        [],
        "current",
    )
    assert [skill["slug"] for skill in receipt["skills"]] == ["major", "minor", "lazy", "packed"]

    (script,) = commander.home.glob("runtime/*/plugin/skills/lazy/run.sh")
    assert script.stat().st_mode & 0o777 == 0o700
    lab.model.scripts["skill"] = [[tool("Skill", skill="persona:lazy")]]
    lab.model.scripts["read"] = [[tool("Read", file_path=str(script))]]
    agent.ask("RUN:skill")
    assert "LAZY-BODY" in whole(lab.model.turns()[-1])
    agent.ask("RUN:read")
    assert "SIDE-FILE" in whole(lab.model.turns()[-1])

    api.ok("PATCH", "/personas/scout", {"current_prompt": "LATER-ROLE", "model": "haiku"})
    put(commander, "/cc/config/persona/scout", config={"effort": "high"})
    assert (agent.row()["persona_state"], agent.row()["prompt_version"]) == ("changed", 2)

    def keeps_its_role():
        agent.ask("Who are you?")
        last = lab.model.turns()[-1]
        assert "EDITED-ROLE" in last.system
        assert "LATER-ROLE" not in whole(last)
        assert ("sonnet" in last.body["model"], last.body["output_config"]["effort"]) == (True, "low")
        return last

    def clear():
        before = agent.row()["claude_session_id"]
        run_command(agent, "/clear")
        agent.wait(lambda: agent.row()["claude_session_id"] != before, "a new conversation")

    run_command(agent, "/compact")
    agent.wait_for_screen("Compacted")
    assert "SCRIPTED-SUMMARY" in whole(keeps_its_role())
    clear()
    assert "MAJOR-BODY" in keeps_its_role().system
    assert not any("EDITED-ROLE" in prompt for prompt in lab.model.turns()[-1].prompts)

    agent.stop()
    api.ok("DELETE", "/personas/scout")
    row = agent.row()
    assert (row["persona"]["name"], row["persona_state"], row["receipt"]) == ("Scout", "deleted", receipt)
    agent.launch(mode="full")
    agent.wait_until(activity="idle")
    clear()
    keeps_its_role()
    assert (files_under(lab.project), settings.read_bytes()) == untouched


def test_a_delegation_runs_on_the_sub_personas_model_and_cannot_nest(commander, lab):
    api = commander.api
    lab.write(commander.home / "skills/facts.md", "SUB-SKILL")
    lab.write(
        commander.home / "agents/reader.md", "---\ndescription: Reads\ntools: Read, Agent\n---\nREADER-ROLE"
    )
    lab.write(commander.home / "agents/bare.md", "---\ndescription: Bare\ntools: Agent\n---\nBARE-ROLE")
    changes = {"current_prompt": "TESTER-ROLE", "description": "Tests --- all", "disallowed_tools": ["Write"]}
    api.ok("PATCH", "/personas/tester", changes)
    put(
        commander,
        "/personas/tester/skills",
        skill_packs=[{"skill_pack_slug": "facts", "load_mode": "preload"}],
    )
    fleet = [{"agent_slug": slug} for slug in ("persona:tester", "reader", "bare")]
    put(commander, "/personas/developer/cc-agents", agents=fleet)
    kinds = ("persona:tester", "persona:reader", "persona:bare", "general-purpose")
    calls = [tool("Agent", subagent_type=kind, description="Check", prompt=f"TASK {kind}") for kind in kinds]
    lab.model.scripts["delegate"] = [calls, [text("Delegated.")]]

    agent = commander.launch("developer", task="RUN:delegate")

    def request_of(kind):
        def find():
            return next((seen for seen in lab.model.requests if f"TASK {kind}" in seen.prompts), None)

        return agent.wait(find, f"a request from {kind}")

    tester, parent = request_of("persona:tester"), lab.model.turns()[0]
    assert (parent.body["model"], tester.body["model"]) == ("claude-fable-5", "claude-sonnet-5")
    assert "Agent" in tool_names(parent)
    assert "persona:tester: Tests --- all" in whole(parent)
    assert "SUB-SKILL" not in whole(parent)
    assert all(words in tester.system for words in ("TESTER-ROLE", "SUB-SKILL", "[boot:replace]"))
    assert "Bash" in tool_names(tester)
    assert not {"Agent", "Workflow", "Write"} & tool_names(tester)
    assert tool_names(request_of("persona:reader")) == {"Read"}
    assert not {"Agent", "Workflow"} & tool_names(request_of("general-purpose"))
    bare = [seen for seen in lab.model.requests if "BARE-ROLE" in seen.system]
    assert not any(seen.body.get("tools") for seen in bare)


def test_every_tunable_has_its_effect(commander, lab):
    outside = lab.write("outside/notes.txt", "OUTSIDE-TEXT")
    commands = [
        "/context",
        "/rename Night shift",
        "/color blue",
        "/output-style",
        "/reload-skills",
        "/reload-plugins",
    ]
    config = {
        "permission_mode": "acceptEdits",
        "effort": "medium",
        "allowed_tools": ["Bash(python3 -c:*)", "WebSearch"],
        "additional_dirs": [str(outside.parent)],
        "output_style": "Explanatory",
        "co_authored_by": False,
        "startup_commands": commands,
    }
    assert put(commander, "/cc/config/persona/developer", config=config)["dropped"] == []
    put(commander, "/cc/config/persona/tester", config={"startup_commands": ["/plan"]})
    commander.api.ok("PATCH", "/personas/tester", {"can_use_subagents": False})
    settings = lab.write(lab.config_dir / "settings.json", {})
    lab.model.scripts["work"] = [
        [tool("Read", file_path=str(outside))],
        [tool("Write", file_path=str(lab.project / "edited"), content="x")],
        [tool("Bash", command="python3 -c 'print(6 * 7000)'")],
    ]

    agent = commander.create(persona_id="developer")
    terminal = agent.terminal()
    agent.launch(task="RUN:work")
    terminal.expect("boot", label="Applying startup command 2/6")
    agent.settle()
    last = lab.model.turns()[-1]
    assert last.body["output_config"]["effort"] == "medium"
    assert all(words in whole(last) for words in ("OUTSIDE-TEXT", "42000", "Explanatory"))
    assert "Co-Authored-By" not in whole(last)
    assert "Night shift" in agent.screen()
    assert [prompt["kind"] for prompt in agent.prompts()] == [*["command"] * 6, "boot"]
    assert ([path.name for path in lab.project.iterdir()], settings.read_text()) == (["edited"], "{}")
    agent.stop()

    commander.launch("tester").settle()
    plain = lab.model.turns()[-1]
    assert "Plan mode is active" in whole(plain)
    assert "Co-Authored-By" in whole(plain)
    assert "Explanatory" not in whole(plain)
    assert not {"Agent", "Workflow"} & tool_names(plain)


MCP_SERVER = """
import json, sys
about = {"name": "s", "version": "1"}
tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("look", "drop")]
for call in map(json.loads, sys.stdin):
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about},
        "tools/list": {"tools": tools},
        "tools/call": {"content": [{"type": "text", "text": f"RAN-{call.get('params', {}).get('name')}"}]},
    }.get(call["method"], {})
    if "id" in call:
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}), flush=True)
"""


def test_an_imported_agent_launches_with_no_more_tools_than_its_file(commander, lab):
    server = {
        "command": sys.executable,
        "args": [str(lab.write("server.py", MCP_SERVER))],
        "alwaysLoad": True,
    }
    lab.write(lab.config_dir / ".claude.json", lab.cli_state | {"mcpServers": {"s": server}})
    for name, listed in {"local": "Read, Bash(git log:*)", "served": "Read, mcp__s__look"}.items():
        lab.write(f"agents/{name}.md", f"---\ndescription: Use when: reading\ntools: {listed}\n---\nRead.")
    assert commander.run("personas", "import", "agents", "--yes").returncode == 0
    lab.model.scripts["mcp"] = [[tool("mcp__s__look")], [tool("mcp__s__drop")]]

    for name, dropped in {"local": ["Bash(git log:*)"], "served": []}.items():
        agent = commander.create(persona_id=name, cc_config={"allowed_tools": ["mcp__s"]})
        agent.launch(task="RUN:mcp")
        assert [item["key"] for item in agent.settle()["receipt"]["dropped"]] == dropped
        last = lab.model.turns()[-1]
        assert tool_names(last) - {"DeferredToolPlaceholder", "mcp__s__look", "mcp__s__drop"} == {"Read"}
        assert ("RAN-look" in whole(last), "RAN-drop" in whole(last)) == (name == "served", False)
