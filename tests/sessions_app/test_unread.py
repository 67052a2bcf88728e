"""Which turns are news, and who has seen them, on the real CLI."""

import os
import signal

from claude_code.program.scripted_model import error, text
from tests.sessions_app.test_turns import in_slow_turn, the_card


def is_unread(api, agent):
    return api.ok("GET", agent.path)["unread"]


def test_a_finished_turn_is_unread_for_each_person_until_they_mark_it(commander):
    mine, theirs = commander.api, commander.client(commander.new_token("vera", "viewer"))
    agent = commander.launch("developer")
    booted = agent.settle()
    assert (booted["last_turn"]["outcome"], booted["unread"]) == ("done", False)
    read = f"{agent.path}/read"

    first = agent.ask("One.")["last_turn"]["id"]
    assert mine.results("/approvals") == []
    assert theirs.ok("POST", read)["unread"] is False
    assert [row["id"] for row in mine.results("/sessions", unread=True)] == [agent.id]
    assert theirs.results("/sessions", unread=True) == []

    second = agent.ask("Two.")["last_turn"]["id"]
    assert is_unread(theirs, agent)
    assert mine.ok("POST", read, {"turn_id": first})["unread"], "a stale page"
    assert not mine.ok("POST", read, {"turn_id": second})["unread"]
    assert not mine.ok("POST", read, {"turn_id": first})["unread"], "a mark never goes back"
    refused = [{"turn_id": second + 1}, {"turn_id": "last"}, {"turn_id": 2**70}, {"turn": second}, []]
    assert [mine.post(read, json=body).status_code for body in refused] == [404, 400, 400, 400, 400]

    newcomer = commander.client(commander.new_token("nina", "operator"))
    assert is_unread(newcomer, agent)
    agent.stop()
    assert not is_unread(newcomer, agent), "a newcomer inherits no backlog"
    assert [row["id"] for row in theirs.results("/sessions", recent=0)] == [agent.id]
    mine.ok("PATCH", f"{agent.path}/archive", {"archived": True})
    assert not is_unread(theirs, agent)


def test_a_turn_is_no_news_while_a_queued_prompt_follows_it(commander, lab):
    agent, release = in_slow_turn(commander, lab)
    behind = f"{agent.path}/prompts/{agent.send('Two.')['id']}"
    commander.api.ok("POST", f"{behind}/hold")
    release.set()
    assert not agent.wait(lambda: (row := agent.row())["last_turn"] and row, "the turn")["unread"]
    assert not agent.wait_until(activity="idle")["unread"]

    assert commander.api.ok("POST", f"{agent.path}/prompts/pause")["queue_paused"]
    assert agent.row()["unread"]
    commander.api.ok("DELETE", behind)
    commander.api.ok("POST", f"{agent.path}/prompts/resume")
    assert agent.row()["unread"]


def test_whoever_pressed_esc_or_answered_the_card_has_seen_that_turn(commander, lab):
    theirs = commander.client(commander.new_token("olga", "operator"))
    agent, release = in_slow_turn(commander, lab, text("Beginning."))
    agent.wait_for_screen("Beginning.")
    agent.press_until(agent.terminal(), "\x1b", lambda: agent.row()["last_turn"])
    release.set()
    assert not agent.wait_until(activity="idle")["unread"]
    assert is_unread(theirs, agent)

    lab.model.refusal = error(400, "invalid_request_error")
    agent.send("Fail.")
    card = the_card(agent)
    assert agent.row()["unread"]
    commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": "go_on"})
    assert (agent.row()["unread"], is_unread(theirs, agent)) == (False, True)


def test_a_turn_that_a_crash_cut_off_is_news_and_one_that_a_stop_did_is_not(commander, lab):
    agent, release = in_slow_turn(commander, lab)
    stopped = agent.stop()
    assert (stopped["last_turn"]["outcome"], stopped["unread"]) == ("interrupted", False)

    requests = len(lab.model.turns())
    agent.launch(task="RUN:slow")
    agent.wait(lambda: len(lab.model.turns()) > requests, "the request")
    os.kill(agent.row()["pid"], signal.SIGKILL)
    assert agent.wait_until(status="stopped")["unread"]
    release.set()
