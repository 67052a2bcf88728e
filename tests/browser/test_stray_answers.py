"""When cards come and go under someone's hands, their keys, clicks and words stay with the right one."""

from playwright.sync_api import expect

from tests.browser.test_inbox import card_named
from tests.browser.test_unread import press_until
from tests.browser.test_wall import press, tile, titled, titles
from tests.inbox.desk import Desk, bash

STOP_THE_CLOCK = "() => { const now = performance.now(); performance.now = () => now; }"
NOTE_PAUSES = """button => {
  const note = () => { window.paused ||= button.ariaDisabled === "true"; };
  new MutationObserver(note).observe(button, { attributes: true });
}"""


def test_a_denial_outlives_its_oldest_card_and_its_letters_are_no_shortcuts(window_as, server):
    first, second, other = (Desk(server) for _ in range(3))
    for desk, command in [(first, "touch same"), (second, "touch same"), (other, "touch other")]:
        desk.play(bash(command))
        desk.card()
    window = window_as("operator")
    window.visit("/inbox")
    message, cards = window.field("Tell the agent.*"), card_named(window, "Run a command")
    window.button("Deny all 2").click()
    message.fill("Not th")
    below = cards.last.get_by_role("button", name="Allow", exact=True)
    expect(below).to_be_enabled()
    below.evaluate(NOTE_PAUSES)

    first.answer(first.card(), "deny")
    expect(cards.first).not_to_contain_text("identical")
    expect(message).to_have_value("Not th")
    assert window.page.evaluate("window.paused"), "the card below has moved, and must ignore a click"

    # However slow the machine is, the page sees no pause in this typing.
    window.page.evaluate(STOP_THE_CLOCK)
    window.keyboard.type("at")
    second.answer(second.card(), "deny")
    expect(message).to_have_count(0)
    window.keyboard.type(" one, 1 can")
    assert window.page.evaluate("location.pathname") == "/inbox"
    expect(window.dialog).to_have_count(0)

    window.keyboard.press("Escape")
    window.keyboard.press("c")
    expect(window.dialog).to_be_visible()


def test_a_key_on_the_wall_goes_to_the_tile_that_has_the_focus(window_as, server):
    window = window_as("operator")
    older, newer = titled(server, "Older"), titled(server, "Newer")
    for agent in (older, newer):
        agent.send("Say something")
        agent.settle()
    window.visit("/")
    expect(titles(window)).to_have_text(["Older", "Newer"])
    unread = window.page.locator("[data-urgency=unread]")
    expect(unread).to_have_count(2)
    tile(window, "Newer").get_by_role("link", name="Newer").focus()
    press_until(window, "r", lambda: unread.count() < 2)
    expect(unread.get_by_role("heading", level=2)).to_have_text(["Older"])

    # A reply shows that the answer was read, even if it has to wait in the queue.
    server.api.ok("POST", f"{older.path}/prompts/pause")
    tile(window, "Older").get_by_role("textbox").fill("Thank you")
    press(tile(window, "Older"), "Send")
    expect(unread).to_have_count(0)


def test_a_key_allows_no_command_whose_end_its_tile_hides(window_as, server):
    desk, window = Desk(server), window_as("operator")
    desk.play(bash("echo harmless\n" * 16 + "touch at-the-end"))
    desk.card()
    window.visit("/")
    card, writes = card_named(window, "Run a command"), []
    expect(card.get_by_role("button", name="Allow", exact=True)).to_be_enabled()
    window.page.on("request", lambda request: "/approvals/" in request.url and writes.append(request))
    press_until(window, "a", lambda: writes or window.page.locator("[data-card]:focus").count())
    assert writes == []

    window.page.locator(".agent-tile-cards").evaluate("body => body.scrollTo(0, body.scrollHeight)")
    press_until(window, "a", lambda: writes)
    desk.wait_for_file("at-the-end")
