"""A home of the released commit, with agents running, is taken over by this code."""

import psutil
import pytest

from tests.automation.spending import costs, set_prices
from tests.inbox.desk import Desk, bash
from tests.support import release
from tests.support.commander import PROGRAM
from tests.support.conversation_files import Chat

QUEUED = "queued before the upgrade"


@pytest.fixture
def released_program(tmp_path):
    return release.check_out(tmp_path)


def earlier_work(commander, title):
    """A session with this title, whose conversation the model has given another."""
    chat = Chat(commander.lab.config_dir).user("okapi").record("ai-title", aiTitle="By the model")
    agent = commander.create(title=title, claude_session_id=chat.sid)
    agent.wait(lambda: commander.api.get(f"/claude-sessions/{chat.sid}").is_success, "the scan")
    return agent


def names_of(agent):
    row = agent.row()
    return {
        row["title"],
        agent.commander.api.ok("GET", f"/claude-sessions/{row['claude_session_id']}")["title"],
    }


@pytest.mark.database
def test_a_capped_agent_that_waits_at_a_request_goes_on_through_the_upgrade(
    make_commander, lab, released_program, tmp_path
):
    commander = make_commander(program=released_program, fresh=True).start().use_scripted_model()
    set_prices(commander)
    named, unnamed = (earlier_work(commander, title) for title in ("Refunds", "Claude Code 2"))
    agent, shell = commander.create(budget_usd=50), commander.launch(mode="shell")
    agent.launch()
    uncapped = commander.launch()
    desk = Desk(commander, agent)
    desk.play(bash("touch allowed"))
    card = desk.card()
    agent.send(QUEUED)
    pid, shell_pid = agent.wait_until(activity="waiting")["pid"], shell.row()["pid"]
    assert str(tmp_path) in " ".join(psutil.Process(pid).parent().cmdline()), "the holder is the release's"
    assert "reachable" not in agent.row(), "and so is the server"

    commander.process.terminate()
    commander.process.wait(20)
    commander.program = PROGRAM
    commander.start()

    assert (names_of(named), names_of(unnamed)) == ({"Refunds"}, {"By the model"})
    agent.wait_until(pid=pid, status="running", activity="waiting", reachable=True, budget_usd=50)
    assert [waiting["id"] for waiting in desk.cards()] == [card["id"]]
    assert not (lab.project / "allowed").exists()
    desk.answer(card, "allow")
    desk.wait_for_file("allowed")
    assert agent.settle()["pid"] == pid
    agent.ask("after the upgrade")
    assert lab.model.turns()[-1].prompts[1:] == [QUEUED, "after the upgrade"]

    commander.api.ok("PATCH", agent.path, {"budget_usd": round(sum(costs(lab)) + 0.05, 2)})
    desk.play(bash("echo past the cap"))
    desk.card("cap")

    budget = commander.api.ok("POST", "/budgets", {"period": "daily", "usd": 1000})
    assert [named["session_id"] for named in budget["unreached"]] == [uncapped.id]
    uncapped.ask("with no hooks of a cap")

    terminal = shell.terminal()
    terminal.type("echo still-$$\n")
    terminal.expect_output(f"still-{shell_pid}")
    assert [agent.stop()["status"], shell.stop()["status"]] == ["stopped", "stopped"]
    assert "after the upgrade" in agent.screen()
    assert f"still-{shell_pid}" in shell.screen()
    assert not psutil.pid_exists(pid)
    assert "Traceback" not in commander.output()
