"""The pictures of docs/guides/team."""

import time

from playwright.sync_api import Locator, Page, expect

from claude_code.program.scripted_model import text
from scripts.manual_pictures.scenes import shared
from scripts.manual_pictures.stage import Stage, press, showing


def accounts(stage: Stage, page: Page) -> Locator:
    """The scripted model reports a quota as the API does for a subscription."""
    login = stage.lab.account_env | {"CLAUDE_CODE_OAUTH_TOKEN": "made-up-login"}
    del login["ANTHROPIC_AUTH_TOKEN"]
    account = stage.call("POST", "/accounts", name="Second subscription", env=login)
    state = {"hasCompletedOnboarding": True, "projects": stage.lab.cli_state["projects"]}
    stage.lab.write(f"{account['config_dir']}/.claude.json", state)
    now = int(time.time())
    quota = {
        "status": "allowed",
        "5h-utilization": 0.42,
        "5h-reset": now + 2 * 3600,
        "7d-utilization": 0.17,
        "7d-reset": now + 4 * 86_400,
    }
    stage.lab.model.response_headers = {
        f"anthropic-ratelimit-unified-{name}": str(value) for name, value in quota.items()
    }
    stage.launch("List the open orders", [[text("There are none.")]], account_id=account["id"])
    main = showing(page, "/accounts", "42%")
    stage.lab.model.response_headers = {}
    return main


def people(stage: Stage, page: Page) -> Locator:
    stage.call("PATCH", "/me", git_name="Demo", git_email="demo@example.com")
    return showing(page, "/profile", "Profile")


def budgets(stage: Stage, page: Page) -> Locator:
    shared.past_month(stage)
    stage.call("POST", "/budgets", usd=200, period="monthly", project_id=stage.project_id)
    stage.call("POST", "/budgets", usd=20, period="daily", user="demo")
    return showing(page, "/usage", "$200", selector="section:has(h2:text('Budgets'))")


def sign_on(stage: Stage, page: Page) -> Locator:
    provider = {
        "COMMANDER_OIDC_ISSUER": shared.forge(stage).url,
        "COMMANDER_OIDC_NAME": "Gitea",
        "COMMANDER_OIDC_CLIENT_ID": "commander",
        "COMMANDER_OIDC_OPERATOR_GROUPS": "shop:developers",
    }
    server = shared.new_server(stage)
    server.kill()
    server.env |= provider
    server.start()
    page = stage.new_visitor()
    page.set_viewport_size({"width": 760, "height": 660})
    return showing(page, f"{server.url}/login", "Continue with Gitea", selector="body")


def editing(stage: Stage, page: Page) -> Locator:
    page.goto("/projects")
    press(page, "Edit Demo project")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Check command").fill("./check.sh --all")
    project = f"/projects/{stage.project_id}"
    stage.call("PATCH", project, check_command="./check.sh --quick")
    press(dialog, "Save")
    expect(dialog).to_contain_text("Use theirs")
    return dialog


def vault(stage: Stage, page: Page) -> Locator:
    return showing(page, "/vault", "Staging database")


SCENES = [accounts, people, budgets, sign_on, editing, vault]
