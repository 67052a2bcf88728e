"""Finished turns in the inbox, the sidebar and the tab's title, and the keys that move between sessions."""

import re

from playwright.sync_api import expect

from claude_code.program.scripted_model import ANSWER, text
from tests.browser.accessibility import serious_findings
from tests.browser.test_inbox import PHONE, RECORD_NOTIFICATIONS
from tests.inbox.desk import Desk, bash
from tests.support import repositories
from tests.support.waiting import wait_for

SET_VISIBILITY = """state => {
  Object.defineProperty(document, "visibilityState", {value: state, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""
# Presses A in the first frame that has a card, and says whether that pressed a button.
PRESS_AT_ONCE = """() => new Promise((resolve) => {
  let clicked = false;
  addEventListener("click", () => { clicked = true; }, true);
  const look = () => {
    if (!document.querySelector("[data-card]")) return requestAnimationFrame(look);
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "a", bubbles: true}));
    resolve(clicked);
  };
  look();
})"""


def press_until(window, key, condition):
    """A card ignores keys for a moment after it appears."""
    wait_for(lambda: condition() or window.keyboard.press(key), f"{key} to be taken")


def test_a_finished_turn_comes_to_each_person_until_they_have_seen_it(window_as, server):
    folder = repositories.init(server.lab.trusted_folder("shop"), {"app.py": "value = 0\n"})
    server.lab.model.scripts["report"] = [[text("I fixed **two** tests:\n\n- `a`\n- <img src=x>")]]
    agent = server.create(folder, title="Fix the tests")
    agent.launch()
    window = window_as("operator")
    page = window.page
    page.add_init_script(RECORD_NOTIFICATIONS)
    window.visit("/inbox")
    window.button("Notifications").click()
    window.button("Turn on").click()
    window.keyboard.press("Escape")
    (folder / "fixed.txt").write_text("one\ntwo\n")
    agent.ask("RUN:report")

    turn = page.get_by_role("article", name="Fix the tests")
    expect(turn.locator("strong")).to_have_text("two")
    for shown in ("<img src=x>", "1 file +2 −0", "$0."):
        expect(turn).to_contain_text(shown)
    expect(page).to_have_title(re.compile(r"^\(1\) Inbox"))
    expect(window.session_list.get_by_role("img", name="Unread")).to_be_visible()
    page.wait_for_function("() => notified.length")
    assert serious_findings(page) == []

    window.button("Reply").click()
    expect(window.field("Reply to Fix the tests")).to_be_focused()
    window.run("And the docs.")
    expect(turn).to_contain_text(ANSWER)
    page.wait_for_function("() => notified.length > 1")
    press_until(window, "r", lambda: turn.count() == 0)
    expect(page).to_have_title(re.compile("^Inbox"))
    notified = page.evaluate("notified.map((one) => [one.title, one.closed])")
    assert notified == [["Fix the tests: Finished", True]] * 2

    window_as("admin")  # logs in
    phone = window_as("admin", color_scheme="dark", **PHONE)
    phone.visit("/inbox")
    expect(phone.page.get_by_role("article")).to_contain_text("1 file")
    assert phone.button("Mark read").bounding_box()["height"] >= 44
    assert phone.page.locator(".page").evaluate("page => page.scrollWidth") <= 390
    phone.link("Review").tap()
    expect(phone.page).to_have_url(re.compile("tab=diff"))
    expect(phone.page).to_have_title(re.compile("^Fix the tests"))
    phone.page.close()

    agent.ask("Once more.")
    expect(turn).to_be_visible()
    window.keyboard.press("n")
    expect(page).to_have_title(re.compile("^Fix the tests"))
    page.evaluate(SET_VISIBILITY, "hidden")
    agent.ask("While nobody looks.")
    expect(window.header).to_contain_text("Done")
    expect(page).to_have_title(re.compile(r"^\(1\) Fix the tests"))
    page.evaluate(SET_VISIBILITY, "visible")
    expect(window.header).to_contain_text("Idle")


def test_twenty_sessions_fit_the_sidebar_and_keys_move_between_them(window_as, server, shell):
    folders = [server.lab.folder(name) for name in ("billing", "storefront", "platform")]
    titles = [f"Fix the flaky tests in the payments service for {part}" for part in ("refunds", "invoices")]
    titles += [f"Port tests/browser/checkout/regressions/test_{part}.py" for part in ("cart", "tax")]
    titles += ["Update the docs", "Update the docs"]
    for folder in folders:
        for title in titles:
            server.create(folder, title=title, pinned=True, persona_id="developer")
    server.create(title="Release notes", pinned=True)
    window = window_as("operator", viewport={"width": 1440, "height": 900})
    page, keyboard = window.page, window.keyboard
    window.visit("/inbox")
    rows = window.session_list.get_by_role("link")
    expect(rows).to_have_count(20)
    expect(rows.last).to_be_in_viewport(ratio=1)
    for word in ("refunds", "invoices", "cart.py"):
        own = window.session_list.locator(".session-link-title > :not(.shared)", has_text=word).first
        assert own.evaluate("part => part.scrollWidth <= part.clientWidth"), word
    expect(rows.filter(has_text="Update the docs").first).to_contain_text(re.compile(r"#\d+"))
    assert serious_findings(page) == []

    for key, index in (("j", 0), ("j", 1), ("k", 0), ("k", 19), ("7", 6), ("Control+Shift+Digit3", 2)):
        keyboard.press(key)
        expect(rows.nth(index)).to_have_attribute("aria-current", "page")

    # A terminal that a plain key opens must not get the next key.
    place = [row.get_attribute("href") for row in rows.all()].index(shell.path)
    rows.nth(place - 1).click()
    page.locator("main").focus()
    keyboard.press("j")
    window.wait_for_keyboard()
    keyboard.press("]")
    expect(page.get_by_role("tab", name="Diff")).to_have_attribute("aria-selected", "true")
    keyboard.press("Control+Shift+BracketLeft")
    expect(page.locator(".xterm textarea")).to_be_focused()
    window.run("echo jkcadr[]$((1 + 1))")
    window.shows("jkcadr[]2")
    keyboard.press("Control+Shift+Comma")
    expect(rows.nth(place - 1)).to_have_attribute("aria-current", "page")
    keyboard.press("Control+Shift+S")
    expect(window.dialog).to_be_visible()


def test_a_key_answers_the_top_card_once_it_has_been_there_to_see(window_as, server):
    desk, window = Desk(server), window_as("operator")
    window.visit("/inbox")
    expect(window.page.get_by_role("heading", name="Inbox")).to_be_visible()
    window.page.evaluate(f"() => {{ window.pressed = ({PRESS_AT_ONCE})(); }}")
    desk.agent.send(desk.script([bash("touch by-a-key")], [bash("touch not-by-a-key")]))
    assert window.page.evaluate("pressed") is False
    first = desk.card()

    press_until(window, "a", lambda: window.page.locator(f'[data-card="{first["id"]}"]').count() == 0)
    desk.wait_for_file("by-a-key")
    press_until(window, "d", lambda: window.field("Tell the agent.*").count())
    expect(window.field("Tell the agent.*")).to_be_focused()
    window.run("Not that.")
    desk.wait_until_told("Not that.")
