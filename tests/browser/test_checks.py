from pathlib import Path

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.support.repositories import init, write


def test_a_check_is_set_run_followed_and_its_failure_sent(server, window_as):
    folder = init(server.lab.trusted_folder("verified"), {"check.sh": "exit 0\n", ".gitignore": "gate\n"})
    agent = server.launch(path=folder, worktree=True)
    cwd = Path(agent.row()["cwd"])
    waiting = "timeout 60 sh -c 'until test -e gate; do sleep 0.1; done'"
    write(cwd, {"check.sh": f"echo '<b>begun</b>'; {waiting}; echo 1 failed; exit 1"})
    window = window_as("operator")
    window.visit("/projects")
    window.page.locator(".rows > li", has_text="verified").get_by_role("button", name="Edit").click()
    window.field("Check command").fill("sh check.sh")
    window.dialog.get_by_label("Check after each turn").check()
    window.dialog.get_by_label("A failure goes back").select_option("2")
    window.button("Save").click()
    expect(window.dialog).to_have_count(0)

    window.visit(f"/sessions/{agent.id}?tab=work")
    section = window.page.get_by_role("region", name="Check", exact=True)
    expect(section).to_contain_text("This work edits its own check: check.sh")
    window.button("Run check").click()
    expect(section).to_contain_text("<b>begun</b>")
    expect(window.button("Stop check")).to_be_visible()
    (cwd / "gate").touch()
    expect(section).to_contain_text("The check exited with code 1.")
    assert serious_findings(window.page) == []

    window.button("Send to agent").click()
    expect(section).to_contain_text("Sent to the agent")
    agent.settle()
    assert "> 1 failed" in server.lab.model.turns()[-1].prompts[-1]
