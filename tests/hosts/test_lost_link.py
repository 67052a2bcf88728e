"""A lost link ends nothing."""

from claude_code.program.scripted_model import text, tool
from tests.hosts.test_main_job import card_of
from tests.support.waiting import wait_for

LOSE = "from hosts import losing; losing.{}(actor='admin', host=Host.objects.get())"


def test_a_request_and_a_prompt_wait_for_the_link_and_for_the_server(far, commander):
    far.lab.model.scripts["touch"] = [[tool("Bash", command="touch made")], [text("Made.")]]
    agent = far.launch(task="RUN:touch")
    card, pid, terminal = card_of(agent), agent.row()["pid"], agent.terminal()
    terminal.expect("snapshot")

    far.cut()
    wait_for(lambda: not agent.row()["reachable"], "the session to be unreachable")
    agent.send("Then this")
    terminal.expect("error", code="HOST_UNREACHABLE")
    refused = commander.api.post(f"/approvals/{card['id']}", json={"decision": "allow"})
    assert (refused.status_code, refused.json()["code"]) == (503, "HOST_UNREACHABLE")
    assert commander.api.post(f"{agent.path}/launch", json={}).json()["code"] == "ALREADY_RUNNING"
    far.restore()
    terminal.expect("snapshot")

    far.cut()
    commander.kill()
    commander.start()
    assert commander.launch(task="A local agent is not held up").settle()
    far.restore()
    agent.wait_until(reachable=True)
    commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": "allow"})

    assert agent.settle()["pid"] == pid
    assert (far.lab.project / "made").exists()
    assert far.lab.model.turns()[-1].prompts == ["RUN:touch", "Then this"]


def test_a_stop_is_carried_out_when_the_host_is_back(far, commander):
    agent = far.launch(task="Hello")
    agent.settle()
    far.cut()
    wait_for(lambda: not agent.row()["reachable"], "the session to be unreachable")
    agent.send("Never typed")

    answer = commander.api.post(f"{agent.path}/stop")
    assert (answer.status_code, answer.json()["status"], answer.json()["stopping"]) == (202, "running", True)
    assert commander.api.delete(agent.path).status_code == 503
    far.restore()

    assert agent.wait_until(status="stopped", stopping=False)["exit_message"].startswith("Stopped by robot.")
    assert not far.lab.processes("claude")
    assert far.lab.model.turns()[-1].prompts == ["Hello"]


def test_a_lost_host_gives_up_its_sessions_and_their_agents_end_if_it_returns(far, commander):
    agent = far.launch(task="Hello")
    deleted = far.launch(task="Hello too")
    agent.settle()
    deleted.settle()
    assert "is online" in commander.run("shell", "-c", LOSE.format("declare_lost")).stderr
    far.cut()
    wait_for(lambda: not agent.row()["reachable"], "the session to be unreachable")

    commander.run("shell", "-c", LOSE.format("declare_lost")).check_returncode()
    assert agent.row()["status"] == "stopped"
    commander.api.ok("DELETE", deleted.path)
    assert len(far.lab.processes("claude")) >= 2

    far.restore()
    commander.run("shell", "-c", LOSE.format("try_again")).check_returncode()
    wait_for(lambda: not far.lab.processes("claude"), "the stray agents to end")


def test_a_session_whose_node_names_another_machines_conversation_can_be_stopped(far, commander):
    agent = far.launch(task="Hello")
    agent.settle()
    disown = (
        "from sessions_app.models import Session; Conversation.objects.update(host_id=None); "
        "Session.objects.update(claude_session_id='00000000-0000-4000-8000-000000000000')"
    )
    commander.run("shell", "-c", disown).check_returncode()

    assert agent.stop()["status"] == "stopped"
