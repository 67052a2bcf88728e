"""A budget that is set while a host is away."""

from automation.budgets import reach
from tests.automation.spending import FOREVER, costs, set_prices, waiting_hooks
from tests.support.waiting import wait_for


def test_a_budget_names_an_agent_on_an_offline_host_and_pauses_it_once_that_is_back(far, commander):
    set_prices(commander)
    far.lab.model.scripts["loop"] = FOREVER
    agent, api = far.launch(), commander.api
    agent.wait_until(activity="idle")
    far.cut()
    agent.wait_until(reachable=False)
    budget = api.ok("POST", "/budgets", {"project_id": far.project_id, "period": "monthly", "usd": 0.25})
    assert [(row["session_id"], row["reason"]) for row in budget["unreached"]] == [(agent.id, reach.OFFLINE)]

    far.restore()
    agent.wait(lambda: not api.results("/budgets")[0]["unreached"], "the budget to reach it")
    agent.send("RUN:loop")
    agent.wait_until(waiting_for="spend cap")
    wait_for(lambda: waiting_hooks(far.lab), "the pause")
    spent = costs(far.lab)
    assert sum(spent[:-1]) < 0.25 <= api.results("/budgets")[0]["spent_usd"]
