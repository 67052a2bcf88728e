"""The pictures of docs/guides/agents."""

from playwright.sync_api import Locator, Page, expect

from claude_code.program.scripted_model import text, tool
from scripts.manual_pictures.scenes import shared
from scripts.manual_pictures.stage import Stage, press, showing

BROKEN_CART = """<main style="width: 320px; padding: 8px 24px; font: 16px sans-serif; background: #fdf6ec">
  <h2>Your cart</h2><p>Mug: 9.50</p><p>Teapot: 24.00</p>
  <p><b>Total: 33.50</b><button style="margin-left: -28px; padding: 8px 20px">Check out</button></p>
</main>"""


def _wait_for_the_demos_agents(stage: Stage) -> None:
    shared.rounding(stage)
    stage.wait(lambda: len(stage.rows("/approvals")) >= 3, "the demo's requests")


def wall(stage: Stage, page: Page) -> Locator:
    _wait_for_the_demos_agents(stage)
    page.set_viewport_size({"width": 1400, "height": 860})
    showing(page, "/", "Search scans every product")
    return page.locator("body")


def inbox(stage: Stage, page: Page) -> Locator:
    _wait_for_the_demos_agents(stage)
    page.set_viewport_size({"width": 1180, "height": 1000})
    return showing(page, "/inbox", "Where should saved carts be kept?")


def console(stage: Stage, page: Page) -> Locator:
    session = shared.rounding(stage)
    showing(page, f"/sessions/{session['id']}?tab=terminal", "rounded to whole cents")
    return page.locator("body")


def sessions(stage: Stage, page: Page) -> Locator:
    dialog = shared.launcher(page, "Upgrade the test runner")
    dialog.get_by_label("Sandbox").first.check()
    return dialog


def turns(stage: Stage, page: Page) -> Locator:
    path = f"/sessions/{stage.session('Review the checkout')['id']}"
    for prompt in ("Now add tests", "Update the changelog"):
        stage.call("POST", f"{path}/prompts", text=prompt)
    main = showing(page, f"{path}?tab=conversation", "Looking for other users")
    main.get_by_role("button", name="Queue").first.click()
    expect(main).to_contain_text("Update the changelog")
    return main


def prompt_library(stage: Stage, page: Page) -> Locator:
    return showing(page, "/prompts", "Draft release notes")


def screenshots(stage: Stage, page: Page) -> Locator:
    page.set_content(BROKEN_CART)
    image = page.locator("main").screenshot()
    showing(page, f"/sessions/{shared.rounding(stage)['id']}?tab=conversation", "whole cents")
    with page.expect_file_chooser() as chooser:
        press(page, "Send an image")
    chooser.value.set_files({"name": "cart.png", "mimeType": "image/png", "buffer": image})
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox").last.fill("This button overlaps the total")
    return dialog


def rules(stage: Stage, page: Page) -> Locator:
    _wait_for_the_demos_agents(stage)
    page.goto("/inbox")
    page.get_by_role("button", name="Always, in this project").first.click(delay=100)
    stage.wait(lambda: stage.rows("/rules"), "the rule")
    return showing(page, "/rules", "./check.sh")


def lifecycle(stage: Stage, page: Page) -> Locator:
    notes = {"RETURNS.md": "# Returns\n\nA customer may return an order within 30 days.\n"}
    session = stage.finish("Write the returns policy", notes, "The policy is in `RETURNS.md`.")
    stage.call("POST", f"/sessions/{session['id']}/stop")
    page.set_viewport_size({"width": 1180, "height": 620})
    main = showing(page, f"/sessions/{session['id']}?tab=conversation", "The policy is in")
    press(page, "Other ways to go on")
    return main


def children(stage: Stage, page: Page) -> Locator:
    lead = {"name": "Lead", "emoji": "🧭", "current_prompt": "Split the task, and lead its parts."}
    stage.call("POST", "/personas", id="lead", commander_tools=True, **lead)
    parts = {"Write the CSV export": "developer", "Test the CSV export": "tester"}
    for title in parts:
        stage.lab.model.tasks[f"{title}."] = [[text("My part is done.")]]
    script = [
        *(
            [tool("mcp__commander__start_child", task=f"{title}.", title=title, persona=persona)]
            for title, persona in parts.items()
        ),
        [tool("mcp__commander__wait_for_children")],
        [text("Both children have finished: the export is written and tested.")],
    ]
    path = stage.launch("Ship the export", script, "lead")
    stage.wait(lambda: any(turn["outcome"] for turn in stage.rows(f"{path}/turns")), "the lead's answer")
    showing(page, f"{path}?tab=conversation", "Both children have finished")
    return page.locator("body")


SCENES = [wall, inbox, console, sessions, turns, prompt_library, screenshots, rules, lifecycle, children]
