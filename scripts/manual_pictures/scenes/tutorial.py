"""The pictures of docs/tutorial.md."""

from playwright.sync_api import Locator, Page, expect

from scripts.manual_pictures.scenes import shared
from scripts.manual_pictures.stage import Stage, press, showing


def first_run(stage: Stage, page: Page) -> Locator:
    page.set_viewport_size({"width": 760, "height": 720})
    showing(page, shared.new_server(stage).setup_link(), "Create admin")
    page.get_by_label("Username").fill("admin")
    return page.locator("body")


def add_project(stage: Stage, page: Page) -> Locator:
    # It logs in to another server on the same host, so it needs cookies of its own.
    page = stage.new_visitor()
    page.goto(shared.new_server(stage).setup_link())
    page.get_by_label("Username").fill("admin")
    for field in page.get_by_label("Password").all():
        field.fill(stage.demo.password)
    press(page, "Create admin")
    expect(page.get_by_role("button", name=str(shared.new_server(stage).lab.project)).first).to_be_visible()
    return page.locator("body")


def launcher(stage: Stage, page: Page) -> Locator:
    return shared.launcher(page, "Add a CONTRIBUTING.md that says how to run the tests")


SCENES = [first_run, add_project, launcher]
