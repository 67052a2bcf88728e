"""Limits, logins and moves, on the real CLI with a scripted model for each account."""

import threading
import time
from datetime import datetime

import pytest

from claude_code.program.scripted_model import ScriptedModel, error, hold, text
from sessions_app.queue.prompt_queue import GO_ON
from tests.support.lab import QUIET_CLI
from tests.support.waiting import wait_for

RESETS_AT = int(time.time()) + 7200


def quota_headers(five_hour, *, status="allowed", window="five_hour", resets_at=RESETS_AT):
    values = {
        "status": status,
        "reset": resets_at,
        "representative-claim": window,
        "5h-utilization": five_hour,
        "5h-reset": RESETS_AT,
        "7d-utilization": 0.1,
        "7d-reset": RESETS_AT + 86_400,
    }
    return {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in values.items()}


def subscribe(commander):
    commander.set_variables(ANTHROPIC_AUTH_TOKEN=None, CLAUDE_CODE_OAUTH_TOKEN="made-up-login")


def the_card(commander, agent):
    (card,) = agent.wait(lambda: commander.api.results("/approvals"), "a card")
    return card


@pytest.fixture
def second_model():
    model = ScriptedModel("FROM-THE-SECOND")
    yield model
    model.close()


@pytest.fixture
def second(commander, lab, second_model):
    """Its folder is new: no onboarding, and no trusted project."""
    env = {**lab.account_env, "ANTHROPIC_BASE_URL": second_model.url}
    return commander.api.ok("POST", "/accounts", {"name": "Second", "env": env})


def test_one_card_continues_the_sessions_of_a_limited_account_on_another(
    commander, lab, second, second_model
):
    api = commander.api
    subscribe(commander)
    own_line = {"type": "command", "command": "grep -o context_window_size | sed 's/.*/MY-OWN &/'"}
    lab.write(lab.config_dir / "settings.json", {"statusLine": own_line})
    lab.model.response_headers = quota_headers(0.42)
    agent, idler = commander.launch("developer", task="Remember the heron."), commander.launch()
    before = agent.settle()
    idler.wait_until(activity="idle")

    def reported():
        found = api.ok("GET", f"{agent.path}/quota")
        return found if found["context"] and found["account"]["heard_at"] else None

    quota = agent.wait(reported, "the status line's data")
    meter = quota["account"]["five_hour"]
    assert (meter["pct"], meter["is_estimate"], quota["account"]["seven_day"]["pct"]) == (42, False, 10)
    assert datetime.fromisoformat(meter["resets_at"]).timestamp() == RESETS_AT
    assert quota["context"]["tokens"] > 1000
    agent.wait_for_screen("MY-OWN context_window_size")

    lab.model.refusal = error(429, "rate_limit_error")
    lab.model.response_headers = quota_headers(1.0, status="rejected")
    agent.send("Now the egret.")
    agent.wait_until(activity="waiting", waiting_for="usage limit")
    agent.send("Then the stork.")
    card = the_card(commander, agent)
    assert time.strftime("resets at %H:%M UTC", time.gmtime(RESETS_AT)) in card["summary"]

    logged_out = api.ok("POST", "/accounts", {"name": "Empty", "env": QUIET_CLI})
    refusal = api.post(f"{agent.path}/move", json={"account_id": logged_out["id"]})
    assert (refusal.status_code, refusal.json()["code"]) == (409, "LOGGED_OUT")
    assert api.post(f"/approvals/{card['id']}", json={"decision": f"move:{logged_out['id']}"}).is_error
    assert agent.row()["pid"] == before["pid"]
    assert [pending["id"] for pending in api.results("/approvals")] == [card["id"]]
    assert second_model.requests == []

    api.ok("POST", f"/approvals/{card['id']}", {"decision": f"move:{second['id']}"})

    after = agent.settle()
    kept = ("claude_session_id", "persona_id", "cwd")
    assert ([after[name] for name in kept], after["account_name"]) == (
        [before[name] for name in kept],
        "Second",
    )
    idler.wait_until(activity="idle", account_name="Second")
    going_on, queued = second_model.turns()
    said = "\n".join(going_on.prompts)
    assert all(words in said for words in ("Remember the heron.", "Now the egret.", GO_ON))
    assert "Then the stork." in queued.prompts[-1]
    assert api.results("/approvals") == []

    def paid():
        return {row["name"]: row["output"] for row in api.ok("GET", "/usage/stats")["byAccount"]}

    models = {"Default": lab.model, "Second": second_model}
    billed = {
        name: sum(request.billed.get("output_tokens", 0) for request in model.requests)
        for name, model in models.items()
    }
    agent.wait(lambda: paid() == billed, f"{billed} to be counted")
    agent.wait(lambda: api.results("/search", q="stork"), "the index")
    assert len(api.results("/search", q="heron")) == 1
    assert [row["account_name"] for row in api.results("/claude-sessions")] == ["Second"]

    agent.stop()
    api.ok("POST", f"{agent.path}/move", {"account_id": api.results("/accounts")[0]["id"]})
    assert commander.run("scan").returncode == 0
    assert (paid(), len(api.results("/search", q="stork"))) == (billed, 1)
    (transcript,) = lab.root.glob(f"**/projects/*/{after['claude_session_id']}.jsonl")
    assert transcript.is_relative_to(lab.config_dir)


