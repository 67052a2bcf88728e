"""Groups of cards, their size, and rules, in a browser."""

import threading

from playwright.sync_api import expect

from claude_code.program.scripted_model import tool
from tests.browser.accessibility import serious_findings
from tests.browser.test_inbox import PHONE, card_named
from tests.inbox.desk import Desk, bash


def test_an_answer_covers_what_it_showed_and_a_rule_covers_the_rest(window_as, server):
    desks = [Desk(server) for _ in range(3)]
    log = server.lab.write("checked", "")
    server.lab.write("project/check.sh", f"#!/bin/sh\necho ran >> {log}\n", 0o755)
    check = bash("./check.sh", description="Run the checks")
    window = window_as("operator")
    page, card = window.page, card_named(window, "Run a command")
    is_deaf = threading.Event()

    def relay(socket):
        socket.connect_to_server().on_message(lambda frame: is_deaf.is_set() or socket.send(frame))

    page.route_web_socket("**/ws/events", relay)
    window.visit("/inbox")
    for desk in desks[:2]:
        desk.play(check)
    expect(card.get_by_role("listitem")).to_have_count(2)

    # The page hears nothing of the third request until it has answered.
    is_deaf.set()
    desks[2].play(check)
    late = desks[2].card()
    window.button("Allow all 2").click()
    for desk in desks[:2]:
        desk.agent.settle()
    assert server.api.results("/approvals") == [late]
    is_deaf.clear()
    page.reload()
    window.button("Allow").click()
    expect(page.get_by_role("region", name="Suggested rules")).to_contain_text("Allowed 3 times")

    for desk in desks:
        desk.play(check)
    expect(card.get_by_role("listitem")).to_have_count(3)
    expect(card).to_contain_text("never denied")
    assert serious_findings(page) == []
    window.button("Always, in this project").click()
    desks[0].agent.wait(lambda: len(log.read_text().split()) == 6, "every check")
    expect(card).to_have_count(0)
    expect(page.locator(".toast")).to_have_count(0)

    window.visit("/rules")
    rule = page.get_by_role("region", name="project", exact=True).get_by_role("listitem")
    expect(rule).to_contain_text("Bash(./check.sh)By operator")
    assert serious_findings(page) == []
    window.button("Revoke").click()
    window.dialog.get_by_role("button", name="Revoke").click()
    expect(rule).to_have_count(0)
    assert server.api.results("/rules") == []


def test_eight_commands_fit_a_screen_and_a_phones_buttons_fit_a_finger(window_as, server):
    window = window_as("operator", viewport={"width": 1280, "height": 900})
    desk = Desk(server)
    # One agent asks one thing at a time, but its sub-agents ask together.
    helpers = [
        tool("Agent", description="Help", subagent_type="general-purpose", prompt=desk.script([call]))
        for call in (bash(f"npm run test:part{part}", description="Run some tests") for part in range(8))
    ]
    desk.play(*helpers)
    window.visit("/inbox")
    cards = card_named(window, "Run a command")
    expect(cards).to_have_count(8, timeout=60_000)
    expect(cards.last).to_be_in_viewport(ratio=1)

    phone = window_as("operator", **PHONE)
    phone.visit("/inbox")
    expect(card_named(phone, "Run a command")).to_have_count(8)
    buttons = phone.page.locator(".page button:visible")
    assert min(buttons.evaluate_all("all => all.map(one => one.offsetHeight)")) >= 44
    assert phone.page.locator(".page").evaluate("page => page.scrollWidth") <= 390
