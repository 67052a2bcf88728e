import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings


@pytest.fixture
def scout(server):
    fields = {
        "id": "scout",
        "name": "Scout",
        "model": "haiku",
        "current_prompt": "Look around.\nReport back.",
    }
    server.api.ok("POST", "/personas", fields)
    yield "/personas/scout"
    server.api.ok("DELETE", "/personas/scout")


def test_an_admin_edits_compares_and_reverts(server, window_as, scout):
    window = window_as("admin")
    page = window.page
    page.on("dialog", lambda dialog: dialog.accept())
    window.visit("/admin/personas/persona/scout/change/")
    prompt, preview = page.locator("#id_current_prompt"), page.locator("#launch-preview")
    prompt.fill("Look around, café.\nReport back.")
    expect(page.locator(".byte-count")).to_have_text("32 of 65,536 bytes")
    page.locator("#id_note").fill("Mind the café")
    page.locator("#id_model").fill("opus")
    expect(preview).to_contain_text("--model opus")
    assert (
        server.api.ok("PATCH", scout, {"role": "Changed meanwhile", "model": "sonnet"})["prompt_version"] == 1
    )

    window.button("Save and continue editing").click()
    expect(page.locator(".clash :is(.old, .new)")).to_have_text(["sonnet", "opus"])
    assert serious_findings(page) == []
    page.get_by_label("Keep the saved one").check()
    expect(page.locator("#id_role")).to_have_value("Changed meanwhile")
    expect(prompt).to_have_value("Look around, café.\nReport back.")
    window.button("Save and continue editing").click()
    expect(page.locator("#main")).to_contain_text("was changed successfully")
    expect(page.locator("#id_model")).to_have_value("sonnet")
    expect(page.locator(".draft-offer")).to_be_hidden()

    page.get_by_role("link", name="History").click()
    expect(page.locator(".versions li").first).to_contain_text("v2 Mind the café admin")
    expect(page.locator(".comparison ins")).to_have_text(", café")
    window.button("Revert to v1").dblclick()
    expect(page.locator(".versions li").first).to_contain_text("v3 revert to v1")
    page.locator("select[name=from]").select_option("1")
    window.button("Compare").click()
    expect(page.locator(".comparison th")).to_have_text(["Version 1", "Version 3"])
    expect(page.locator(".comparison .is-changed")).to_have_count(0)
    assert server.api.ok("GET", scout)["current_prompt"] == "Look around.\nReport back."


def test_an_admin_creates_a_persona_with_a_fleet(server, window_as):
    window = window_as("admin")
    page = window.page
    window.visit("/admin/personas/persona/add/")
    page.locator("#id_name").fill("Team lead")
    page.locator("#tabs-items").get_by_text("Sub-agents").click()
    page.get_by_text("Add another Sub-agent").click()
    page.locator("#id_fleet_bindings-0-agent_slug").select_option("persona:tester")
    expect(page.locator("#launch-preview")).to_contain_text("persona:tester claude-sonnet-5")
    window.button("Save").click()
    expect(page.locator("#main")).to_contain_text("was added successfully")
    (member,) = server.api.ok("GET", "/personas/team-lead/cc-agents")["agents"]
    assert member["agent_slug"] == "persona:tester"
    server.api.ok("DELETE", "/personas/team-lead")


def test_the_console_shows_layers_the_receipt_and_help(server, window_as, scout):
    server.project()
    server.api.ok("PATCH", scout, {"bg_color": "#010203"})
    server.api.ok("PUT", "/cc/config/persona/scout", {"config": {"effort": "high"}})
    window = window_as("operator")
    window.visit("/help")
    window.field("Find a command").fill("plan mode")
    expect(window.page.locator(".help-commands dl")).to_have_text("/planEnter plan mode.safe at startup")

    window.page.get_by_role("button", name="New session").first.click()
    window.dialog.get_by_role("radio", name="Scout").check()
    expect(window.dialog.locator(".ledger").first).to_contain_text("Efforthighpersona")
    window.button("Launch Scout").click()
    expect(window.button("Launch receipt")).to_be_visible()
    expect(window.header.locator(".avatar")).to_have_css("background-color", "rgb(1, 2, 3)")

    server.api.ok("PATCH", scout, {"current_prompt": "Something else."})
    window.button("Persona changed").click()
    expect(window.dialog).to_contain_text("is now at v2. This agent keeps v1.")
    expect(window.dialog).to_contain_text("Scout, prompt v1")


def test_the_editors_preview_scrolls_by_keyboard(server, window_as):
    server.project()
    window = window_as("admin", viewport={"width": 1280, "height": 600})
    window.visit("/admin/personas/persona/developer/change/")
    expect(window.page.locator("#launch-preview")).to_contain_text("--model")
    assert serious_findings(window.page) == []


def test_a_shared_shortcut_shows_only_on_the_persona_that_it_picks(server, window_as, scout):
    server.project()
    server.api.ok("PATCH", scout, {"shortcut": "t"})
    window = window_as("operator")
    window.visit("/")
    window.page.get_by_role("button", name="New session").first.click()
    expect(window.dialog.get_by_role("radio", name="Scout")).not_to_have_attribute("aria-keyshortcuts", "t")
    window.dialog.get_by_role("radio", name="Developer").press("t")
    expect(window.button("Launch Tester")).to_be_visible()
