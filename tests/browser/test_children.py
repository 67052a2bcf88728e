"""Children in the sidebar and the header, and stopping their parent."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.delegation.calls import Caller
from tests.support.commander import Agent

LONG_TITLE = "Test quoting, with commas, line breaks and every other mark in a cell"


def test_children_nest_under_their_parent_and_stop_with_it(server, window_as):
    server.api.ok("POST", "/personas", {"id": "foreman", "name": "Foreman", "commander_tools": True})
    lead = server.create(persona_id="foreman", title="Ship the export")
    lead.launch()
    call = Caller(lead)
    first = Agent(
        server, call("start_child", task="Write it.", title="Write the CSV", persona="foreman")["child"]
    )
    below = Agent(server, Caller(first)("start_child", task="Test it.", title=LONG_TITLE)["child"])
    server.create(title="Unrelated")
    window = window_as("operator")
    page = window.page
    window.visit(f"/sessions/{first.id}")

    rows = page.get_by_role("navigation", name="Sessions").get_by_role("link")
    expect(rows).to_contain_text(["Ship the export", "Write the CSV", "Test quoting", "Unrelated"])
    assert [row.get_attribute("data-depth") for row in rows.all()] == [None, "1", "2", None]
    page.get_by_role("link", name="Child of Ship the export").click()
    page.get_by_role("button", name="2 children · 2 running").click()
    expect(page.get_by_role("dialog").get_by_role("link")).to_have_count(2)
    page.keyboard.press("Escape")

    window.button("Stop").click()
    expect(page.get_by_role("dialog", name="Stop its children too?")).to_contain_text("Test quoting")
    assert serious_findings(page) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert window.dialog.evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
    expect(window.button("Stop all")).to_be_in_viewport(ratio=1)
    window.button("Stop all").click()
    for agent in (lead, first, below):
        agent.wait_until(status="stopped")
    server.api.ok("DELETE", "/personas/foreman")
