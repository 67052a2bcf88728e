import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.window import PASSWORD, Window
from tests.support.commander import Commander
from tests.support.lab import CHECKOUT, QUIET_CLI, Lab

PATIENCE_MS = 30_000
# Without WebGL the terminal's text is in the DOM, where a test can read it.
FLAGS = ["--disable-gpu", "--disable-3d-apis", "--disable-quic"]
CREATE_USERS = f"""
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from core import roles
password = make_password({PASSWORD!r})
for role in ("viewer", "operator", "admin"):
    roles.set_role(actor="test", user=User.objects.create(username=role, password=password), role=role)
"""


# Not for the whole run: while Playwright's event loop exists, Django refuses to use the database.
@pytest.fixture(scope="package")
def browser():
    if not (CHECKOUT / "commander_site/static/console/main.js").exists():
        pytest.fail("The console is not built. Run scripts/test, or `npm run build` in console/.")
    on_path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    executable = os.environ.get("COMMANDER_TEST_CHROMIUM") or on_path
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=FLAGS)


@pytest.fixture
def open_window(browser):
    """Opens a logged-out window. The test fails on a script error, a CSP violation or a server fault."""
    windows = []

    def open_one(url, **options):
        options.setdefault("viewport", {"width": 1280, "height": 800})
        options.setdefault("reduced_motion", "reduce")  # with no GPU, a spinner keeps a core busy
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        context.set_default_timeout(PATIENCE_MS)
        windows.append(Window(context, url))
        return windows[-1]

    yield open_one
    for window in windows:
        window.page.context.close()
    assert [fault for window in windows for fault in window.faults] == []


@pytest.fixture(scope="package")
def shared_server(forks):
    lab = Lab()
    lab.write("home/.bash_profile", "".join(f"export {name}={value}\n" for name, value in QUIET_CLI.items()))
    server = Commander(lab, forks=forks)
    try:
        created = server.run("shell", "--command", CREATE_USERS)
        assert created.returncode == 0, created.stderr
        yield server.start().use_scripted_model()
    finally:
        server.close()
        lab.close()


@pytest.fixture
def server(shared_server):
    """One server for most tests, with a user named after each role. A test starts with no session."""
    earlier_output = shared_server.output()
    yield shared_server
    for session in shared_server.api.results("/sessions"):
        if session["status"] == "running":
            shared_server.api.ok("POST", f"/sessions/{session['id']}/stop")
        shared_server.api.ok("DELETE", f"/sessions/{session['id']}")
    output = shared_server.output().removeprefix(earlier_output)
    assert "Traceback" not in output, output


@pytest.fixture(scope="package")
def logins():
    """Each role's cookies, kept because checking a password is slow by design."""
    return {}


@pytest.fixture
def window_as(server, open_window, logins):
    operators = {}

    def open_as(role, **options):
        window = open_window(server.url, storage_state=logins.get(role), **options)
        if role not in logins:
            window.visit("/login")
            window.log_in(role)
            window.page.wait_for_url(f"{server.url}/")
            logins[role] = {"cookies": window.page.context.cookies()}
        if role != "viewer":
            operators[role] = window
        return window

    yield open_as
    for window in operators.values():
        window.forget_launch_choices()


@pytest.fixture
def shell(server):
    return server.launch(mode="shell")


@pytest.fixture
def at_shell(window_as, shell):
    """An operator's window, with the keyboard in a shell."""
    window = window_as("operator")
    window.open_terminal(shell.id)
    window.run("PS1='> '; clear; echo ready-$((1 + 1))")
    window.shows("ready-2")
    return window
