"""The real CLI, on the MCP SDK's own OAuth-protected server."""

import contextlib
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from claude_code.program.scripted_model import tool
from tests.mcp.agents import ToolUser, bind, register
from tests.mcp.servers import small_server
from tests.operations.test_backups import members, succeed
from tests.support.far import Far
from tests.support.waiting import wait_for

WHOAMI = tool("mcp__notes__whoami")


@pytest.fixture
def scribe(commander, notes):
    register(commander, "notes", **notes.fields)
    bind(commander, "scribe", {"server_slug": "notes", "require_approval": False})
    return "scribe"


def files_with(folder, secret):
    found = []
    for path in [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]:
        with contextlib.suppress(FileNotFoundError):  # the CLI's lock files come and go
            if path.is_file() and secret.encode() in path.read_bytes():
                found.append(path)
    return found


def is_running(commander, event):
    """Whether one of this Commander's hooks is waiting for its answer to this event."""
    lines = [" ".join(process.info["cmdline"] or []) for process in psutil.process_iter(["cmdline"])]
    return any(str(commander.home) in line and line.endswith(f"{event} wait") for line in lines)


def test_an_agent_calls_a_tool_across_an_expiry_a_restart_and_an_expired_grant(commander, notes, scribe):
    api = commander.api
    (warning,) = commander.create(persona_id=scribe).launch(dry_run=True)["warnings"]
    assert "has not connected it. Press Connect on the Connections page" in warning
    notes.control(life_s=8)
    notes.connect(api, "ada")
    first, second = (ToolUser(commander, commander.launch(scribe)) for _ in range(2))
    for user in (first, second):
        assert "You are ada." in user.connected("notes").results(WHOAMI)[0]

    commander.kill()
    wait_for(lambda: not notes.control()["access"], "the token to expire")
    before = notes.control(life_s=600)["refreshes"]
    commander.start()
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda user: user.results(WHOAMI)[0], (first, second)))
    assert all("You are ada." in answer for answer in answers), answers
    now = notes.control()
    assert (now["refreshes"] - before, now["reuses"]) == (1, 0)
    assert (
        files_with(commander.lab.root, now["refresh"][0])
        == files_with(commander.home, now["refresh"][0])
        == []
    )

    notes.control(forget=["access", "refresh"])  # she revokes it at the server
    assert "You are" not in first.results(WHOAMI)[0]
    first.agent.settle()
    held = second.script([WHOAMI])
    second.agent.send(held)
    second.agent.wait_until(activity="waiting", waiting_for="an expired connection")
    (card,) = commander.api.results("/approvals")
    assert "connection to notes has expired" in card["title"]

    notes.connect(commander.api, "ada-again")
    assert "You are ada-again." in second.results_of(held)[0]
    first.agent.wait(lambda: "connected again" in json.dumps(first.agent.prompts()), "the agent to be told")
    first.agent.settle()
    assert "You are ada-again." in first.results(WHOAMI)[0]
    assert commander.api.results("/approvals") == []


def test_a_server_that_the_cli_gave_up_while_commander_was_down_comes_back(commander, notes, scribe):
    notes.connect(commander.api, "ada")
    user = ToolUser(commander, commander.launch(scribe)).connected("notes")
    notes.control(forget=["access"], holds_calls=True)
    prompt = user.script([WHOAMI])
    user.agent.send(prompt)
    wait_for(lambda: notes.control()["held_calls"], "the call to pass the gate", timeout=45)
    commander.kill()
    notes.control(holds_calls=False)
    wait_for(lambda: is_running(commander, "McpGate"), "the CLI to give the server up", timeout=60)
    commander.start()

    assert "You are" not in user.results_of(prompt)[0]
    user.agent.wait(lambda: "connected again" in json.dumps(user.agent.prompts()), "the agent to be told")
    user.agent.settle()
    assert "You are ada." in user.results(WHOAMI)[0]


