"""Choosing a pool in the launcher."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.browser.test_launcher import open_launcher
from tests.support import repositories


def test_the_launcher_offers_a_pool_once_there_is_one_and_says_why_it_refuses(server, window_as):
    project = server.project(repositories.init(server.lab.folder("pooled"), {"a.txt": "one\n"}))
    window = window_as("operator")
    open_launcher(window)
    window.field("Project").select_option(str(project["id"]))
    expect(window.field("Pool")).to_have_count(0)
    fields = {
        "name": "Builds",
        "engine": "podman",
        "image": "agent",
        "command": ["/no/podman"],
        "max_size": 0,
    }
    pool = server.api.ok("POST", "/pools", fields)
    try:
        window.field("Pool").select_option(label="Builds (0 of 0)")

        expect(window.dialog.get_by_role("checkbox", name="Worktree")).to_be_checked()
        expect(window.dialog.get_by_role("checkbox", name="Sandbox Commands")).to_be_disabled()
        assert serious_findings(window.page) == []
        window.button("Launch Developer").click()
        expect(window.dialog).to_contain_text("The pool Builds is full")
    finally:
        server.api.ok("DELETE", f"/pools/{pool['id']}")
    expect(window.dialog).to_contain_text("Your pool is gone")
    server.api.ok("DELETE", f"/projects/{project['id']}")
