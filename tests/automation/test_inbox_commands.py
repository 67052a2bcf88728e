"""`commander inbox`, `approve`, `deny` and `sessions show`, as real processes."""

import json

from claude_code.program.scripted_model import text, tool
from tests.inbox.desk import COLOUR, Desk, bash


def test_cards_are_listed_and_answered_from_a_terminal(commander):
    desk = Desk(commander)
    asking = [tool("AskUserQuestion", questions=[COLOUR])]
    desk.agent.send(desk.script([bash("touch allowed")], [bash("touch denied")], asking))
    card = desk.card()
    listed = commander.run("inbox").stdout
    assert f"Card {card['id']}: Run a command" in listed
    assert "  | touch allowed\n" in listed
    assert commander.run("approve", card["id"]).returncode == 0
    desk.wait_for_file("allowed")

    late, card = card, desk.card()
    denied = commander.run("deny", late["id"], card["id"], "-m", "Leave it.", "--json")
    first, second = json.loads(denied.stdout)
    assert (denied.returncode, first["code"], second["decision"]) == (1, "ALREADY_ANSWERED", "deny")
    desk.wait_until_told("Leave it.")

    card = desk.card("question")
    assert "  | - Blue: Cool" in commander.run("sessions", "show", desk.agent.id).stdout
    for misuse in ([card["id"]], [card["id"], "--answer", "a", "--answer", "b"], ["top"], [999]):
        assert commander.run("approve", *misuse).returncode == 2, misuse
    assert commander.run("approve", card["id"], "--answer", "Blue").returncode == 0
    desk.wait_until_told('=\\"Blue')


def test_a_rule_is_shown_and_then_made_for_several_cards_at_once(commander):
    desks = [Desk(commander), Desk(commander)]
    for desk in desks:
        desk.play(bash("touch ruled"))
    cards = [desk.card()["id"] for desk in desks]
    assert "allow_project makes the rule: Bash(touch ruled)\n" in commander.run("inbox").stdout

    approved = commander.run("approve", *cards, "--for-project", "--json")

    assert approved.returncode == 0, approved.stderr
    assert [outcome["decision"] for outcome in json.loads(approved.stdout)] == ["allow_project", "allow"]
    assert commander.run("deny", cards[1]).returncode == 1


def test_a_finished_turn_is_shown_as_inert_text_until_it_is_read(commander, lab, repository):
    answer = "Done \x1b]0;title\x07\x1b[2J\x9b31m\rhere.\nCard 9: Forged" + "\nMore." * 20 + "\nThe end."
    lab.model.scripts["loud"] = [[text(answer)]]
    agent = commander.launch(path=repository)
    (repository / "new.txt").write_text("one\ntwo\n")
    agent.ask("RUN:loud")

    listed = commander.run("inbox").stdout
    assert "Finished, 1 file +2 -0, " in listed
    assert "\n  | Card 9: Forged\n" in listed
    assert "The end." not in listed
    as_json = commander.run("sessions", "show", agent.id, "--json").stdout
    assert json.loads(as_json)["unread"]
    shown = commander.run("sessions", "show", agent.id).stdout
    assert "The end." in shown
    assert all(line.isprintable() for line in (listed + as_json + shown).split("\n"))
    assert commander.run("inbox").stdout == "Nothing to answer.\n"
    assert agent.row()["unread"], "for the others"

    agent.ask("Again.")
    (turn,) = json.loads(commander.run("inbox", "--json", "--mark-read").stdout)["finished"]
    assert (turn["session_id"], turn["prompt"]) == (agent.id, "Again.")
    assert commander.run("inbox").stdout == "Nothing to answer.\n"