def test_a_running_agent_follows_its_owner_to_their_connection_and_back(commander, notes, scribe):
    notes.control(revokes=False)
    notes.connect(commander.api, "team", is_shared=True)
    user = ToolUser(commander, commander.launch(scribe)).connected("notes")

    def calls_as(name, reconnects):
        user.agent.wait(lambda: json.dumps(user.agent.prompts()).count('"/mcp rec') >= reconnects, name)
        user.agent.settle()
        assert f"You are {name}." in user.results(WHOAMI)[0]

    own = notes.connect(commander.api, "ada")
    calls_as("ada", 1)
    notes.control(holds_calls=True, held_calls=0)
    prompt = user.script([WHOAMI], [WHOAMI])
    user.agent.send(prompt)
    wait_for(lambda: notes.control()["held_calls"], "the first call to pass the gate", timeout=45)
    commander.api.ok("DELETE", f"/mcp/connections/{own['id']}")
    notes.control(holds_calls=False)
    user.agent.wait(lambda: "connected again" in json.dumps(user.agent.prompts()), "the agent to be told")
    user.agent.settle()
    assert "changing to the shared connection" in json.dumps(user.lab.model.turns()[-1].body)
    calls_as("team", 1)
    seen = f"{commander.output()} {commander.api.get('/mcp/export').text} {user.agent.row()}"
    seen += str(commander.create(persona_id=scribe).launch(dry_run=True))
    assert not any(token in seen for token in notes.control()["access"])


def test_a_refresh_that_commander_does_not_live_to_see_is_not_lost(commander, notes, scribe):
    notes.connect(commander.api, "ada")
    notes.control(forget=["access"], holds=True)
    with ThreadPoolExecutor() as pool:
        cut_off = pool.submit(commander.api.post, "/mcp/servers/notes/test")
        wait_for(lambda: notes.control()["refreshes"], "the refresh token to be spent")
        commander.kill()
        assert cut_off.exception()
    notes.control(holds=False)
    commander.start()

    assert commander.api.ok("POST", "/mcp/servers/notes/test")["problem"] == ""
    assert (notes.control()["refreshes"], notes.control()["reuses"]) == (1, 0)


def test_a_connection_outlives_a_new_key_and_a_backup(commander, make_commander, notes, scribe):
    def is_renewed(server):
        before = notes.control(forget=["access"])["refreshes"]
        problem = server.api.ok("POST", "/mcp/servers/notes/test")["problem"]
        return (problem, notes.control()["refreshes"]) == ("", before + 1)

    notes.connect(commander.api, "ada")
    succeed(commander, "vault", "rotate-key", "--instance", "prod")
    assert is_renewed(commander)

    backup = commander.lab.root / "commander.tar.zst"
    succeed(commander, "backup", backup)
    held = notes.control()
    tokens = [token.encode() for token in held["access"] + held["refresh"]]
    assert not any(token in data for token in tokens for data in members(backup).values())
    commander.kill()
    copy = make_commander(home=commander.lab.root / "copy", fresh=True)
    succeed(copy, "restore", backup)
    shutil.copy(commander.home / "encryption.key", copy.home)
    copy.token = commander.token
    assert is_renewed(copy.start())


def test_a_host_gets_the_access_token_only_while_it_is_granted_that(commander, notes, scribe):
    notes.connect(commander.api, "team", is_shared=True)
    far = Far(commander)
    try:
        agent = far.add().create(persona_id=scribe)
        (warning,) = agent.launch(dry_run=True)["warnings"]
        assert "the MCP server 'notes' is not granted to the host far" in warning
        assert commander.api.ok("PATCH", far.path, {"mcp_servers": ["notes"]})["mcp_servers"] == ["notes"]
        agent.launch()
        user = ToolUser(commander, agent).connected("notes")
        notes.control(forget=["access"])
        assert "You are team." in user.results(WHOAMI)[0]
        assert files_with(far.lab.root, notes.control()["refresh"][0]) == []

        commander.api.ok("PATCH", far.path, {"mcp_servers": []})
        assert "is not granted to the host far" in user.results(WHOAMI)[0]
    finally:
        far.close()


def test_each_tool_is_off_allowed_or_asks(commander):
    register(commander, "s", command=small_server(commander.lab, {"read": {}, "write": {}, "drop": {}}))
    bind(commander, "mixed", {"server_slug": "s", "tool_modes": {"read": "allowed", "drop": "off"}})
    user = ToolUser(commander, commander.launch("mixed")).connected("s")
    read, drop = user.results(tool("mcp__s__read"), tool("mcp__s__drop"))
    assert "RAN-read" in read
    assert "RAN-drop" not in drop
    prompt = user.script([tool("mcp__s__write")])
    user.agent.send(prompt)
    user.answer(user.card(), "allow")
    assert "RAN-write" in user.results_of(prompt)[0]
