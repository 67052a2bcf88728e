"""The inbox and the keys around it, on a desktop and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from claude_code.program.scripted_model import tool
from tests.browser.accessibility import serious_findings
from tests.inbox.desk import COLOUR, Desk, bash
from tests.support.waiting import wait_for

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# A headless browser shows no notification, so this keeps what would have been shown.
RECORD_NOTIFICATIONS = """
window.notified = [];
window.Notification = class {
  static permission = "granted";
  static async requestPermission() {}
  constructor(title, options) { notified.push(Object.assign(this, {title}, options)); }
  close() { this.closed = true; }
};
"""


def card_named(window, title):
    return window.page.get_by_role("article", name=title)


def tab_to(window, target):
    for _ in range(12):
        if target.evaluate("element => element === document.activeElement"):
            break
        window.keyboard.press("Tab")
    expect(target).to_be_focused()
    expect(target).to_be_enabled()


@pytest.mark.smoke
def test_cards_are_answered_by_keyboard_alone(window_as, server):
    desk, window = Desk(server), window_as("operator")
    page = window.page
    page.add_init_script(RECORD_NOTIFICATIONS)
    window.visit("/inbox")
    window.button("Notifications").click()
    window.button("Turn on").click()
    page.get_by_role("checkbox", name="Finished turns too").first.uncheck()
    assert serious_findings(page) == []
    window.keyboard.press("Escape")

    notes = server.lab.write("project/notes.txt", "one\ntwo\nthree\n")
    edit = tool("Edit", file_path=str(notes), old_string="two", new_string="<b>2</b>")
    desk.agent.send(
        desk.script(
            [tool("Read", file_path=str(notes))], [edit], [tool("AskUserQuestion", questions=[COLOUR])]
        )
    )
    card = card_named(window, "Edit a file")
    expect(card.locator("tr.added")).to_have_text("2+<b>2</b>")
    expect(page).to_have_title(re.compile(r"^\(1\) Inbox"))
    expect(window.session_list.get_by_role("region", name="Needs you")).to_contain_text("Edit a file")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert serious_findings(page) == []

    window.button("Mine").first.click()
    expect(card).to_have_count(0)
    expect(page).to_have_title(re.compile("^Inbox"))
    page.evaluate("notified[0].onclick()")
    expect(card).to_be_focused()
    tab_to(window, window.button("Deny"))
    window.keyboard.press("Enter")
    expect(window.field("Tell the agent.*")).to_be_focused()
    window.run("Spell it out.")
    desk.wait_until_told("Spell it out.")

    window.button("Everyone").first.click()
    card = card_named(window, "Answer a question")
    expect(card).to_be_visible()
    card.focus()
    tab_to(window, page.get_by_role("radio", name="Red"))
    window.keyboard.press("ArrowDown")
    tab_to(window, window.button("Send answer"))
    assert serious_findings(page) == []
    window.keyboard.press("Enter")
    desk.wait_until_told('=\\"Blue')
    expect(card).to_have_count(0)
    assert page.evaluate("notified.map((one) => one.closed)") == [True, True]

    desk.play(bash("touch by-the-key"))
    expect(card_named(window, "Run a command")).to_be_visible()
    window.keyboard.press("n")
    window.shows("touch by-the-key")
    desk.answer(desk.card(), "deny")
    desk.delegate(bash("touch reviewed"))
    window.button("Review").click()
    window.button("Allow").click()
    desk.wait_for_file("reviewed")
    expect(window.dialog).to_have_count(0)
    assert page.evaluate("notified.length") == 3, "the session on screen is muted"

    desk.agent.wait(lambda: server.api.results("/search", q="by-the-key"), "the index")
    window.keyboard.press("Control+Shift+K")
    page.get_by_role("combobox").fill("by-the-key")
    page.get_by_role("group", name="Conversations").get_by_role("option").first.click()
    expect(page).to_have_url(re.compile("/history/"))


def test_a_phone_opens_on_the_inbox_and_types_with_its_own_keys(window_as, server):
    window_as("operator")  # logs in
    desk, window = Desk(server), window_as("operator", **PHONE)
    page = window.page
    desk.play(bash("touch from-a-phone " + "a-long-argument-" * 12))
    window.visit("/")
    expect(card_named(window, "Run a command")).to_be_visible()
    assert page.locator(".page").evaluate("page => page.scrollWidth") <= 390
    assert serious_findings(page) == []
    window.button("Allow").tap()
    desk.wait_for_file("from-a-phone")
    desk.agent.settle()

    window.open_terminal(desk.agent.id)
    window.field("Message").fill("Two lines\nfrom a phone")
    window.button("Send").tap()
    desk.agent.wait(lambda: "Two lines\nfrom a phone" in server.lab.model.turns()[-1].prompts, "the message")
    assert serious_findings(page) == []

    shell = server.launch(mode="shell")
    window.open_terminal(shell.id)
    window.field("Message").fill("stty raw -echo; echo ready-$((1 + 1)); cat -vT")
    window.button("Send").tap()
    shell.wait_for_screen("ready-2")
    for key in ("Esc", "Tab", "Shift+Tab", "Up", "Down", "Left", "Right", "Ctrl"):
        window.button(key).tap()
    window.keyboard.insert_text("c")
    shell.wait_for_screen("^[^I^[[Z^[[A^[[B^[[D^[[C^C")
    expect(window.field("Message")).to_have_value("")

    window.visit("/artifacts")  # its menu is wider than the room to the left of its button
    window.button("More actions").tap()
    expect(page.get_by_role("menu")).to_be_in_viewport(ratio=1)


def test_the_palette_and_help_take_no_key_from_the_terminal(at_shell, shell):
    window, keyboard = at_shell, at_shell.keyboard
    window.run("stty raw -echo; echo raw-$((1 + 1)); cat -vT")
    window.shows("raw-2")
    for key in ("Control+k", "?", "n", "i", "Escape", "Shift+Tab", "Control+r", "Control+o", "Control+b"):
        keyboard.press(key)
    keyboard.press("Control+Shift+K")
    expect(window.page.get_by_role("combobox")).to_be_focused()
    assert serious_findings(window.page) == []
    keyboard.press("Escape")
    expect(window.dialog).to_have_count(0)
    keyboard.press("x")
    shell.wait_for_screen("^K?ni^[^[[Z^R^O^Bx")

    keyboard.press("F6")
    keyboard.press("?")
    expect(window.dialog).to_contain_text("next waiting session")
    assert serious_findings(window.page) == []
    keyboard.press("Escape")
    expect(window.dialog).to_have_count(0)
    keyboard.press("Control+k")
    expect(window.page.get_by_role("combobox")).to_be_focused()
    window.run("proj")
    expect(window.page.get_by_role("heading", name="Projects", exact=True)).to_be_visible()
    keyboard.press("Control+.")
    wait_for(lambda: window.page.title().startswith("Inbox"), "the inbox, since nothing waits")


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_no_page_has_a_serious_axe_finding(window_as, shell, scheme):
    window = window_as("admin", color_scheme=scheme)
    window.visit("/")
    window.button("More").click()
    links = window.page.get_by_role("navigation", name="Pages").locator("a:not(:has(.leaves))")
    expect(links.first).to_be_visible()
    findings = []
    for path in [link.get_attribute("href") for link in links.all()]:
        window.visit(path)
        window.page.wait_for_load_state("networkidle")
        findings += [f"{path}: {finding}" for finding in serious_findings(window.page)]
    window.button("New session").first.click()
    expect(window.dialog).to_be_visible()
    assert findings + serious_findings(window.page) == []
