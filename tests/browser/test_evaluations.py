"""From landed work to a case, an evaluation of unsaved text, and its report."""

from playwright.sync_api import expect

from tests.support import repositories
from tests.support.waiting import wait_for
from tests.workflows.running import does


def test_an_admin_saves_landed_work_as_a_case_and_evaluates_unsaved_text(server, window_as):
    folder = repositories.init(server.lab.trusted_folder("scales"), {"README.md": "Scales.\n"})
    api, project = server.api, server.project(folder)
    api.ok("PATCH", f"/projects/{project['id']}", {"check_command": "sh tests/scales.sh"})
    api.ok("POST", "/personas", {"id": "weigher", "name": "Weigher", "current_prompt": "You weigh."})
    server.lab.model.tasks |= {
        "Add the scales": does(
            "echo Grams > scales.txt; mkdir tests; echo 'grep Grams scales.txt' > tests/scales.sh"
        ),
        "Use ounces.\n\nYour task:\nAdd the scales": does("echo Ounces > scales.txt", "It weighs <ounces>."),
    }
    agent = server.launch(
        "weigher", path=folder, task="Add the scales", worktree=True, sandbox_auto_allow=True
    )
    worktree_id = agent.settle()["worktree_id"]
    api.ok("POST", f"{agent.path}/commit", {"message": "Add the scales"})
    api.ok("POST", f"/worktrees/{worktree_id}/land", {"message": "Add the scales"})
    wait_for(lambda: api.ok("GET", f"/worktrees/{worktree_id}")["state"] == "landed", "it to land", 60)

    admin = window_as("admin")
    page = admin.page
    admin.visit("/work")
    page.locator(f"a[href$='worktree={worktree_id}']").click()
    expect(page.locator("#id_hidden_paths")).to_have_value("tests/scales.sh")
    expect(page.locator("#id_task")).to_have_value("Add the scales")
    page.locator("[name=_save]").click()
    expect(page.get_by_text("was added successfully")).to_be_visible()

    admin.visit("/admin/personas/persona/weigher/change/")
    page.locator("#id_current_prompt").fill("You weigh.\nUse ounces.")
    with page.expect_popup() as opened:
        admin.button("Evaluate…").click()
    plan = opened.value
    expect(plan.get_by_text("too few cases for any verdict")).to_be_visible()
    plan.locator("#id_repeats").fill("1")
    expect(plan.locator(".figures dd").first).to_have_text("2")
    plan.get_by_role("button", name="Start the evaluation").click()
    expect(plan.locator(".verdict")).to_have_text("Not enough evidence", timeout=90_000)
    plan.get_by_role("link", name="Run 1: Failed").click()
    expect(plan.get_by_role("region", name="v1")).to_contain_text("+Grams")
    expect(plan.get_by_role("region", name="New text")).to_contain_text("It weighs <ounces>.")
    assert api.ok("GET", "/personas/weigher")["current_prompt"] == "You weigh."
