from pathlib import Path

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.support.repositories import add_remote, commit, git, init, write

CHECK = "echo 'Running 2 tests'; grep -q fixed app.py || { echo 'FAILED test_total'; exit 1; }"


def test_a_blocked_landing_goes_back_and_then_lands_the_commit_that_was_shown(server, window_as):
    lab = server.lab
    folder = init(lab.trusted_folder("landed"), {"app.py": ""})
    bare = add_remote(folder, lab.root / "landed.git")
    server.api.ok("PATCH", f"/projects/{server.project(folder)['id']}", {"check_command": CHECK})
    agent = server.launch(path=folder, worktree=True)
    worktree = Path(agent.settle()["cwd"])
    commit(worktree, {"app.py": "broken"}, "Add the CSV export")
    commit(worktree, {"notes.txt": ""}, "Describe the export")
    write(worktree, {"draft.txt": ""})
    window = window_as("operator")
    window.visit(f"/sessions/{agent.id}?tab=work")
    section = window.page.get_by_role("region", name="Landing")
    submit = window.dialog.locator("[type=submit]")

    window.button("Land").click()
    expect(window.dialog.get_by_label("Message")).to_have_value("Add the CSV export\n\n- Describe the export")
    expect(submit).to_be_disabled()
    window.dialog.get_by_label("Land without 1 uncommitted file").check()
    assert serious_findings(window.page) == []
    submit.click()
    expect(window.dialog).to_have_count(0)
    expect(section).to_contain_text("FAILED test_total")
    assert serious_findings(window.page) == []
    section.get_by_role("button", name="Send back").click()
    expect(section).to_contain_text("Sent to the agent.")
    agent.settle()

    window.button("Land again").click()
    window.dialog.get_by_label("Land without 1 uncommitted file").check()
    commit(worktree, {"app.py": "fixed"}, "Fix the total")
    submit.click()
    expect(window.dialog).to_contain_text("nothing was queued")
    window.page.reload()
    expect(section).to_contain_text("It has new commits since.")
    window.button("Land again").click()
    submit.click()

    expect(section).to_contain_text("landed it on main")
    assert git(bare, "log", "--format=%s", "main") == "Add the CSV export\nBegin"
