"""The conversation's reply box, on a desktop and on a phone."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.browser.test_inbox import PHONE


def reply_box(window):
    return window.page.get_by_role("textbox", name="Reply to")


def test_a_reply_is_sent_once_and_only_a_known_command_runs(server, window_as):
    folder = server.lab.trusted_folder("commanded")
    command = "---\ndescription: Ship a branch\nargument-hint: <branch>\n---\nSHIPPING $ARGUMENTS"
    server.lab.write(folder / ".claude/commands/ship-it.md", command)
    agent = server.launch("developer", path=folder, task="Mend the roof")
    agent.settle()
    role = server.api.ok("GET", "/personas/developer")["current_prompt"].strip().splitlines()[-1]
    window = window_as("operator")
    page, box = window.page, reply_box(window)
    window.visit(f"{agent.path}?tab=conversation")
    conversation = page.get_by_role("region", name="Conversation")
    expect(conversation.locator(".prompt p")).to_have_text("Mend the roof")
    expect(conversation).not_to_contain_text(role)
    page.get_by_role("button", name="Developer's boot prompt").click()
    expect(conversation).to_contain_text(role)

    def lose_the_answer(route):
        if route.request.method != "POST":
            return route.continue_()
        route.fetch()
        route.abort()
        return None

    page.route("**/prompts", lose_the_answer)
    box.fill("Two")
    box.press("Shift+Enter")
    box.press_sequentially("lines")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    page.unroute("**/prompts")
    page.reload()
    expect(box).to_have_value("Two\nlines")
    window.button("Send").dblclick()
    expect(box).to_have_value("")

    box.fill("/ship")
    expect(page.get_by_role("option", name="/ship-it")).to_contain_text("Ship a branch")
    assert serious_findings(page) == []
    box.press("Enter")
    expect(box).to_have_value("/ship-it ")
    for text in ("/ship-it main", "/tmp is full"):
        box.fill(text)
        box.press("Enter")
        expect(box).to_have_value("")
    box.fill("/clear is a command")
    window.button("Send as text").click()
    expect(conversation).to_contain_text("/clear is a command")

    agent.settle()
    assert [(prompt["kind"], prompt["text"]) for prompt in agent.prompts()[1:]] == [
        ("message", "Two\nlines"),
        ("command", "/ship-it main"),
        ("message", "/tmp is full"),
        ("message", "/clear is a command"),
    ]
    heard = "\n".join(server.lab.model.turns()[-1].prompts)
    assert "SHIPPING main" in heard
    assert "/tmp is full" in heard


def test_a_phone_opens_on_the_conversation_under_one_line(server, window_as):
    agent = server.create(persona_id="developer", title="A title that is far too long for a phone's header")
    agent.launch(task="Mend the roof")
    window_as("operator")  # logs in
    window = window_as("operator", **PHONE)
    page = window.page
    window.visit(agent.path)

    expect(page.get_by_role("tabpanel", name="Conversation")).to_contain_text("Mend the roof")
    header, stop = window.header.bounding_box(), window.button("Stop").bounding_box()
    assert header["y"] + header["height"] <= 56
    assert min(stop["width"], stop["height"]) >= 44
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert serious_findings(page) == []
    reply_box(window).fill("From a phone")
    window.button("Send").tap()
    agent.wait(lambda: "From a phone" in server.lab.model.turns()[-1].prompts, "the reply")

    expect(window.header.get_by_title("Account")).to_be_hidden()
    window.button("About this session").tap()
    expect(window.header.get_by_title("Account")).to_be_visible()
    expect(window.button("Close and archive")).to_be_visible()
    window.button("Menu").tap()
    expect(window.dialog.get_by_role("navigation", name="Sessions")).to_be_visible()
