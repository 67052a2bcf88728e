"""Tasks and polling sessions, on the real CLI."""

import re
import threading
from collections import Counter

import psutil
import pytest

from claude_code.program.scripted_model import ANSWER, SCRIPT_ENDED, error, hold, text, tool
from tests.accounts_app.test_real_limits import quota_headers, subscribe
from tests.automation.spending import costs, delegate, set_prices
from tests.support.waiting import wait_for


def add(commander, words, owner="developer", path=None):
    body = {"project_id": commander.project(path)["id"], "task_owner": owner, "text": words}
    return commander.api.ok("POST", "/tasks", body)["id"]


def reached(agent, task_id, state):
    def matching():
        task = agent.commander.api.ok("GET", f"/tasks/{task_id}")
        return task if task["state"] == state else None

    return agent.wait(matching, f"task {task_id} to be {state}")


def deliveries(lab):
    """How often each text was the newest message of a request."""
    return Counter(turn.prompts[-1].strip() for turn in lab.model.turns())


def test_a_polling_session_takes_its_tasks_in_order_and_one_that_dies_can_be_retried(commander, lab):
    set_prices(commander)
    release = threading.Event()
    lab.model.scripts |= {
        "boss": [[delegate("Look around."), tool("Bash", command="sleep 600", run_in_background=True)]],
        "fail": [[error(400, "invalid_request_error")]],
        "slow": [[hold(release), text("At last.")]],
    }
    others = [add(commander, "Not yours.", "tester"), add(commander, "Not here.", path=lab.folder("other"))]
    boss, failing, slow = (add(commander, f"RUN:{name}") for name in ("boss", "fail", "slow"))
    agent = commander.create(persona_id="developer", budget_usd=50)
    agent.launch(polling=True)

    done = reached(agent, boss, "done")
    assert (done["answer"] in (SCRIPT_ENDED, ANSWER), done["session_id"]) == (True, agent.id)
    assert "scripted failure" in reached(agent, failing, "failed")["detail"]
    agent.wait(lambda: deliveries(lab)["RUN:slow"], "the third task")
    assert done["cost_usd"] == pytest.approx(sum(costs(lab)[1:-1]))

    psutil.Process(agent.row()["pid"]).kill()
    assert "session ended" in reached(agent, slow, "interrupted")["detail"]
    release.set()
    agent.launch(mode="full")
    agent.wait_until(activity="idle", polling=True)
    assert deliveries(lab)["RUN:slow"] == 1
    commander.api.ok("POST", f"/tasks/{slow}/retry")
    retried = reached(agent, slow, "done")
    assert (retried["answer"], retried["attempt"]) == ("At last.", 2)
    assert [task["id"] for task in commander.api.results("/tasks", state="queued")] == others
    assert "missing from its transcript" not in commander.output()


def test_tasks_wait_for_a_draft_a_limit_and_a_cap_and_esc_interrupts_one(commander, lab):
    def set_limit(until):
        code = (
            "import datetime as d; from accounts_app.models import *; from core import accounts, changes; "
            f"AccountState(account=accounts.default(), limited_until={until}).save(); "
            "changes.announce(QUOTA_TOPIC)"
        )
        commander.run("shell", "-c", code).check_returncode()

    set_prices(commander)
    lab.model.scripts["slow"] = [[text("Half."), hold(threading.Event())]]
    agent = commander.create(persona_id="developer", budget_usd=0.15)
    agent.launch()
    agent.settle()
    set_limit("d.datetime.now(d.UTC) + d.timedelta(hours=1)")
    first, second = add(commander, "First."), add(commander, "RUN:slow")
    assert "No session of this project is polling" in reached(agent, first, "queued")["detail"]
    commander.api.ok("PATCH", agent.path, {"polling": True})
    assert "at its limit until" in reached(agent, first, "queued")["detail"]

    terminal = agent.terminal()
    terminal.type("my draft")
    agent.wait_for_screen("my draft")
    set_limit(None)
    agent.wait(lambda: "unsent text" in reached(agent, first, "queued")["detail"], "the draft to be named")
    assert not deliveries(lab)["First."]
    terminal.type("\x15")
    assert reached(agent, first, "done")["answer"] == ANSWER  # its own answer passed the cap
    agent.wait_until(waiting_for="spend cap")
    assert "spend cap" in reached(agent, second, "queued")["detail"]

    commander.api.ok("PATCH", agent.path, {"budget_usd": 5})
    agent.wait(lambda: deliveries(lab)["RUN:slow"], "the second task")
    terminal.type("\x1b")
    assert "interrupted" in reached(agent, second, "interrupted")["detail"]


