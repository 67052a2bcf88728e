"""Single sign-on through a real Gitea, and the Profile page."""

import socket
import uuid

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

from tests.browser.accessibility import serious_findings
from tests.support.commander import Terminal
from tests.support.gitea import PASSWORD
from tests.support.waiting import wait_for


@pytest.fixture
def team(gitea):
    """A team with no member yet, in an organisation of its own. Gives its group's name and its API path."""
    name = f"acme-{uuid.uuid4().hex[:6]}"
    gitea.robot.ok("POST", "/orgs", username=name, visibility="private")
    made = gitea.robot.ok("POST", f"/orgs/{name}/teams", name="dev", permission="read", units=["repo.code"])
    return f"{name}:dev", f"/teams/{made['id']}"


@pytest.fixture
def signing_on(make_commander, gitea, team):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        wanted = {
            "redirect_uris": [f"http://127.0.0.1:{port}/login/sso/callback"],
            "confidential_client": True,
        }
        client = gitea.robot.ok("POST", "/user/applications/oauth2", name="Commander", **wanted)
    variables = {
        "ISSUER": gitea.url,
        "NAME": "Gitea",
        "CLIENT_ID": client["client_id"],
        "CLIENT_SECRET": client["client_secret"],
        "OPERATOR_GROUPS": team[0],
        "ADMIN_GROUPS": team[0].replace(":dev", ":owners"),
        "RECHECK_S": "1",
    }
    env = {f"COMMANDER_OIDC_{name}": value for name, value in variables.items()}
    commander = make_commander(env=env | {"COMMANDER_PASSWORDS": "off"})
    commander.port = port
    yield commander.start()
    assert "Traceback" not in commander.output()


def consent(window, username):
    window.page.locator("#user_name").fill(username)
    window.page.locator("#password").fill(PASSWORD)
    window.keyboard.press("Enter")
    window.page.locator("#authorize-app").click()


def test_a_group_gives_a_role_and_takes_it_away(signing_on, open_window, gitea, team):
    commander, membership = signing_on, f"{team[1]}/members/ann"
    window = open_window(commander.url)
    window.visit("/profile")
    expect(window.field("Password")).to_have_count(0)
    window.link("Continue with Gitea").click()
    consent(window, "ann")
    expect(window.page.get_by_text("You are in no group")).to_be_visible()
    window.page.reload()
    expect(window.page.get_by_text("too long ago")).to_be_visible()

    gitea.robot.ok("PUT", membership)
    window.visit("/profile")
    window.link("Continue with Gitea").click()
    expect(window.page.locator(".sidebar-user")).to_contain_text("annoperator")
    expect(window.field("Git email")).to_have_value("ann@example.invalid")
    window.field("Git name").fill("Ann Lee")
    window.field("Forge address").fill(gitea.url)
    window.field("Forge token").fill("made-up-token")
    window.button("Save").click()
    expect(window.page.get_by_text("Saved", exact=True)).to_be_visible()
    expect(window.field("Forge token")).to_have_value("")
    assert "made-up-token" not in window.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert serious_findings(window.page) == []
    token = commander.run("token", "ann").stdout.strip()
    script, events = commander.client(token), Terminal(commander.socket("/ws/events", token=token))
    assert script.ok("GET", "/me")["git_name"] == "Ann Lee"

    gitea.robot.ok("DELETE", membership)
    expect(window.link("Continue with Gitea")).to_be_visible()
    assert script.get("/me").status_code == 403
    with pytest.raises(ConnectionClosed, match="4401"):
        events.expect("nothing")

    gitea.robot.ok("PUT", membership)
    wait_for(lambda: script.get("/me").is_success, "the role to return")
    [grant] = [one for one in commander.api.results("/audit") if one["action"] == "user.create"]
    assert grant["details"]["issuer"] == gitea.url


def test_an_admin_is_let_in_from_the_command_line_and_links_their_sign_in(signing_on, open_window):
    commander = signing_on
    window = open_window(commander.url)
    window.page.goto(commander.run("admit", "boss").stdout.strip())
    window.button("Log in").click()
    expect(window.page.locator(".sidebar-user")).to_contain_text("bossadmin")
    commander.api.ok("POST", "/accounts", {"name": "Ann's Max", "owner": "robot"})
    commander.api.ok("POST", "/accounts", {"name": "My Max", "owner": "boss"})
    window.visit("/accounts")
    expect(window.page.get_by_text("Private to robot")).to_be_visible()
    window.visit("/profile")
    expect(window.field("Default account").locator("option")).to_have_text(
        ["The machine's default", "Default", "My Max"]
    )

    window.button("Link").click()
    consent(window, "robot")
    expect(window.page.get_by_text("Linked", exact=True)).to_be_visible()
    window.button("Log out").click()
    window.link("Continue with Gitea").click()
    expect(window.page.locator(".sidebar-user")).to_contain_text("bossadmin")

    def doctor(**changed):
        script = "from people.sign_on import checks; print(*checks.run())"
        return commander.run("shell", "--command", script, env=commander.env | changed).stdout

    assert "state='ok'" in doctor()
    assert "CLIENT_SECRET" in doctor(COMMANDER_OIDC_CLIENT_SECRET="wrong")
