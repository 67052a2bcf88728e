"""Turns, their outcomes, and the queue's pause, on the real CLI."""

import threading

import pytest

from claude_code.program.scripted_model import ANSWER, error, hold, text, tool
from sessions_app.queue.prompt_queue import GO_ON
from tests.automation.spending import costs, delegate, set_prices


def asked(lab):
    """The newest message of each request."""
    return [turn.prompts[-1].strip() for turn in lab.model.turns()]


def states(agent):
    return [prompt["state"] for prompt in agent.prompts()]


def turns(agent):
    return agent.commander.api.results(f"{agent.path}/turns")[::-1]


def outcomes(agent):
    return [(turn["prompt"], turn["outcome"]) for turn in turns(agent)]


def paused(agent):
    return agent.wait(lambda: (row := agent.row())["queue_paused"] and row, "the queue to pause")


def the_card(agent):
    (card,) = agent.wait(lambda: agent.commander.api.results("/approvals"), "a card")
    return card


def in_slow_turn(commander, lab, *blocks):
    """An agent whose turn goes on until the event is set."""
    release = threading.Event()
    lab.model.scripts["slow"] = [[*blocks, hold(release), text("At last.")]]
    agent = commander.launch(task="RUN:slow")
    agent.wait(lab.model.turns, "the request")
    return agent, release


def test_the_queue_pauses_at_the_first_failure_until_the_card_tries_again(commander, lab):
    lab.model.refusal = error(400, "invalid_request_error")
    agent = commander.create()
    for words in ("One.", "Two.", "Three.", "Four."):
        agent.send(words)
    agent.launch()

    row = paused(agent)
    card = the_card(agent)
    assert (row["status"], row["activity"], row["last_turn"]["outcome"]) == ("running", "idle", "failed")
    assert all("400 scripted failure" in told for told in (row["queue_paused"], card["summary"]))
    assert [action["id"] for action in card["actions"]] == ["retry", "go_on"]
    commander.kill()
    commander.start()
    assert (paused(agent)["last_turn"], the_card(agent)["id"]) == (row["last_turn"], card["id"])
    agent.stop()
    agent.wait(lambda: not commander.api.results("/approvals"), "the card to go")
    agent.launch(mode="full")
    card = the_card(agent)
    assert agent.wait_until(activity="idle")["queue_paused"] == row["queue_paused"]
    assert states(agent) == ["confirmed", "queued", "queued", "queued"]

    lab.model.refusal = None
    commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": "retry"})
    row = agent.settle()

    assert outcomes(agent) == [
        ("One.", "failed"),
        *((one, "done") for one in ("One.", "Two.", "Three.", "Four.")),
    ]
    assert (row["queue_paused"], row["last_turn"]["answer"], row["last_turn"]["error"]) == (
        None,
        ANSWER,
        None,
    )
    assert commander.api.results("/approvals") == []


def test_a_missing_model_offers_another(commander, lab):
    lab.model.refusal = error(404, "not_found_error")
    agent = commander.launch(task="One.")
    agent.send("Two.")
    answer = f"/approvals/{the_card(agent)['id']}"
    for name in ("", "--help"):
        assert commander.api.post(answer, json={"decision": "model", "message": name}).status_code == 400

    lab.model.refusal = None
    commander.api.ok("POST", answer, {"decision": "model", "message": "claude-haiku-4-5"})
    agent.settle()

    assert outcomes(agent) == [("One.", "failed"), ("One.", "done"), ("Two.", "done")]
    assert lab.model.turns()[-1].body["model"] == "claude-haiku-4-5"


def test_esc_pauses_the_queue_and_a_new_prompt_goes_first(commander, lab):
    agent, _ = in_slow_turn(commander, lab, text("Half."))
    agent.send("Queued.")
    agent.wait_for_screen("Half.")
    agent.terminal().type("\x1b")

    row = paused(agent)
    assert (row["activity"], row["last_turn"]["outcome"]) == ("idle", "interrupted")
    assert (states(agent), commander.api.results("/approvals")) == (["confirmed", "queued"], [])
    agent.ask("Instead.")

    assert asked(lab) == ["RUN:slow", "Instead.", "Queued."]


def test_a_prompt_typed_by_hand_is_a_turn_and_ends_the_pause(commander, lab):
    lab.model.scripts["fail"] = [[error(400, "invalid_request_error")]]
    agent = commander.launch(task="RUN:fail")
    agent.send("Queued.")
    the_card(agent)
    terminal = agent.terminal()
    terminal.type("By hand.")
    agent.wait_for_screen("By hand.")
    terminal.type("\r")
    agent.settle()

    assert outcomes(agent) == [("RUN:fail", "failed"), ("By hand.", "done"), ("Queued.", "done")]
    agent.wait(lambda: not commander.api.results("/approvals"), "the card to go")


