"""Choosing where a worktree starts, and its Shell tab."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.support.repositories import add_remote, commit, git, init


def test_a_forks_pull_request_from_the_launcher_to_its_shell(server, window_as):
    folder = init(server.lab.trusted_folder("forked"), {"app.py": "value = 0\n"})
    git(server.lab.root, "clone", add_remote(folder, server.lab.root / "forked.git"), "stranger")
    stranger = init(server.lab.root / "stranger")

    def publish(name):
        commit(stranger, {name: "x"})
        git(stranger, "push", "origin", "HEAD:refs/pull/7/head")
        return git(stranger, "rev-parse", "HEAD")[:12]

    first = publish("first")
    server.project(folder)
    window = window_as("operator")
    window.visit("/projects")
    window.page.locator(".rows > li", has_text="forked").get_by_role("button", name="Launch").click()
    expect(window.dialog.get_by_label("Worktree")).to_be_checked()
    expect(window.field("Base")).to_have_attribute("placeholder", "main")
    window.button("Pull request").click()
    window.field("Number or address").fill("#7")
    window.dialog.get_by_label(f"I have read commit {first}").check()
    assert serious_findings(window.page) == []

    second = publish("second")
    window.dialog.locator("[type=submit]").click()
    expect(window.dialog.get_by_role("alert")).to_contain_text("is not at the commit that you confirmed")
    window.dialog.get_by_label(f"I have read commit {second}").check()
    window.dialog.locator("[type=submit]").click()
    window.wait_for_keyboard()

    window.page.get_by_role("tab", name="Shell").click()
    shell = window.page.get_by_role("tabpanel", name="Shell")
    shell.locator(".terminal-view[data-live=true]").click()
    window.page.keyboard.type("echo $(ls) port-${#COMMANDER_PORT}\n")
    expect(shell).to_contain_text("app.py first second port-5")
    expect(shell).to_contain_text("Ports 2")
    window.page.reload()
    expect(shell).to_contain_text("app.py first second port-5")
    shell.locator(".terminal-view[data-live=true]").click()
    window.page.keyboard.type("exit\n")
    window.button("Start again").click()
    expect(shell.locator(".terminal-view[data-live=true]")).to_be_visible()

    tab, agent = server.api.results("/sessions")
    assert (tab["mode"], tab["status"], tab["worktree_id"]) == ("shell", "running", agent["worktree_id"])
    server.api.ok("POST", f"/sessions/{agent['id']}/stop")
    server.api.ok("DELETE", f"/worktrees/{agent['worktree_id']}")
    assert [session["id"] for session in server.api.results("/sessions")] == [agent["id"]]
