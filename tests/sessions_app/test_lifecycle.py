"""Agents outlive the server, and end completely."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from claude_code.program.scripted_model import ANSWER, hold, text, tool
from tests.support.waiting import wait_for


def sleepers(lab):
    return lab.processes("sleep")


@pytest.mark.database
@pytest.mark.smoke
def test_the_same_pid_answers_after_the_server_is_killed(commander, lab):
    release = threading.Event()
    lab.model.scripts["slow"] = [[hold(release), text("SLOW-DONE")]]
    agent = commander.launch(task="RUN:slow")
    agent.wait(lab.model.turns, "the first request")
    before = agent.row()
    agent.send("queued before the crash")

    commander.kill()
    release.set()
    commander.start()

    after = agent.settle()
    assert after["pid"] == before["pid"]
    assert lab.model.turns()[-1].prompts == ["RUN:slow", "queued before the crash"]
    agent.terminal().expect_output("SLOW-DONE")

    commander.process.terminate()
    assert commander.process.wait(20) == 0
    commander.start()
    assert agent.ask("after a restart")["pid"] == before["pid"]


def test_stop_leaves_no_descendant_and_no_secret(commander, lab):
    server = {"command": "sleep", "args": ["1000"]}
    lab.write(lab.config_dir / ".claude.json", {**lab.cli_state, "mcpServers": {"stuck": server}})
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash"]}})
    script = lab.write("escape.sh", "(trap '' TERM HUP; setsid sleep 1001 >/dev/null 2>&1 &)")
    lab.model.scripts["escape"] = [[tool("Bash", command=f"sh {script}")]]
    agent = commander.launch(task="RUN:escape")
    agent.wait(lambda: len(sleepers(lab)) == 2, "the MCP server and the daemon")

    stopped = agent.stop()

    assert (stopped["status"], stopped["activity"], stopped["pid"]) == ("stopped", None, None)
    assert sleepers(lab) == []
    wait_for(lambda: {process.pid for process in lab.processes()} <= family(commander), "the holder to leave")
    assert list((commander.home / "runtime").iterdir()) == []
    assert "RUN:escape" in agent.screen()


def family(commander):
    server = psutil.Process(commander.process.pid)
    return {server.pid, *(child.pid for child in server.children(recursive=True))}


def test_a_session_follows_clear_and_resumes_the_second_conversation(commander, lab):
    agent = commander.launch(task="first chat")
    first = agent.settle()
    terminal = agent.terminal()
    terminal.type("\x1b[200~/clear\x1b[201~\r")
    agent.wait(lambda: agent.row()["claude_session_id"] != first["claude_session_id"], "the new id")
    second = agent.ask("second chat")
    agent.stop()
    terminal.expect("session_dead", message="Stopped by robot.")
    latecomer = agent.terminal()
    latecomer.expect("session_dead")
    assert b"second chat" in latecomer.output, "the CLI wipes its screen as it leaves"

    terminal.send("revive")
    agent.wait_until(status="running")
    agent.ask("still there?")

    said = lab.model.turns()[-1].prompts
    assert said[-2:] == ["second chat", "still there?"]
    assert "first chat" not in said
    assert f"--resume {second['claude_session_id']}" in agent.row()["command"]

    saved = commander.home / "terminals"
    agent.wait(lambda: any("still there?" in path.read_text() for path in saved.rglob("*.json")), "a save")
    psutil.Process(agent.row()["pid"]).terminate()
    ended = agent.wait_until(status="stopped", exit_code=143, interrupted=True)
    assert "outside Commander, by signal 15" in ended["exit_message"]
    assert "still there?" in agent.screen()


def test_activity_is_exact_through_a_permission_prompt_and_escape(commander, lab):
    lab.model.scripts["write"] = [[tool("Write", file_path=str(lab.project / "new.txt"), content="x")]]
    agent = commander.launch(task="RUN:write")
    agent.wait_until(activity="waiting", waiting_for="permission prompt")

    agent.press_until(agent.terminal(), "\x1b", lambda: agent.row()["activity"] == "idle")

    assert agent.row()["waiting_for"] is None
    assert not (lab.project / "new.txt").exists()


@pytest.mark.database
def test_of_simultaneous_launches_one_wins(commander):
    agent = commander.create()

    def launch(_):
        return commander.api.post(f"{agent.path}/launch", json={"mode": "shell"}).status_code

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(launch, range(6))) == [200] + [409] * 5

    pid = agent.row()["pid"]
    assert commander.api.delete(f"/projects/{commander.project()['id']}").status_code == 409
    commander.api.ok("DELETE", agent.path)
    assert not psutil.pid_exists(pid)
    assert list((commander.home / "terminals").iterdir()) == []


def test_a_killed_holder_is_noticed_and_its_processes_are_ended(commander, lab):
    agent = commander.launch(mode="shell")
    assert agent.row()["title"] == "Shell"
    agent.terminal().type("nohup sleep 1000 &\n")
    agent.wait(lambda: sleepers(lab), "the background job")

    psutil.Process(agent.row()["pid"]).parent().kill()

    assert "terminal is gone" in agent.wait_until(status="stopped")["exit_message"]
    wait_for(lambda: not sleepers(lab), "the job to end")


def test_a_cli_that_exits_at_once_is_explained_and_its_task_is_not_lost(make_commander, lab):
    broken = lab.write("broken", "")
    shim = lab.write(
        "bin/claude",
        f'#!/bin/sh\nif [ -e {broken} ]; then echo "libfoo is missing" >&2; exit 7; fi\n{lab.claude} "$@"\n',
        mode=0o755,
    )
    commander = make_commander(env={"COMMANDER_CLAUDE_BIN": str(shim)}).start().use_scripted_model()
    agent = commander.launch("developer", task="the owed task")

    row = agent.wait_until(status="stopped")
    assert (row["exit_code"], row["undelivered_prompts"]) == (7, 1)
    assert "libfoo is missing" in row["exit_message"]
    assert "Developer's boot prompt" in row["exit_message"]
    terminal = agent.terminal()
    terminal.expect("session_dead", exit_code=7)
    assert b"libfoo is missing" in terminal.output

    broken.unlink()
    agent.launch()  # through a shim that does not `exec`, so the CLI's pid is not the session's
    agent.settle()
    agent.wait_for_screen(ANSWER)
    (turn,) = lab.model.turns()
    assert turn.prompts[0].count("the owed task") == 1


def test_odd_folder_names_and_a_200_character_home_work(make_commander, lab):
    home = lab.root / 'it\'s a "home"' / ("h" * 200)
    folder = lab.trusted_folder("my 'odd' \"项目\" $(touch pwned) `x` ; &")
    lab.write(folder / "read me.md", "CONTEXT-FILE-BODY")
    commander = make_commander(home=home).start().use_scripted_model()
    agent = commander.create(folder, persona_id="developer", context_file="read me.md")
    agent.launch()
    agent.terminal().send("resize", cols=1, rows=1, claim=True)
    agent.terminal().expect("snapshot", cols=20, rows=5)
    agent.terminal().send("resize", cols=100, rows=30, claim=True)

    row = agent.settle()

    assert psutil.Process(row["pid"]).cwd() == row["cwd"] == str(folder)
    assert "CONTEXT-FILE-BODY" in str(lab.model.turns()[0].body["messages"])
    assert not list(lab.root.rglob("pwned"))
