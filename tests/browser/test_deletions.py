from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings


def test_removing_a_project_names_what_goes_with_it_and_keeps_the_list_current(server, window_as):
    api, project = server.api, server.project(server.lab.folder("doomed"))
    session = api.ok("POST", f"/projects/{project['id']}/sessions", {"title": "Checkout"})
    api.ok("POST", f"/sessions/{session['id']}/prompts", {"text": "Mend <b>the</b> cart"})
    window = window_as("operator")
    window.visit("/projects")

    window.page.locator(".rows > li", has_text="doomed").get_by_role("button", name="Remove").click()
    deleted = window.dialog.get_by_role("region", name="Also deleted")
    expect(deleted).to_contain_text("Mend <b>the</b> cart")
    api.ok("POST", "/tasks", {"project_id": project["id"], "task_owner": "dev", "text": "Ship it"})
    expect(deleted).to_contain_text("Queued tasks (1)Ship it")
    assert serious_findings(window.page) == []

    window.dialog.locator("[type=submit]").click()
    expect(window.page.locator(".rows > li", has_text="doomed")).to_have_count(0)
