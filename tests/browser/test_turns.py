"""How a turn ended, and the queue that waits because of it, on the real CLI."""

import threading

from playwright.sync_api import expect

from claude_code.program.scripted_model import error, hold, text
from tests.browser.accessibility import serious_findings
from tests.inbox.desk import Desk


def queue_of(window):
    return window.page.get_by_role("complementary", name="Prompt queue")


def last_prompt(server):
    turns = server.lab.model.turns()
    return turns[-1].prompts[-1] if turns else None


def begin_held_turn(desk):
    """Starts a turn that lasts until the returned event is set."""
    gate = threading.Event()
    desk.agent.send(desk.script([text("Thinking it over"), hold(gate), text("Thought.")]))
    desk.agent.wait_until(activity="working")
    desk.agent.wait_for_screen("Thinking it over")
    return gate


def test_a_failed_turn_shows_everywhere_and_its_card_tries_another_model(server, window_as):
    desk, window = Desk(server), window_as("operator")
    server.api.ok("POST", f"{desk.agent.path}/prompts/pause")
    server.lab.model.scripts["missing"] = [[error(404, "not_found_error")]]
    desk.agent.send("RUN:missing")
    desk.agent.send("The next step")
    window.open_terminal(desk.agent.id)
    expect(window.status_bar).to_contain_text("Paused by robot")
    window.button("Resume queue").click()

    expect(window.header).to_contain_text("Turn failed")
    expect(window.session_list.get_by_role("region", name="Needs you")).to_contain_text("Turn failed")
    expect(window.status_bar).to_contain_text("The queue waits. A turn failed.")
    for scheme in ("dark", "light"):
        window.page.emulate_media(color_scheme=scheme)
        assert serious_findings(window.page) == []

    expect(window.button("Review")).to_be_in_viewport(ratio=1)  # however long the error is
    window.button("Review").click()
    expect(window.dialog).to_contain_text(desk.agent.row()["last_turn"]["error"])
    expect(window.button("Try again")).to_be_enabled()
    window.button("Try another model").click()
    window.field("The model's name.*").fill("haiku")
    server.lab.model.scripts["missing"] = [[text("Found it.")]]
    window.keyboard.press("Enter")

    desk.agent.wait(lambda: last_prompt(server) == "The next step", "the queue to go on")
    assert "haiku" in server.lab.model.turns()[-1].body["model"]
    expect(window.header).to_contain_text("Idle")


def test_an_interrupted_turn_holds_the_queue_until_it_is_let_go_on(server, window_as):
    desk, window = Desk(server), window_as("operator")
    gate = begin_held_turn(desk)
    desk.agent.send("After the interruption")
    window.open_terminal(desk.agent.id)
    window.keyboard.press("Escape")

    expect(window.header).to_contain_text("Interrupted")
    expect(window.session_list).to_contain_text("Interrupted")
    gate.set()
    window.button("Queue 1").click()
    expect(queue_of(window)).to_contain_text("A turn was interrupted.")
    assert serious_findings(window.page) == []
    assert desk.agent.prompts()[-1]["state"] == "queued"

    window.button("Resume queue").click()
    desk.agent.wait(lambda: last_prompt(server) == "After the interruption", "the queue to go on")
    expect(window.header).to_contain_text("Idle")


def test_a_prompt_waits_while_it_is_edited(server, window_as):
    desk, window = Desk(server), window_as("operator")
    gate = begin_held_turn(desk)
    desk.agent.send("The old words")
    window.open_terminal(desk.agent.id)
    window.button("Queue 1").click()
    with window.page.expect_response("**/hold"):
        window.button("Edit").click()
    window.field("Prompt").fill("The new words")

    gate.set()
    desk.agent.wait(lambda: desk.agent.row()["last_turn"], "the turn to end")
    expect(queue_of(window)).to_contain_text("The queue waits at this prompt")
    expect(window.header).to_contain_text("Idle")
    window.button("Save").click()

    desk.agent.settle()
    assert server.lab.model.turns()[-1].prompts[1:] == ["The new words"]


def test_a_command_is_queued_moved_and_run_and_the_permission_mode_is_followed(server, window_as):
    agent, window = server.launch(), window_as("operator")
    first_conversation = agent.ask("Before the command")["claude_session_id"]
    window.open_terminal(agent.id)
    expect(window.header).to_contain_text("Ask before acting")
    window.keyboard.press("Shift+Tab")
    expect(window.header).to_contain_text("Accept file edits")

    window.button("Queue").click()
    window.button("Pause queue").click()
    expect(window.session_list.get_by_label("Its queue is paused")).to_be_visible()
    entries = queue_of(window).get_by_role("listitem")
    window.field("Prompt").fill("/tmp/notes has the rest")
    expect(window.button("Add as a command")).to_have_count(0)
    window.button("Add to queue").click()
    expect(window.field("Prompt")).to_have_value("")
    window.field("Prompt").fill("/clear")
    window.button("Add as a command").click()
    entries.nth(1).get_by_role("button", name="Earlier").click()
    expect(entries.first).to_contain_text("/clear")
    window.button("Resume queue").click()

    agent.wait(lambda: "/tmp/notes" in last_prompt(server), "the message after the command")
    assert "Before the command" not in server.lab.model.turns()[-1].prompts
    agent.wait(lambda: agent.row()["claude_session_id"] != first_conversation, "the new conversation")