def test_a_person_pauses_the_queue_edits_a_prompt_and_queues_a_command(commander, lab):
    api = commander.api
    agent, release = in_slow_turn(commander, lab)
    before, prompts = agent.row()["claude_session_id"], f"{agent.path}/prompts"
    assert api.post(f"{prompts}/pause", json={"for": "ever"}).status_code == 400
    assert api.ok("POST", f"{prompts}/pause") == {"queue_paused": "Paused by robot."}
    edited = agent.send("Old text.")
    assert api.post(prompts, json={"text": "/clear\n!ls", "kind": "command"}).status_code == 400
    api.ok("POST", prompts, {"text": "/clear", "kind": "command"})
    last = agent.send("Afresh.")
    api.ok("POST", f"{prompts}/reorder", {"ids": [edited["id"], last["id"]]})
    api.ok("POST", f"{prompts}/{edited['id']}/hold")
    release.set()
    assert agent.wait_until(activity="idle")["queue_paused"] == "Paused by robot."

    assert api.ok("POST", f"{prompts}/resume") == {"queue_paused": None}
    commander.kill()  # a restarted server types at once whatever it may
    commander.start()
    commander.launch(task="Another session's.").settle()
    api.ok("PATCH", f"{prompts}/{edited['id']}", {"text": "New text."})
    row = agent.settle()

    assert asked(lab) == ["RUN:slow", "Another session's.", "New text.", "Afresh."]
    assert (row["claude_session_id"] != before, lab.model.turns()[-1].prompts[-1].strip()) == (
        True,
        "Afresh.",
    )
    assert api.post(f"{prompts}/{edited['id']}/hold").json()["code"] == "TYPED"


def test_a_turn_lasts_while_its_sub_agent_runs_and_ends_while_the_server_is_down(commander, lab):
    set_prices(commander)
    release = threading.Event()
    lab.model.scripts["helper"] = [[hold(release), text("Helped.")]]
    lab.model.scripts["boss"] = [[delegate("RUN:helper")], [text("Only started.")]]
    agent = commander.launch(task="RUN:boss")
    agent.send("Next.")
    agent.wait_for_screen("Only started.")

    def rests():
        return sum(
            path.read_text().count("turn_duration") for path in lab.config_dir.glob("projects/*/*.jsonl")
        )

    agent.wait(rests, "the main agent to rest")
    row = agent.row()
    assert (row["activity"], row["last_turn"], states(agent)) == ("working", None, ["confirmed", "queued"])
    commander.kill()
    release.set()
    agent.wait(lambda: rests() == 2, "the report to be answered")
    commander.start()
    agent.settle()

    assert outcomes(agent) == [("RUN:boss", "done"), ("Next.", "done")]
    assert turns(agent)[0]["answer"] != "Only started."
    billed = pytest.approx(costs(lab)[-1])
    agent.wait(lambda: turns(agent)[1]["cost_usd"] == billed, "the last turn's own cost")


def test_a_prompt_that_a_hook_blocks_pauses_the_queue(commander, lab):
    refusal = {"type": "command", "command": "! grep -q Forbidden || exit 2"}
    lab.write(lab.config_dir / "settings.json", {"hooks": {"UserPromptSubmit": [{"hooks": [refusal]}]}})
    agent = commander.launch(task="Allowed.")
    agent.send("Forbidden.")
    agent.send("After.")

    assert "hook" in paused(agent)["last_turn"]["error"]
    assert asked(lab) == ["Allowed."]

    commander.api.ok("POST", f"{agent.path}/prompts/resume")
    agent.settle()
    assert asked(lab) == ["Allowed.", "After."]


def test_a_stop_interrupts_the_turn_and_a_resume_repeats_none(commander, lab):
    agent, _ = in_slow_turn(commander, lab)
    agent.send("Queued.")
    row = agent.stop()
    assert (row["last_turn"]["outcome"], row["queue_paused"]) == ("interrupted", None)

    agent.launch(mode="full")
    agent.settle()

    assert outcomes(agent) == [("RUN:slow", "interrupted"), ("Queued.", "done")]


def test_a_background_jobs_report_is_a_turn_of_its_own(commander, lab):
    job = tool("Bash", command="until [ -e go ]; do sleep 0.1; done", run_in_background=True)
    lab.model.scripts["job"] = [[job], [text("It runs.")]]
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash"]}})
    agent = commander.launch(task="RUN:job")
    assert agent.settle()["last_turn"]["answer"] == "It runs."

    lab.model.refusal = error(400, "invalid_request_error")
    lab.write("project/go", "")
    card = the_card(agent)
    lab.model.refusal = None
    commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": "retry"})
    agent.settle()

    assert [outcome for _, outcome in outcomes(agent)] == ["done", "failed", "done"]
    assert asked(lab)[-1] == GO_ON  # and not the prompt, which is done


@pytest.mark.parametrize("outcome", ["failed", "interrupted"])
def test_a_sub_agents_report_does_not_undo_the_pause(commander, lab, outcome):
    release = threading.Event()
    lab.model.scripts["helper"] = [[hold(release), text("Helped.")]]
    ending = [error(400, "invalid_request_error")] if outcome == "failed" else [text("Half."), hold(release)]
    lab.model.scripts["boss"] = [[delegate("RUN:helper")], ending]
    agent = commander.launch(task="RUN:boss")
    agent.send("Queued.")
    agent.wait_for_screen("scripted failure" if outcome == "failed" else "Half.")
    if outcome == "interrupted":
        agent.terminal().type("\x1b")
    paused(agent)
    lab.model.scripts["boss"] = []
    release.set()

    agent.wait(lambda: [found for _, found in outcomes(agent)] == [outcome, "done"], "the report's turn")
    assert agent.wait_until(activity="idle")["queue_paused"]
    assert states(agent) == ["confirmed", "queued"]
