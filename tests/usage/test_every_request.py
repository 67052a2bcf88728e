"""The ledger and the caps against the scripted model's whole bill, on the real CLI."""

import json
import threading

import psutil
import pytest

from claude_code.program.scripted_model import hold, is_search, text
from tests.automation.spending import delegate, waiting_hooks
from tests.automation.test_polling import add, reached
from tests.support.bills import MAY_SEARCH, SEARCH, billed, counted_in_full, list_price
from tests.support.commander import Agent
from tests.support.waiting import wait_for


def test_searches_compaction_titles_sub_agents_a_resume_a_fork_and_a_killed_server_add_up(commander, lab):
    lab.model.scripts |= {
        "main": [SEARCH, [delegate("RUN:helper")], [text("Delegated")]],
        "helper": [SEARCH, [text("Found")]],
        "search": [SEARCH, [text("Searched")]],
    }
    agent = commander.create(cc_config=MAY_SEARCH)
    agent.launch(task="Please look into rye bread. RUN:main")
    agent.wait(lambda: any("<result>Found" in str(turn.body) for turn in lab.model.turns()), "the helper")
    agent.settle()
    live = counted_in_full(commander)
    asides = [request for request in lab.model.requests if request not in lab.model.turns()]
    assert len([request for request in asides if not is_search(request.body)]) == 1  # the title
    assert billed(asides).items() <= live["side"].items()
    assert live["totals"]["costUsd"] == pytest.approx(list_price(lab.model.requests))
    assert commander.api.ok("GET", f"{agent.path}/budget")["spent_usd"] == pytest.approx(
        live["totals"]["costUsd"]
    )

    agent.stop()
    agent.launch(mode="compact")
    agent.wait(lambda: "a <summary> block" in lab.model.turns()[-1].prompts[-1], "the compaction")
    agent.settle()
    counted_in_full(commander)

    # The CLI goes on, and leaves, while nothing listens.
    lab.model.scripts["unheard"] = [[hold(released := threading.Event()), *SEARCH], [text("Unheard")]]
    agent.send("RUN:unheard")
    agent.wait(lambda: "RUN:unheard" in lab.model.turns()[-1].prompts[-1], "the turn to start")
    cli = psutil.Process(agent.row()["pid"])
    commander.kill()
    released.set()
    wait_for(
        lambda: any('"Unheard"' in path.read_text() for path in lab.config_dir.glob("projects/*/*.jsonl")),
        "the answer",
    )
    cli.terminate()
    wait_for(lambda: not cli.is_running(), "the CLI to leave")
    commander.start()
    agent.wait_until(status="stopped")
    counted_in_full(commander)

    agent.launch(mode="full")
    agent.ask("RUN:search")
    agent.stop()
    parents = list(lab.model.requests)
    conversation = agent.row()["claude_session_id"]
    forked = commander.api.ok("POST", f"/claude-sessions/{conversation}/resume", {"mode": "fork"})
    fork = Agent(commander, forked["id"])
    fork.ask("RUN:search")
    counted_in_full(commander)
    fork.stop()
    commander.kill()
    ended = json.loads(commander.run("usage", "--json").stdout)
    assert ended["totals"]["cost_usd"] == pytest.approx(list_price(lab.model.requests))
    assert not list((commander.home / "spools").iterdir())
    commander.start()
    counted_in_full(commander)
    counted_in_full(commander, f"{agent.path}/usage", parents)
    counted_in_full(commander, f"{fork.path}/usage", lab.model.requests[len(parents) :])


def test_a_cap_holds_against_searches_and_a_task_pays_for_its_own(commander, lab):
    lab.model.scripts |= {"one": [SEARCH, [text("Searched")]], "many": [SEARCH] * 20}
    agent = commander.create(
        persona_id="developer", model_override="claude-opus-5-6", budget_usd=0.12, cc_config=MAY_SEARCH
    )
    agent.launch(polling=True)
    task = reached(agent, add(commander, "RUN:one"), "done")
    first = ["RUN:one" in request.prompts[-1] for request in lab.model.requests].index(True)
    assert task["cost_usd"] == pytest.approx(list_price(lab.model.requests[first:]), abs=2e-6)

    agent.send("RUN:many")
    agent.wait(lambda: waiting_hooks(lab), "the agent to be held")
    agent.wait_until(activity="waiting", waiting_for="spend cap")
    assert is_search(lab.model.requests[-1].body)  # it was not even asked what to do with the results
    assert list_price(lab.model.requests[:-2]) < 0.12 <= list_price(lab.model.requests)
    spent = commander.api.ok("GET", f"{agent.path}/budget")["spent_usd"]
    assert spent == pytest.approx(list_price(lab.model.requests), abs=1e-6)
