"""A person with one project and no team meets hosts, pools and budgets only by looking for them."""

import re

from playwright.sync_api import expect

from claude_code.program.scripted_model import ANSWER
from tests.browser.test_first_run import create_admin
from tests.support.repositories import init

ADVANCED = re.compile(r"\b(host|pool|budget)s?\b", re.IGNORECASE)
PAGES = {
    "/": ANSWER,
    "/inbox": ANSWER,
    "/work": "No changes",
    "/tasks": "New task",
    "/history": "The archive takes",
    "/usage": "By model",
    "/projects": "New project",
    "/accounts": "Default",
    "/vault": "New entry",
    "/profile": "Git name",
    "/admin/": "Personas",
    "/admin/personas/persona/developer/change/": "Permission mode",
    "/admin/core/project/add/": "Path",
}


def advanced_words(window, once_it_shows):
    body = window.page.locator("body")
    expect(body).to_contain_text(once_it_shows, use_inner_text=True)
    return [line for line in body.inner_text().splitlines() if ADVANCED.search(line)]


def test_nothing_speaks_of_hosts_pools_or_budgets_until_it_is_looked_for(commander, open_window):
    init(commander.lab.project, {"README.md": "A shop."})
    agent = commander.create(persona_id="developer", title="Say hello.")
    agent.launch(task="Say hello.", worktree=True)
    agent.settle()
    window = open_window(commander.url)
    window.page.goto(commander.setup_link())
    create_admin(window)

    found = {}
    for path, words in PAGES.items():
        window.visit(path)
        found[path] = advanced_words(window, words)
    for path, button, words in [
        ("/", "More", "API tokens"),
        ("/", "New session", "Branch name"),
        ("/tasks", "New task", "Agent"),
        ("/projects", "New project", "Folder"),
        ("/accounts", "Add account", "Config folder"),
    ]:
        window.visit(path)
        window.button(button).first.click()
        found[button] = advanced_words(window, words)
    window.visit(agent.path)
    found["session"] = advanced_words(window, "Queue")
    assert {place: lines for place, lines in found.items() if lines} == {}

    window.visit("/usage")
    window.button("More actions").click()
    expect(window.page.get_by_role("menuitem", name="Set a budget")).to_be_visible()
    window.visit("/admin/")
    window.page.locator("summary", has_text="More").click()
    expect(window.page.locator("details a")).to_contain_text(["Budgets", "Hosts", "Pools"])

    commander.api.ok("POST", "/budgets", {"usd": 5, "period": "daily"})
    window.page.reload()
    assert set(advanced_words(window, "Personas")) == {"Budgets"}
