"""The real CLI's requests, answered from the inbox and from the terminal."""

import json
import re

import pytest

from claude_code.hooks import approvals
from claude_code.program.scripted_model import tool
from claude_code.transcript.lines import GrowingFile
from tests.inbox.desk import COLOUR, Desk, bash
from tests.support.processes import descendants_with


@pytest.mark.smoke
def test_a_request_is_allowed_denied_and_allowed_for_the_session(desk, lab):
    desk.play(bash("touch allowed", description="Make a file"))
    card = desk.card()
    assert (card["title"], card["details"]["command"]) == ("Run a command", "touch allowed")
    desk.agent.wait_until(activity="waiting", waiting_for="permission prompt")
    assert not (lab.project / "allowed").exists()
    desk.answer(card, "allow")
    desk.wait_for_file("allowed")
    second = desk.post(card, "deny")
    assert (second.status_code, second.json()["answered_by"]) == (409, "robot")

    desk.play(bash("touch denied"))
    desk.answer(desk.card(), "deny", message="Use the other folder.")
    desk.wait_until_told("Use the other folder.")
    assert not (lab.project / "denied").exists()

    again = bash("mktemp -p . made.XXXX")
    for call in (again, bash("touch 'again (1)'")):
        desk.play(call)
        card = desk.card()
        assert card["details"]["grants"][0].startswith("Bash(")
        desk.answer(card, "allow_session")
        desk.play(call)
        desk.agent.settle()
    assert len(list(lab.project.glob("made.*"))) == 2
    assert not (lab.project / ".claude").exists()
    assert desk.cards() == []
    assert desk.audited() == [("robot", one) for one in ("allow", "deny", "allow_session", "allow_session")]


def test_a_question_and_a_plan_are_answered_in_place(desk, lab):
    desk.play(tool("AskUserQuestion", questions=[COLOUR]))
    card = desk.card("question")
    assert [option["label"] for option in card["details"]["questions"][0]["options"]] == ["Red", "Blue"]
    assert desk.post(card, "allow").json()["code"] == "UNANSWERED"
    desk.answer(card, "allow", answers={"Which colour?": "Teal, please"})
    desk.wait_until_told("Teal, please")

    desk.play(tool("EnterPlanMode"))
    desk.agent.settle()
    said = json.dumps(lab.model.turns()[-1].body["messages"])
    plan_file = re.search(r"/[\w/.-]+/plans/[\w-]+\.md", said)[0]
    lab.write(plan_file, "# Paint it\n\n1. Buy paint")
    write = tool("Write", file_path=str(lab.project / "painted"), content="teal\n")
    desk.agent.send(desk.script([tool("ExitPlanMode")], [write]))
    card = desk.card("plan")
    assert (card["summary"], card["details"]["plan"]) == ("Paint it", "# Paint it\n\n1. Buy paint")
    desk.answer(card, "allow_session")
    desk.wait_for_file("painted")


def test_a_sub_agents_request_holds_the_session_and_can_move_to_the_terminal(desk, lab):
    desk.delegate(tool("Write", file_path=str(lab.project / "helped"), content="one\n"))
    card = desk.card()
    assert (card["details"]["agent"], card["details"]["path"]) == ("general-purpose", "helped")
    assert card["details"]["patch"].endswith("+one")
    desk.agent.wait_until(activity="waiting")
    (status_file,) = lab.config_dir.glob("sessions/*.json")
    assert json.loads(status_file.read_text())["status"] == "busy"
    desk.answer(card, "allow")
    desk.wait_for_file("helped")
    desk.agent.settle()

    desk.delegate(bash("touch by-hand"))
    desk.answer(desk.card(), "terminal")
    dialog = desk.card("dialog")
    assert "touch by-hand" in dialog["details"]["screen"]
    assert dialog["actions"][0]["link"] == desk.agent.path
    assert desk.post(dialog, "allow").status_code == 400
    desk.agent.press_until(desk.agent.terminal(), "\r", (lab.project / "by-hand").exists)
    desk.wait_until_gone(dialog)


def test_an_answer_in_the_terminal_takes_the_card_away(desk, lab):
    terminal = desk.agent.terminal()
    desk.play(bash("touch begun; until [ -e done ]; do sleep 0.1; done"))
    card = desk.card()
    desk.agent.press_until(terminal, "\r", (lab.project / "begun").exists)
    assert desk.post(card, "deny").status_code == 409
    desk.agent.wait_until(activity="working")
    lab.write("project/done", "")

    desk.play(*(tool("Read", file_path=str(lab.write(f"outside/{name}/file", name))) for name in "ab"))
    desk.agent.wait(lambda: len(desk.cards()) == 2, "two cards")
    desk.agent.wait_for_screen("1 of 2")
    desk.agent.press_until(terminal, "\r", lambda: "2 of 2" in desk.agent.screen())
    (left,) = desk.agent.wait(lambda: len(found := desk.cards()) == 1 and found, "one card")
    assert left["summary"] in desk.agent.screen()

    desk.agent.press_until(terminal, "\x1b", lambda: not desk.cards())
    desk.agent.wait_until(activity="idle")
    assert desk.audited() == [("robot", "terminal")] * 3


def test_a_call_that_has_started_counts_as_answered_before_it_ends(tmp_path):
    def finds_answer(*records):
        (path := tmp_path / "transcript.jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in records))
        finder = approvals.AnswerFinder(approvals.Request.parse({"tool_name": "Bash"}), asked_at=1000)
        for chunk in GrowingFile(path, 0).new_chunks():
            finder.read(chunk)
        return finder.is_answered

    block = {"type": "tool_use", "id": "own", "name": "Bash", "input": {}}
    call = {"type": "assistant", "message": {"content": [block]}}
    started = {"type": "call-started", "toolUseId": "own", "timestamp": "2026-01-01T00:00:00Z"}
    assert finds_answer(call, started)
    assert not finds_answer(call, started | {"toolUseId": "other"})
    assert not finds_answer(call, started | {"timestamp": "1970-01-01T00:00:01Z"})


def test_a_restart_approves_nothing_and_strands_nobody(desk, commander, lab):
    lost = Desk(commander)
    desk.delegate(bash("touch later"))
    lost.play(bash("touch never"))
    card, lost_card = desk.card(), lost.card()
    (hook,) = descendants_with("PermissionRequest", of=lost.agent.row()["pid"])
    commander.kill()
    hook.kill()
    commander.start()

    lost.wait_until_gone(lost_card)
    assert [one["id"] for one in desk.cards()] == [card["id"]]
    assert not (lab.project / "later").exists()
    desk.answer(card, "allow")
    desk.wait_for_file("later")

    dialog = lost.card("dialog")
    lost.agent.stop()
    lost.wait_until_gone(dialog)
    assert not (lab.project / "never").exists()
