"""A workflow from admin's editor to its run's page."""

from playwright.sync_api import expect

from tests.support import repositories
from tests.workflows.running import REVIEW, Run, does, judges


def test_an_admin_writes_a_workflow_and_an_operator_runs_and_approves_it(server, window_as):
    folder = repositories.init(server.lab.trusted_folder("tills"), {"README.md": "Tills.\n"})
    project = server.project(folder)
    server.api.ok("PATCH", f"/projects/{project['id']}", {"check_command": "test -f till.txt"})
    server.lab.model.tasks |= {
        "Add a till to the shop": does(
            "touch till.txt", "I added **the till**, with a test of an empty drawer."
        ),
        REVIEW: judges("approve", "No defects found. I did not check rounding in other currencies."),
    }
    admin = window_as("admin")
    admin.visit("/admin/workflows/workflow/add/")
    steps = admin.page.locator(".step")
    admin.page.locator("#id_name").press_sequentially("Tills")
    for label in ("A person approves", "Land", "A persona reviews"):
        admin.button(label).click()
    steps.nth(3).get_by_label("Its task").fill("Read it <twice>.")
    steps.nth(3).get_by_label("Move up").click()
    steps.last.get_by_label("Remove").click()
    admin.page.locator("[name=_continue]").click()
    expect(admin.page.get_by_text("was added successfully")).to_be_visible()
    server.api.ok("PATCH", "/workflows/tills", {"max_rounds": 5})
    steps.first.get_by_label("Its task").fill("Build it.")
    admin.page.locator("[name=_save]").click()
    expect(admin.page.get_by_text("was changed successfully")).to_be_visible()
    saved = server.api.ok("GET", "/workflows/tills")
    assert (saved["max_rounds"], saved["steps"]) == (
        5,
        [
            {"persona_id": "developer", "task": "Build it."},
            {"check": True},
            {"persona_id": "reviewer", "task": "Read it <twice>.", "verdict": True},
            {"approve": True},
        ],
    )

    window = window_as("operator")
    window.visit("/workflows")
    window.button("Start Tills").click()
    window.field("Task").fill("Add a till to the shop")
    window.field("Project").select_option(str(project["id"]))
    window.button("Start").click()
    window.page.wait_for_url("**/workflows/*")
    run = Run(server, int(window.page.url.rpartition("/")[2]))
    run.card()
    expect(window.page.get_by_text("No defects found.")).to_be_visible()
    expect(window.button("Approve")).to_have_attribute("aria-disabled", "false")
    window.button("Approve").click()
    expect(window.page.get_by_text("decided by operator")).to_be_visible()
    expect(window.button("Retry")).to_be_visible()
    window.link("Tills").click()
    expect(window.page.get_by_role("region", name="Ended")).to_contain_text("Add a till to the shop")
    server.api.ok("DELETE", "/workflows/tills")
    server.lab.model.tasks.pop(REVIEW)
