"""Every way to go on with a conversation, on the real CLI."""

import subprocess
import threading

import pexpect
import psutil
import pytest

from claude_code.program.scripted_model import hold, text
from node.accounts import daemon
from tests.support.commander import Agent
from tests.support.waiting import wait_for


def resume(commander, conversation_id, **options):
    return Agent(
        commander, commander.api.ok("POST", f"/claude-sessions/{conversation_id}/resume", options)["id"]
    )


def refusal(commander, conversation_id, **options):
    response = commander.api.post(f"/claude-sessions/{conversation_id}/resume", json=options)
    assert response.status_code == 409, response.text
    return response.json()


def heard(lab):
    return "\n".join(lab.model.turns()[-1].prompts)


@pytest.mark.database
def test_fork_brief_and_compact_go_on_with_the_flags_of_the_session(commander, lab):
    agent = commander.create(persona_id="developer", cc_config={"effort": "low"})
    agent.launch(task="the original task", permission_mode="plan")
    original = agent.settle()["claude_session_id"]
    assert refusal(commander, original)["session_id"] == agent.id

    fork = resume(commander, original, mode="fork")
    forked = fork.wait_until(activity="idle")["claude_session_id"]
    fork.stop()
    fork.launch(mode="full", task="said in the fork")  # although it was stopped before its first message
    assert fork.settle()["claude_session_id"] == forked != original
    assert "the original task" in heard(lab)
    assert agent.row()["status"] == "running"
    fork.stop()

    fork.launch(mode="brief", task="after the brief")
    briefed = fork.settle()
    (distilling,) = [request for request in lab.model.requests if "<log>" in str(request.prompts)]
    assert "User: said in the fork" in distilling.prompts[0]
    assert briefed["claude_session_id"] not in (original, forked)
    assert "SCRIPTED-ASIDE" in heard(lab)
    assert heard(lab).count("after the brief") == 1
    assert "said in the fork" not in heard(lab)

    agent.stop()
    agent.launch(mode="compact", task="after the compaction")
    agent.wait(lambda: "after the compaction" in heard(lab), "the task")
    assert agent.settle()["claude_session_id"] == original
    assert "SCRIPTED-SUMMARY" in heard(lab)
    for command in (briefed["command"], agent.row()["command"]):
        for flag in ("--permission-mode plan", "--effort low", "--append-system-prompt-file"):
            assert flag in command


def test_an_outside_agent_is_listed_and_resumed_in_its_own_folder_and_account(commander, lab):
    folder, config = lab.folder("elsewhere"), lab.folder("second-config")
    trusted = {"hasCompletedOnboarding": True, "projects": {str(folder): {"hasTrustDialogAccepted": True}}}
    lab.write(config / ".claude.json", trusted)
    env = {**lab.account_env, "ANTHROPIC_AUTH_TOKEN": "second-token"}
    account = commander.api.ok("POST", "/accounts", {"name": "Second", "config_dir": str(config), "env": env})
    arguments = ["--permission-mode", "manual", "--", "said outside"]
    cli_env = {**lab.cli_env, "CLAUDE_CONFIG_DIR": str(config)}
    with pexpect.spawn(str(lab.claude), arguments, cwd=str(folder), env=cli_env) as stranger:
        stranger.expect("SCRIPTED-ANSWER", timeout=45)
        (seen,) = wait_for(lambda: commander.api.results("/outside-agents"), "the outside agent")
        assert (seen["pid"], seen["cwd"], seen["account_name"]) == (stranger.pid, str(folder), "Second")
        conversation_id = seen["claude_session_id"]
        wait_for(lambda: any("SCRIPTED-ANSWER" in path.read_text() for path in config.rglob("*.jsonl")), "it")

        assert refusal(commander, conversation_id)["code"] == "OPEN_ELSEWHERE"
        assert commander.api.results("/sessions") == commander.api.results("/projects") == []

        agent = resume(commander, conversation_id, force=True, task="said inside")
        row = agent.settle()
        assert [other["pid"] for other in commander.api.results("/outside-agents")] == [stranger.pid]
        stranger.kill(9)  # which leaves its status file behind
    assert commander.api.results("/outside-agents") == []
    assert (psutil.Process(row["pid"]).cwd(), row["resolved_account_id"]) == (str(folder), account["id"])
    assert lab.model.turns()[-1].prompts == ["said outside", "said inside"]
    assert lab.model.turns()[-1].headers["authorization"] == "Bearer second-token"


