"""What Commander is for, on each kind of machine."""

import pytest

from claude_code.program.scripted_model import text, tool
from tests.automation.spending import FOREVER, costs, set_prices
from tests.support import bills, repositories


def card_of(agent):
    def pending():
        return [card for card in agent.commander.api.results("/approvals") if card["session_id"] == agent.id]

    return agent.wait(pending, "a card")[0]


@pytest.mark.smoke
def test_an_agent_is_launched_approved_typed_to_stopped_and_resumed(place):
    api, note = place.commander.api, place.lab.project / "note.txt"
    place.lab.model.scripts["write"] = [
        [tool("Write", file_path=str(note), content="hi\n")],
        [text("Written.")],
    ]
    agent = place.launch(task="RUN:write")

    card = card_of(agent)
    assert "+hi" in card["details"]["patch"]
    api.ok("POST", f"/approvals/{card['id']}", {"decision": "allow"})
    row = agent.settle()
    assert (row["host_id"], row["last_turn"]["answer"], note.read_text()) == (place.id, "Written.", "hi\n")

    terminal = agent.terminal()
    terminal.expect_output("Written.")
    terminal.type("narwhal")
    agent.wait_for_screen("narwhal")

    assert agent.stop()["status"] == "stopped"
    assert not place.lab.processes("claude")
    agent.launch(mode="full")
    assert agent.ask("Hello again")["claude_session_id"] == row["claude_session_id"]


@pytest.mark.smoke
def test_work_in_a_worktree_is_shown_checked_and_landed(place):
    api, repository = place.commander.api, repositories.init(place.lab.project, {"app.txt": "one\n"})
    api.ok("PATCH", f"/projects/{place.project_id}", {"check_command": "grep two app.txt"})
    work = "echo two >> app.txt && git commit -qam 'Add two'"
    place.lab.model.scripts["work"] = [[tool("Bash", command=work)], [text("Committed.")]]
    agent = place.launch(task="RUN:work", worktree=True)
    api.ok("POST", f"/approvals/{card_of(agent)['id']}", {"decision": "allow"})
    worktree = f"/worktrees/{agent.settle()['worktree_id']}"

    assert [file["path"] for file in api.results(f"{agent.path}/diff")] == ["app.txt"]
    api.ok("POST", f"{worktree}/check")
    agent.wait(lambda: (api.ok("GET", worktree)["check"] or {}).get("state") == "passed", "the check")
    api.ok("POST", f"{worktree}/land", {"message": "Add two"})
    agent.wait(lambda: api.ok("GET", worktree)["state"] == "landed", "the landing")

    assert (repository / "app.txt").read_text() == "one\ntwo\n"


@pytest.mark.smoke
def test_an_agent_is_capped_counted_and_found(place):
    commander, api = place.commander, place.commander.api
    set_prices(commander)
    place.lab.model.scripts["loop"] = FOREVER
    agent = place.create(budget_usd=0.45)
    agent.launch(task="RUN:loop for the walrus")

    assert card_of(agent)["kind"] == "cap"
    spent = agent.wait_until(waiting_for="spend cap") and costs(place.lab)
    assert sum(spent[:-1]) < 0.45
    budget = api.ok("GET", f"{agent.path}/budget")
    assert budget["spent_usd"] >= max(0.45, sum(spent) - 1e-6)

    row = agent.stop()
    assert costs(place.lab) == spent
    assert bills.counted_in_full(commander)["totals"]["costUsd"] == pytest.approx(budget["spent_usd"])
    hits = agent.wait(lambda: api.results("/search", q="walrus"), "the search")
    assert {hit["claude_session_id"] for hit in hits} == {row["claude_session_id"]}
    (listed,) = api.results("/claude-sessions", project=place.project_id)
    assert (listed["session_id"], listed["place"]) == (agent.id, "live")
