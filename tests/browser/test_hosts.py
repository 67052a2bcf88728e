"""From adding a host to losing it, in the browser."""

import contextlib

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.browser.conftest import CREATE_USERS
from tests.browser.test_launcher import open_launcher
from tests.hosts.bare import Bare


def test_an_admin_adds_a_host_works_on_it_and_declares_it_lost(commander, open_window):
    commander.run("shell", "--command", CREATE_USERS).check_returncode()
    commander.project()
    commander.api.ok("POST", "/vault", {"name": "Deploy key", "secret": "made-up"})
    window = open_window(commander.url)
    page = window.page
    window.visit("/login")
    window.log_in("admin")
    window.button("More").click()
    expect(window.link("Accounts")).to_be_visible()
    expect(window.link("Hosts")).to_have_count(0)

    with contextlib.closing(Bare(commander)) as host:
        window.visit("/admin/core/host/add/")
        page.locator("[name=name]").fill("build")
        page.locator("[name=command]").fill(host.command)
        page.get_by_label("Deploy key").check()
        page.locator("[name=_save]").click()
        checks = page.get_by_role("list", name="Checks of build")
        expect(checks).to_contain_text("Add one on the Accounts page")
        expect(page.get_by_text("granted Deploy key")).to_be_visible()
        assert serious_findings(page) == []

        window.button("More").click()
        window.link("Accounts").click()
        window.button("Add account").click()
        window.field("Name").fill("Builder")
        window.field("Machine").select_option(label="build")
        window.field("Config folder").fill("~/claude-config")
        # With a token, which the page would otherwise ask Anthropic's login for.
        host.lab.write("home/claude-config/settings.json", {"env": host.lab.account_env})
        window.button("Add and log in").click()
        expect(page.get_by_text(str(host.lab.config_dir))).to_be_visible()

        window.button("More").click()
        window.link("Projects").click()
        window.button("New project").click()
        window.field("Machine").select_option(label="build")
        window.dialog.get_by_role("button", name=str(host.lab.project)).click()
        expect(window.dialog).to_have_count(0)
        open_launcher(window)
        window.field("Project").select_option(label="project on build")
        expect(window.field("Account").locator("option")).to_have_text(["Builder"])
        window.button("Launch Developer").click()
        expect(page.get_by_title("Host")).to_have_text("build")
        window.shows("Claude Code")

        host.cut()
        expect(page.get_by_text("build is offline")).to_be_visible()
        window.button("Stop").click()
        expect(page.get_by_text("stopped as soon as the host is back")).to_be_visible()
        page.locator(".session-notices").get_by_role("link", name="Hosts").click()
        expect(page.get_by_text("No route to host")).to_be_visible()
        window.button("More for build").click()
        page.get_by_role("menuitem", name="Declare lost").click()
        expect(window.dialog).to_contain_text("This ends 1 session")
        window.button("Declare lost").click()
        expect(page.get_by_text("Lost", exact=True)).to_be_visible()

        host.restore()
        window.button("Connect again").click()
        expect(page.get_by_text("Online", exact=True)).to_be_visible()
