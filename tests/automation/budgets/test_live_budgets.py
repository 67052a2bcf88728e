"""A person's budget, on the real CLI."""

from claude_code.program.scripted_model import tool
from tests.automation.spending import FOREVER, set_prices, waiting_hooks
from tests.support.commander import Agent
from tests.support.waiting import wait_for

SLOW = [[tool("Bash", command=f"sleep 0.3; echo {number}")] for number in range(500)]


def costs_of(lab, script):
    own = [turn for turn in lab.model.turns() if turn.billed and f"RUN:{script}" in turn.prompts[0]]
    return [turn.billed["input_tokens"] / 1000 for turn in own]


def test_one_persons_budget_pauses_their_three_agents_while_the_others_go_on(commander, lab):
    set_prices(commander)
    lab.model.scripts |= {"alice": FOREVER, "bob": SLOW}
    api, project = commander.api, commander.project()
    tokens = {name: commander.new_token(name, "operator") for name in ("alice", "bob")}
    alice, bob = map(commander.client, tokens.values())

    def launch(person, **options):
        agent = Agent(commander, person.ok("POST", f"/projects/{project['id']}/sessions", {})["id"])
        person.ok("POST", f"{agent.path}/launch", options)
        return agent

    def assert_paused_at(usd):
        wait_for(lambda: sum(costs_of(lab, "alice")) >= usd and len(waiting_hooks(lab)) == 3, "the pause")
        for agent in hers:
            agent.wait_until(activity="waiting", waiting_for="spend cap")
        assert sum(costs_of(lab, "alice")[:-3]) < usd
        (card,) = api.results("/approvals")
        assert (card["kind"], card["held_ids"]) == ("budget", [agent.id for agent in hers])
        return card

    def see_his_go_on():
        before = len(costs_of(lab, "bob"))
        wait_for(lambda: len(costs_of(lab, "bob")) > before + 1, "the other person's agent to go on")

    hers, his = [launch(alice) for _ in range(3)], launch(bob)
    for agent in (*hers, his):
        agent.wait_until(activity="idle")
    assert api.ok("PATCH", "/users/alice", {"monthly_budget_usd": 1.5})["unreached"] == []
    for agent in hers:
        agent.send("RUN:alice")
    card = assert_paused_at(1.5)
    paused_at = len(costs_of(lab, "alice"))

    his.send("RUN:bob")
    see_his_go_on()
    commander.kill()
    see_his_go_on()  # no limit applies to it, so it needs no server
    commander.start()
    assert "hook error" not in his.screen().lower()  # its spinner may name a hook that is just running
    assert (assert_paused_at(1.5)["id"], len(costs_of(lab, "alice"))) == (card["id"], paused_at)
    his_terminal = his.terminal(token=tokens["alice"])
    his_terminal.expect("snapshot")
    his_terminal.type("Do my work too.\r")
    assert "budget of alice is spent" in his_terminal.expect("error", code="BUDGET_SPENT")["error"]
    his.stop()

    raising = {"decision": "raise", "message": "2.5"}
    assert alice.post(f"/approvals/{card['id']}", json=raising).status_code == 403
    api.ok("POST", f"/approvals/{card['id']}", raising)
    card = assert_paused_at(2.5)

    requests = len(lab.model.turns())
    alice.ok("POST", f"/approvals/{card['id']}", {"decision": "stop"})
    for agent in hers:
        assert agent.row()["status"] == "stopped"
        alice.delete(agent.path)
    commander.set_variables(CLAUDE_CODE_DISABLE_TERMINAL_TITLE="")
    every_request = len(lab.model.requests)
    again = launch(alice)
    again.wait_until(waiting_for="spend cap")
    again.wait_for_screen("❯")
    again.terminal().type("\x1b[200~Please fix the failing refund test.\x1b[201~\r")
    wait_for(lambda: waiting_hooks(lab), "its first prompt to be held")
    (line,) = [row for row in api.ok("GET", "/usage/stats")["byUser"] if row["key"] == "alice"]
    assert line["costUsd"] >= 2.5
    assert len(lab.model.turns()) == requests
    assert [request for request in lab.model.requests[every_request:] if request.billed] == []
