import psutil
from playwright.sync_api import expect

from claude_code.program.scripted_model import ANSWER


def test_the_list_follows_what_a_script_does(server, window_as):
    window = window_as("viewer")
    window.visit("/")
    expect(window.page.get_by_role("main")).to_contain_text("0 running")

    title = '<img src=x> & "日本語"'
    session = server.create(title=title)
    entry = window.session_list.get_by_role("link", name=title)
    expect(entry).to_contain_text("Not started")
    session.launch(mode="shell")
    expect(entry).to_contain_text("Running")
    session.stop()
    expect(entry).to_contain_text("Stopped")
    server.api.ok("DELETE", session.path)
    expect(entry).to_have_count(0)


def test_a_launch_by_keyboard_runs_the_previewed_command_and_waits_for_trust(server, window_as):
    project = server.project(server.lab.folder("it's 未知"))
    tester = server.api.ok("GET", "/personas/tester")
    window = window_as("operator")
    window.visit("/")
    window.button(f"Start a session in {project['name']}").click()
    expect(window.dialog).to_be_visible()
    window.keyboard.press(tester["shortcut"])
    expect(window.field("Task")).to_be_focused()
    preview = window.page.get_by_role("figure", name="Command preview")
    expect(preview).to_be_hidden()
    window.dialog.get_by_text("Command", exact=True).click()
    expect(preview).to_contain_text(tester["model"])
    command = preview.locator("code").text_content()
    window.keyboard.press("Control+Enter")

    expect(window.header).to_contain_text("Waiting")
    expect(window.page).to_have_title(
        f"(1) {window.header.get_by_role('heading').inner_text()} · Claude Commander"
    )
    assert server.api.results("/sessions")[0]["command"] == command
    window.shows("No, exit")
    window.answer_dialog("Yes")
    window.shows(ANSWER)

    window.button("Stop").click()
    expect(window.header).to_contain_text("Stopped")


def test_a_prompt_that_did_not_arrive_is_named_and_can_be_sent_again(server, window_as):
    session = server.launch()
    window = window_as("operator")
    window.open_terminal(session.id)
    program = psutil.Process(session.ask("Hello")["pid"])
    program.suspend()
    session.send("Mind the gap")
    expect(window.status_bar).to_contain_text("Sending: Mind the gap")
    program.kill()

    notice = window.page.get_by_role("status").filter(has_text="Mind the gap may not have arrived")
    notice.get_by_role("button", name="Send again").click()
    expect(notice).to_have_count(0)
    window.button("Resume").click()
    turns = session.wait(
        lambda: [turn for turn in server.lab.model.turns() if "Mind the gap" in turn.prompts],
        "the resent prompt",
    )
    assert turns[-1].prompts == ["Hello", "Mind the gap"]


def test_a_refused_launch_says_why_and_keeps_the_task(server, window_as):
    folder = server.lab.folder("vanishing")
    project = server.project(folder)
    window = window_as("operator")
    window.visit("/")
    window.button(f"Start a session in {project['name']}").click()
    window.field("Task").fill("Hard-won words")
    folder.rmdir()
    with window.page.expect_response(lambda response: response.request.method == "DELETE"):
        window.button("Launch Developer").click()

    expect(window.dialog.get_by_role("alert")).to_contain_text(str(folder))
    expect(window.field("Task")).to_have_value("Hard-won words")
    assert server.api.results("/sessions") == []


def test_typing_after_a_click_on_a_persona_goes_to_the_task(server, window_as):
    project = server.project()
    window = window_as("operator")
    window.visit("/")
    window.button(f"Start a session in {project['name']}").click()
    expect(window.dialog.get_by_role("radio", name="Developer")).to_be_focused()
    window.keyboard.press("ArrowDown")
    expect(window.dialog.get_by_role("radio", name="Tester")).to_be_focused()

    window.dialog.get_by_role("radio", name="Developer").click()
    expect(window.field("Task")).to_be_focused()
    window.keyboard.type("Add a guide")
    expect(window.field("Task")).to_have_value("Add a guide")
    expect(window.button("Launch Developer")).to_be_visible()