def test_a_task_that_meets_a_usage_limit_holds_the_queue_and_goes_on_after_a_move(commander, lab):
    subscribe(commander)
    agent = commander.launch("developer", polling=True)
    agent.settle()
    lab.model.refusal = error(429, "rate_limit_error")
    lab.model.response_headers = quota_headers(1.0, status="rejected")
    first, second = add(commander, "First."), add(commander, "Second.")
    agent.wait(lambda: "when its account allows" in reached(agent, first, "running")["detail"], "the limit")
    agent.wait(lambda: "at its limit" in reached(agent, second, "queued")["detail"], "the queue to wait")

    lab.model.refusal, lab.model.response_headers = None, {}
    other = commander.api.ok("POST", "/accounts", {"name": "Other", "env": lab.account_env})
    commander.api.ok("POST", f"{agent.path}/move", {"account_id": other["id"]})
    for task_id in (first, second):
        task = reached(agent, task_id, "done")
        assert (task["answer"], task["attempt"]) == (ANSWER, 1)


@pytest.mark.soak
@pytest.mark.timeout(900)
def test_200_tasks_and_4_sessions_outlast_a_killed_server_with_none_repeated_or_lost(commander, lab):
    for number in range(200):
        lab.model.scripts[f"t{number}"] = [[text(f"Answer {number}.")]]
        add(commander, f"RUN:t{number}")
    agents = [commander.launch("developer", polling=True) for _ in range(4)]

    def delivered():
        return {words: count for words, count in deliveries(lab).items() if re.fullmatch(r"RUN:t\d+", words)}

    for count in (50, 100, 150):
        wait_for(lambda count=count: len(delivered()) >= count, f"{count} tasks", 300)
        commander.kill()
        commander.start()
    wait_for(lambda: not commander.api.results("/tasks", finished=False, limit=1), "the rest", 300)

    tasks = commander.api.results("/tasks")
    assert delivered() == {f"RUN:t{number}": 1 for number in range(200)}
    assert [(task["state"], task["answer"]) for task in tasks] == [
        ("done", f"Answer {n}.") for n in range(200)
    ]
    assert {task["session_id"] for task in tasks} == {agent.id for agent in agents}
    assert all(task["cost_usd"] > 0 for task in tasks)


def test_esc_before_a_tasks_first_output_says_why_polling_stops_and_a_retry_runs_it_once(commander, lab):
    release = threading.Event()
    lab.model.scripts["slow"] = [[hold(release), text("At last.")]]
    slow, following = add(commander, "RUN:slow"), add(commander, "Next.")
    agent = commander.launch("developer", polling=True)
    agent.wait(lambda: deliveries(lab)["RUN:slow"], "the task")
    agent.terminal().type("\x1b")

    reached(agent, slow, "interrupted")
    assert "A turn was interrupted" in reached(agent, following, "queued")["detail"]
    release.set()
    commander.kill()
    commander.start()
    commander.api.ok("POST", f"/tasks/{slow}/retry")

    assert reached(agent, slow, "done")["answer"] == "At last."
    reached(agent, following, "done")
    assert "".join(lab.model.turns()[-1].prompts).count("RUN:slow") == 1


def test_a_failure_that_the_other_tasks_would_meet_stops_them_and_try_again_finishes_it(commander, lab):
    agent = commander.launch("developer", polling=True)
    agent.settle()
    lab.model.refusal = error(404, "not_found_error")
    first, second = add(commander, "First."), add(commander, "Second.")

    reached(agent, first, "failed")
    assert "A turn failed" in reached(agent, second, "queued")["detail"]
    lab.model.refusal = None
    (card,) = agent.wait(lambda: commander.api.results("/approvals"), "the card")
    commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": "retry"})

    assert [reached(agent, task_id, "done")["attempt"] for task_id in (first, second)] == [1, 1]


def test_a_limit_on_one_model_stops_only_that_models_tasks(commander, lab):
    subscribe(commander)
    opus = commander.create(persona_id="developer", model_override="opus")
    opus.launch(polling=True)
    sonnet = commander.launch("tester", polling=True)
    for agent in (opus, sonnet):
        agent.settle()
    lab.model.refusal = error(429, "rate_limit_error")
    lab.model.response_headers = quota_headers(0.2, status="rejected", window="seven_day_opus")
    add(commander, "First.")
    second = add(commander, "Second.")
    opus.wait_until(waiting_for="usage limit")
    lab.model.refusal, lab.model.response_headers = None, {}

    assert reached(sonnet, add(commander, "Test it.", "tester"), "done")["answer"] == ANSWER
    assert "at its limit" in reached(opus, second, "queued")["detail"]
    (card,) = opus.wait(lambda: commander.api.results("/approvals"), "the card")
    assert (card["title"], "One session" in card["summary"]) == ("Default is at its limit for opus", True)
