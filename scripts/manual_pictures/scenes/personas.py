"""The pictures of docs/guides/personas."""

import contextlib

from playwright.sync_api import Locator, Page, expect

from scripts import demo_evaluation, demo_examples
from scripts.manual_pictures.scenes import shared
from scripts.manual_pictures.stage import Stage, press, showing, showing_admin
from tests.mcp.servers import ProtectedServer, small_server

DEVELOPER = "personas/persona/developer/change/"


def _persona_tab(page: Page, name: str) -> Locator:
    page.set_viewport_size({"width": 1400, "height": 820})
    body = showing_admin(page, DEVELOPER, "What would launch")
    page.locator("#tabs-items").get_by_text(name).click()
    return body


def personas(stage: Stage, page: Page) -> Locator:
    page.set_viewport_size({"width": 1400, "height": 900})
    return showing_admin(page, "personas/persona/reviewer/change/", "--model")


def persona_history(stage: Stage, page: Page) -> Locator:
    prompt = stage.call("GET", "/personas/tester")["current_prompt"]
    prompt = f"{prompt.rstrip()}\n\nAlways test an empty cart, and a discount of 100%."
    stage.call("PATCH", "/personas/tester", current_prompt=prompt, note="Cover the edge cases")
    body = showing_admin(page, "personas/persona/tester/change/", "History")
    page.get_by_role("link", name="History").click()
    expect(body).to_contain_text("Cover the edge cases")
    return body


def skills_and_agents(stage: Stage, page: Page) -> Locator:
    packs = [{"skill_pack_slug": slug} for slug in demo_examples.SKILLS]
    stage.rows("/skill-packs")
    stage.call("PUT", "/personas/developer/skills", skill_packs=packs)
    return _persona_tab(page, "Skill")


def tunables(stage: Stage, page: Page) -> Locator:
    config = {"effort": "high", "allowed_tools": ["Bash(npm test:*)"]}
    stage.call("PUT", "/cc/config/persona/developer", config=config)
    return _persona_tab(page, "Claude Code settings")


def mcp(stage: Stage, page: Page) -> Locator:
    reads, destroys = {"readOnlyHint": True}, {"destructiveHint": True}
    tools = {"get_issue": reads, "search_issues": reads, "add_comment": {}, "delete_issue": destroys}
    program = stage.lab.write(
        "tracker-mcp", f"#!/bin/sh\nexec {small_server(stage.lab, tools)}\n", mode=0o755
    )
    stage.call("POST", "/mcp/local", slug="tracker", name="Tracker", command=str(program))
    page.set_viewport_size({"width": 1280, "height": 900})
    body = showing_admin(page, "mcp/mcpserver/", "tracker")
    page.get_by_role("link", name="tracker", exact=True).click()
    press(page, "Test")
    expect(body).to_contain_text("delete_issue")
    return body


def connections(stage: Stage, page: Page) -> Locator:
    notes = stage.cleanup.enter_context(contextlib.closing(ProtectedServer(stage.lab.root / "notes.log")))
    stage.call("POST", "/mcp/local", slug="notes", name="Notes", **notes.fields)
    [server] = stage.rows("/mcp/connections")
    sign_in = stage.call("POST", "/mcp/sign-ins", server_id=server["server_id"])
    stage.call("POST", "/mcp/connections", address=notes.consent(sign_in["url"], "demo"))
    return showing(page, "/connections", "Connected")


def integrations(stage: Stage, page: Page) -> Locator:
    shared.forge(stage)
    [integration] = stage.rows("/integrations")
    body = showing_admin(page, f"vault/integration/{integration['id']}/change/", "Gitea")
    press(page, "Test")
    expect(body).to_contain_text("Signed in as")
    return body


def scorecards(stage: Stage, page: Page) -> Locator:
    shared.landed(stage)
    body = showing_admin(page, DEVELOPER, "Chart")
    page.get_by_role("link", name="Chart").click()
    expect(body).to_contain_text("too few to tell")
    return body


def evaluations(stage: Stage, page: Page) -> Locator:
    [evaluation] = stage.rows(f"/personas/{demo_evaluation.PERSONA['id']}/evaluations")
    stage.wait(lambda: stage.call("GET", f"/evaluations/{evaluation['id']}")["finished_at"], "the evaluation")
    page.set_viewport_size({"width": 1280, "height": 900})
    return showing_admin(page, f"evaluations/evaluation/{evaluation['id']}/change/", "Better")


def governance(stage: Stage, page: Page) -> Locator:
    body = showing_admin(page, "", "Governance")
    page.get_by_role("link", name="Governance").first.click()
    expect(body).to_contain_text("Add a source")
    return body


SCENES = [
    personas,
    persona_history,
    skills_and_agents,
    tunables,
    mcp,
    connections,
    integrations,
    scorecards,
    evaluations,
    governance,
]