def test_a_conversation_that_the_daemon_holds_is_attached_to(commander, lab):
    command = [lab.claude, "--bg", "--permission-mode", "manual", "said in the background"]
    subprocess.run(command, env=lab.cli_env, cwd=lab.project, stdin=subprocess.DEVNULL, check=True)
    (listed,) = wait_for(lambda: commander.api.results("/claude-sessions"), "the history", 45)
    conversation_id, short = listed["claude_session_id"], listed["daemon"]["short"]
    assert listed["daemon"].keys() == {"short", "live", "cwd", "cliVersion", "root"}
    assert (listed["daemon"]["live"], listed["daemon"]["root"]) == (True, str(lab.config_dir))
    assert [other["daemon"] for other in commander.api.results("/outside-agents")] == [listed["daemon"]]
    assert refusal(commander, conversation_id)["code"] == "DAEMON_HELD"

    agent = resume(commander, conversation_id, force=True)
    terminal = agent.terminal()
    terminal.expect("cc-watch", id="bg-session-refusal", short=short)
    assert agent.row()["held_by_daemon"]

    launched = agent.launch(mode="attach", task="said through the attachment")
    assert launched["command"].endswith(f"{lab.claude} attach {short}")
    agent.settle()
    assert lab.model.turns()[-1].prompts == ["said in the background", "said through the attachment"]
    assert commander.api.results("/outside-agents") == []
    assert f"claude stop {short}" in agent.stop()["exit_message"]
    assert daemon.roster(str(lab.config_dir)).holding(conversation_id)


@pytest.mark.database
def test_one_request_restores_everything_after_every_holder_is_killed(commander, lab):
    agent = commander.launch(task="before the reboot", permission_mode="acceptEdits")
    shell, homeless = commander.launch(mode="shell"), commander.launch(mode="shell", path=lab.folder("gone"))
    stopped = commander.launch(mode="shell")
    stopped.stop()
    shell.terminal().type("echo SCROLLED-$((6*7)); seq 200\n")
    conversation_id = agent.settle()["claude_session_id"]
    saved = commander.home / "terminals"
    wait_for(
        lambda: any("199" in path.read_text().split("snapshot")[0] for path in saved.rglob("ending.json")),
        "it",
    )

    commander.kill()
    for process in sorted(lab.processes(), key=lambda process: process.pid):
        process.kill()
    (lab.root / "gone").rmdir()
    commander.start()

    terminal = shell.terminal()
    terminal.expect("session_dead")
    assert b"SCROLLED-42" in terminal.output
    outcome = commander.api.ok("POST", "/sessions/restore")
    assert outcome["restored"] == [agent.id, shell.id]
    assert [(failure["id"], failure["code"]) for failure in outcome["failed"]] == [(homeless.id, "NO_FOLDER")]
    row = agent.ask("after the reboot")
    assert lab.model.turns()[-1].prompts == ["before the reboot", "after the reboot"]
    assert f"--resume {conversation_id} --permission-mode acceptEdits" in row["command"]
    assert (shell.row()["status"], stopped.row()["status"]) == ("running", "stopped")
    commander.api.ok("DELETE", "/sessions/restore")
    assert commander.api.ok("POST", "/sessions/restore") == {"restored": [], "failed": []}


def test_an_archived_agent_is_parked_only_after_its_edited_queue_has_run(commander, lab):
    release = threading.Event()
    lab.model.scripts["slow"] = [[hold(release), text("SLOW-DONE")]]
    commander.api.ok("PATCH", "/settings/session_archive_park_idle_minutes", {"value": 0.01})
    agent = commander.launch(task="RUN:slow")
    agent.wait(lab.model.turns, "the first request")
    first, second, third = (agent.send(words)["id"] for words in ("one", "two", "three"))
    commander.api.ok("PATCH", f"{agent.path}/prompts/{first}", {"text": "one, edited"})
    commander.api.ok("DELETE", f"{agent.path}/prompts/{second}")
    commander.api.ok("POST", f"{agent.path}/prompts/reorder", {"ids": [third, first]})
    agent.send("four")
    pid = commander.api.ok("PATCH", f"{agent.path}/archive", {"archived": True})["pid"]

    release.set()

    parked = agent.wait_until(status="parked")
    assert lab.model.turns()[-1].prompts == ["RUN:slow", "three", "one, edited", "four"]
    assert not psutil.pid_exists(pid)
    assert (parked["archived"], parked["interrupted"]) == (True, False)
    agent.terminal().send("revive")
    assert not agent.wait_until(status="running")["archived"]


def test_a_transcript_cut_off_before_its_first_message_goes_on_under_a_new_id(commander, lab):
    agent = commander.launch()
    spent = agent.ask("Lost in the crash")["claude_session_id"]
    agent.stop()
    (transcript,) = lab.config_dir.glob(f"projects/*/{spent}.jsonl")
    written = transcript.read_text()
    transcript.write_text(written[: written.index("Lost in the crash")])

    agent.launch(mode="full")

    assert agent.ask("Hello again")["claude_session_id"] != spent
    assert "Hello again" in heard(lab)
    assert any(f"{spent} holds no message" in warning for warning in agent.row()["warnings"])
