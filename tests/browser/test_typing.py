"""What is typed goes where it was meant to, once, and is not lost."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.browser.test_artifacts import tidy
from tests.browser.window import Window
from tests.inbox.desk import Desk, bash
from tests.support.pictures import data_url, picture

__all__ = ["tidy"]

STORED = "JSON.stringify([{...localStorage}, {...sessionStorage}])"


@pytest.fixture
def own_login(server, open_window):
    """A window whose login may be ended, since no other test shares it."""

    def open_as(role):
        window = open_window(server.url)
        window.visit("/login")
        window.log_in(role)
        window.page.wait_for_url(f"{server.url}/")
        return window

    return open_as


def log_in_again(window, role):
    """In a second tab, which replaces the CSRF token."""
    tab = Window(window.page.context, window.url)
    tab.visit("/login")
    tab.log_in(role)
    tab.page.wait_for_url(f"{window.url}/")
    tab.page.close()


def test_a_terminal_that_reconnects_leaves_the_keyboard_in_the_queue(server, window_as):
    desk, window = Desk(server), window_as("operator")
    window.page.add_init_script("""
      window.sockets = [];
      window.WebSocket = class extends WebSocket { constructor(url) { super(url); sockets.push(this); } };
    """)
    desk.play(bash("touch approved-by-accident"))
    desk.card()
    window.open_terminal(desk.agent.id)
    window.button("Queue").click()
    window.field("Prompt").press_sequentially("step ")

    window.page.evaluate("sockets.findLast(({url}) => url.includes('session=')).close()")
    window.page.wait_for_function("() => sockets.filter(({url}) => url.includes('session=')).length > 1")
    window.wait_for_keyboard()
    window.keyboard.type("1")

    expect(window.field("Prompt")).to_have_value("step 1")
    assert (len(desk.cards()), (server.lab.project / "approved-by-accident").exists()) == (1, False)


def test_a_second_click_on_remove_spares_the_next_prompt(server, window_as):
    session, window = server.create(), window_as("operator")
    for text in ("one", "two", "three"):
        session.send(text)
    window.visit(f"/sessions/{session.id}")
    window.page.locator("#queue-toggle").click()
    entries = window.page.get_by_role("complementary", name="Prompt queue").get_by_role("listitem")
    entries.first.get_by_role("button", name="Remove").click()
    expect(entries).to_have_count(2)
    expect(entries.first.get_by_role("button", name="Remove")).to_be_enabled()

    window.page.mouse.down(click_count=2)
    window.page.mouse.up(click_count=2)

    window.field("Prompt").fill("four")
    window.button("Add to queue").dblclick()
    expect(entries).to_have_text(["two", "three", "four"])


def test_drafts_outlive_escape_back_and_the_login(server, own_login, tidy):
    server.project()
    shot = server.api.ok("POST", "/screenshots", {"data_url": data_url(picture(size=(600, 400)))})
    window = own_login("operator")
    page = window.page
    page.get_by_role("button", name="New session").first.click()
    window.field("Task").fill("Mend the checkout")
    window.keyboard.press("Escape")

    window.visit("/screenshots")
    thumbnail = page.get_by_role("button", name=f"Screenshot {shot['id']}")
    thumbnail.click()
    window.button("Annotate").click()
    page.locator(".editor-canvas").click()
    window.keyboard.press("Escape")
    window.button("Annotate").click()
    expect(window.button("Undo")).to_be_enabled()
    window.keyboard.press("Escape")
    window.field("Note").fill("The broken basket")
    page.go_back()
    window.visit("/screenshots")
    thumbnail.click()
    expect(window.field("Note")).to_have_value("The broken basket")

    window.visit("/vault")
    window.button("New entry").click()
    window.field("Name").fill("Shop database")
    window.field("Secret").fill("correct horse")
    page.context.clear_cookies()
    window.button("Save").click()
    window.log_in("operator")
    window.button("New entry").click()
    expect(window.field("Name")).to_have_value("Shop database")
    assert "correct horse" not in page.evaluate(STORED)
    window.button("Cancel").click()
    assert "Shop database" not in page.evaluate(STORED)

    page.get_by_role("button", name="New session").first.click()
    expect(window.field("Task")).to_have_value("Mend the checkout")
    window.button("Discard").click()
    expect(window.field("Task")).to_have_value("")


def test_a_stale_dialog_shows_a_clash_and_saves_after_a_second_login(server, own_login, tidy):
    saved = server.api.ok("POST", "/prompts", {"title": "Release", "body": "Ship it."})
    path, window = f"/prompts/{saved['id']}", own_login("operator")
    window.visit("/prompts")
    window.button("Edit Release").click()
    window.field("Title").fill("My title")
    window.field("Category").fill("Mine")
    server.api.ok("PATCH", path, {"title": "Their title", "body": "Their text."})
    log_in_again(window, "operator")

    window.button("Save").click()
    expect(window.dialog.locator(".field-clash")).to_contain_text("Their title")
    expect(window.field("Title")).to_have_value("My title")
    assert serious_findings(window.page) == []
    window.button("Use theirs").click()
    window.button("Save").dblclick()
    expect(window.dialog).to_have_count(0)
    row = server.api.ok("GET", path)
    assert (row["title"], row["body"], row["category"]) == ("Their title", "Their text.", "Mine")

    window.button("Edit Their title").click()
    window.field("Title").fill("Left unsaved")
    window.keyboard.press("Escape")
    log_in_again(window, "operator")
    assert "Left unsaved" in window.page.evaluate(STORED)
    window.button("Log out").click()
    expect(window.button("Log in")).to_be_visible()
    assert "Left unsaved" not in window.page.evaluate(STORED)


def test_an_admin_form_outlives_the_login_and_is_submitted_once(server, own_login):
    window = own_login("admin")
    page, form = window.page, "/admin/vault/vaultentry/add/"
    window.visit(form)
    page.locator("#id_name").fill("Typed in admin")
    page.locator("#id_secret").fill("correct horse")
    page.context.clear_cookies()
    window.button("Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Your login has ended")
    expect(page.locator("#id_secret")).to_have_value("correct horse")
    assert "correct horse" not in page.evaluate(STORED)

    page.reload()
    window.log_in("admin")
    window.button("Restore them").click()
    expect(page.locator("#id_name")).to_have_value("Typed in admin")
    assert server.api.results("/vault") == []

    page.locator("#id_secret").fill("correct horse")
    log_in_again(window, "admin")
    window.button("Save").dblclick()
    expect(page.locator("#main")).to_contain_text("was added successfully")
    page.wait_for_load_state()  # the message shows before the page's scripts drop the draft
    assert "Typed in admin" not in page.evaluate(STORED)
    (entry,) = server.api.results("/vault")
    server.api.ok("DELETE", f"/vault/{entry['id']}")


@pytest.mark.parametrize("width", [1280, 390])
def test_the_last_row_of_a_list_is_clear_of_the_bulk_bar(window_as, width):
    window = window_as("admin", viewport={"width": width, "height": 600})
    page = window.page
    window.visit("/admin/personas/persona/")
    page.locator("input.action-select").first.check()
    last = page.locator("#result_list tr:has(input.action-select)").last
    last.evaluate(
        "row => { for (let box = row; box; box = box.parentElement) box.scrollTop = box.scrollHeight; }"
    )
    row, bar = last.bounding_box(), page.locator("#changelist-actions").bounding_box()
    assert row["y"] + row["height"] <= bar["y"]
