"""Spend caps, on the real CLI."""

import pytest

from claude_code.program.scripted_model import ANSWER, text
from tests.automation.spending import FOREVER, costs, delegate, set_prices, waiting_hooks
from tests.support.waiting import wait_for


def cap_card(agent):
    (card,) = agent.wait(lambda: agent.commander.api.results("/approvals", session=agent.id), "a card")
    assert card["kind"] == "cap"
    return card


def answer(agent, decision, message=""):
    body = {"decision": decision, "message": message}
    return agent.commander.api.post(f"/approvals/{cap_card(agent)['id']}", json=body)


def assert_paused_at(agent, cap, *, agents=1):
    """Every agent is held, and each has had at most one response past the cap."""
    lab = agent.commander.lab
    agent.wait(lambda: sum(costs(lab)) >= cap and len(waiting_hooks(lab)) == agents, "every agent to be held")
    agent.wait_until(activity="waiting", waiting_for="spend cap")
    assert sum(costs(lab)[:-agents]) < cap
    spent = agent.commander.api.ok("GET", f"{agent.path}/budget")["spent_usd"]
    assert spent == pytest.approx(sum(costs(lab)))
    assert "missing from its transcript" not in agent.commander.output()
    return len(costs(lab))


def test_a_loop_pauses_at_its_cap_and_while_the_server_is_down_and_goes_on_when_it_is_raised(commander, lab):
    lab.write(lab.project / ".claude/settings.json", {"disableAllHooks": True})
    lab.model.scripts["loop"] = FOREVER
    agent = commander.create(budget_usd=0.35, model_override="house-model")
    agent.launch(task="RUN:loop")
    assert "house-model has no price" in cap_card(agent)["summary"]
    assert len(costs(lab)) == 1

    set_prices(commander, "house-model")
    before = assert_paused_at(agent, 0.35)
    assert cap_card(agent)["summary"].endswith("of $0.35.")
    agent.wait_for_screen("Checking the spend cap")

    assert [answer(agent, "raise", typed).status_code for typed in ("lots", "0.36", "nan")] == [400] * 3
    assert answer(agent, "raise", "$0.60").status_code == 200
    assert assert_paused_at(agent, 0.6) > before

    commander.api.ok("PATCH", agent.path, {"budget_usd": 50})
    agent.wait(lambda: len(costs(lab)) > before + 2, "the loop to go on")
    commander.kill()
    wait_for(lambda: waiting_hooks(lab), "the hook to wait for the server")
    while_down = len(costs(lab))
    commander.start()
    agent.wait(lambda: len(costs(lab)) > while_down, "the loop to go on")
    steps = [
        len([said for said in turn.body["messages"] if said["role"] == "assistant"])
        for turn in lab.model.turns()
    ]
    assert steps == list(range(len(steps)))  # no pause added, lost or repeated anything

    commander.api.ok("PATCH", agent.path, {"budget_usd": 0.1})
    agent.wait(lambda: waiting_hooks(lab), "the pause")
    paused_at = len(costs(lab))
    assert answer(agent, "stop").status_code == 200
    assert len(costs(lab)) == paused_at
    assert agent.row()["status"] == "stopped"
    assert commander.api.results("/approvals") == []


@pytest.mark.parametrize("count", [2, 4])
def test_loops_in_sub_agents_count_and_pause(commander, lab, count):
    set_prices(commander)
    lab.model.scripts |= {"loop": FOREVER, "boss": [[delegate("RUN:loop")] * count, [text("Started.")]]}
    agent = commander.create(budget_usd=1.2)
    agent.launch(task="RUN:boss")
    before = assert_paused_at(agent, 1.2, agents=count)

    commander.api.ok("PATCH", agent.path, {"budget_usd": 2.4})
    assert assert_paused_at(agent, 2.4, agents=count) > before


def test_neither_a_stop_hook_nor_typing_nor_compaction_nor_a_resume_passes_a_cap(commander, lab):
    set_prices(commander)
    block = {"type": "command", "command": """echo '{"decision": "block", "reason": "Go on."}'"""}
    settings = lab.write(lab.project / ".claude/settings.json", {"hooks": {"Stop": [{"hooks": [block]}]}})
    agent = commander.create(budget_usd=0.25)
    agent.launch(task="Hello.")
    agent.wait_for_screen("reached its spend cap")
    assert len(costs(lab)) == 3

    settings.unlink()
    terminal, requests = agent.terminal(), len(lab.model.requests)
    terminal.type("\x1b[200~/compact \x1b[201~\r")
    agent.wait(lambda: waiting_hooks(lab), "the compaction to be held")
    agent.stop()  # which must not let it go first
    assert len(lab.model.requests) == requests

    agent.launch(mode="full")
    agent.wait_until(activity="waiting", waiting_for="spend cap")
    agent.wait_for_screen(ANSWER)
    terminal.type("\x1b[200~Once more.\x1b[201~\r")
    agent.wait(lambda: waiting_hooks(lab), "the message to be held")
    terminal.type("\x1b")
    agent.wait(lambda: not waiting_hooks(lab), "Esc to end the hold")
    terminal.type("\x15\x1b[200~Once more.\x1b[201~\r")
    agent.wait(lambda: waiting_hooks(lab), "the next message to be held")
    assert len(costs(lab)) == 3

    commander.api.ok("PATCH", agent.path, {"budget_usd": None})
    agent.wait(lambda: "Once more." in lab.model.turns()[-1].prompts[-1], "the message to go through")
    assert "missing from its transcript" not in commander.output()


def test_spending_is_counted_across_a_clear_and_not_inherited_by_a_fork(commander, lab):
    set_prices(commander)
    lab.model.scripts["loop"] = FOREVER
    agent = commander.create(budget_usd=0.45)
    agent.launch(task="Hello.")
    first = agent.settle()["claude_session_id"]
    agent.terminal().type("\x1b[200~/clear \x1b[201~\r")
    agent.wait(lambda: agent.row()["claude_session_id"] != first, "the new conversation")
    agent.send("RUN:loop")
    assert assert_paused_at(agent, 0.45) == 5

    fork = commander.api.ok(
        "POST", f"/claude-sessions/{first}/resume", {"mode": "fork", "task": "Hello again."}
    )
    wait_for(lambda: len(costs(lab)) == 6, "the fork's turn")
    budget = f"/sessions/{fork['id']}/budget"
    wait_for(lambda: commander.api.ok("GET", budget)["spent_usd"], "the fork's cost")
    assert commander.api.ok("GET", budget)["spent_usd"] == pytest.approx(costs(lab)[-1])
    assert fork["budget_usd"] == 0.45