def test_a_refused_login_is_one_card_and_the_sessions_go_on_afterwards(commander, lab):
    subscribe(commander)
    lab.model.refusal = error(401, "authentication_error")
    agents = [commander.launch(task="Begin."), commander.launch(task="Begin.")]
    for agent in agents:
        agent.send("Queued before it failed.")
    for agent in agents:
        agent.wait_until(waiting_for="expired login")
        assert agent.prompts()[-1]["state"] == "queued"

    card = the_card(commander, agents[0])
    assert (card["kind"], card["session_id"]) == ("account_login", None)

    lab.model.refusal = None
    commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": "retry"})
    agents[0].wait(lambda: sum(GO_ON in turn.prompts[-1] for turn in lab.model.turns()) == 2, "both to go on")
    assert commander.api.results("/approvals") == []


def test_a_gateways_429s_are_noticed_while_the_cli_retries(commander, lab, second, second_model):
    agent = commander.launch(task="Remember the heron.")
    agent.settle()
    lab.model.refusal = error(429, "rate_limit_error")
    agent.send("Now the egret.")

    assert "names no reset time" in the_card(commander, agent)["summary"]

    commander.api.ok("POST", f"{agent.path}/move", {"account_id": second["id"]})
    agent.wait_for_screen("FROM-THE-SECOND")
    assert all(bird in "".join(second_model.turns()[0].prompts) for bird in ("heron", "egret"))


def test_accounts_that_share_a_folder_each_pay_their_own_part_of_a_turn_that_moved(
    commander, lab, second_model
):
    api, release = commander.api, threading.Event()
    env = {**lab.account_env, "ANTHROPIC_BASE_URL": second_model.url}
    twin = api.ok("POST", "/accounts", {"name": "Twin", "config_dir": str(lab.config_dir), "env": env})
    lab.model.scripts["slow"] = [[hold(release), text("Too late.")]]
    agent = commander.launch(task="First.")
    agent.settle()
    terminal = agent.terminal()
    terminal.type("RUN:slow")
    agent.wait_for_screen("RUN:slow")
    assert api.post(f"{agent.path}/move", json={"account_id": twin["id"]}).json()["code"] == "UNSENT_TEXT"
    terminal.type("\r")
    wait_for(lambda: len(lab.model.turns()) == 2, "the slow turn")

    api.ok("POST", f"{agent.path}/move", {"account_id": twin["id"]})
    release.set()

    agent.wait_for_screen("FROM-THE-SECOND")
    requests = lambda: {row["name"]: row["requests"] for row in api.ok("GET", "/usage/stats")["byAccount"]}  # noqa: E731
    agent.wait(lambda: requests() == {"Default": 1, "Twin": 1}, "one response each")


def test_try_again_closes_the_menu_of_a_weekly_limit_and_goes_on(commander, lab):
    subscribe(commander)
    lab.model.refusal = error(429, "rate_limit_error")
    in_days = RESETS_AT + 3 * 86_400
    lab.model.response_headers = quota_headers(0.2, status="rejected", window="seven_day", resets_at=in_days)
    agent = commander.launch(task="Begin.")
    agent.send("Queued.")
    agent.wait_for_screen("What do you want to do?")
    card = the_card(commander, agent)
    assert (card["kind"], agent.row()["waiting_for"]) == ("account_limit", "usage limit")
    commander.kill()
    commander.start()

    lab.model.refusal, lab.model.response_headers = None, {}
    commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": "retry"})
    agent.settle()

    assert [turn.prompts[-1].strip() for turn in lab.model.turns()[-2:]] == [GO_ON, "Queued."]
