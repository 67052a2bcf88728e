from pathlib import Path

from playwright.sync_api import expect

from claude_code.program.scripted_model import text, tool
from tests.browser.accessibility import serious_findings
from tests.support.repositories import commit, git, init, write

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def test_a_conflict_shows_on_the_wall_and_landed_work_is_cleaned_up(server, window_as):
    folder = init(server.lab.trusted_folder("contested"), {"app.py": "value = 0\n", ".gitignore": "*.log\n"})
    options = {"path": folder, "worktree": True, "permission_mode": "acceptEdits"}
    first, second = server.launch(**options), server.launch(**options)
    for agent, title in ((first, "Raise the value"), (second, "Lower the value")):
        server.api.ok("PATCH", agent.path, {"title": title})
    one, other = (Path(agent.settle()["cwd"]) for agent in (first, second))
    window = window_as("operator")
    window.visit("/")

    for agent, top in ((first, one), (second, other)):
        edit = tool("Write", file_path=str(top / "limits.py"), content=f"limit = {agent.id}\n")
        server.lab.model.scripts[f"edit{agent.id}"] = [[edit], [text("I set the limit.")]]
        agent.send(f"RUN:edit{agent.id}")

    tile = window.page.get_by_role("region", name="Lower the value")
    warning = tile.get_by_role("link", name="Conflict in limits.py with “Raise the value”")
    expect(warning).to_be_visible()
    warning.click()
    expect(window.page.get_by_role("region", name="Conflicts")).to_contain_text("limits.py")

    commit(one, {})
    write(one, {"run.log": "noise\n"})
    git(folder, "merge", "--squash", git(one, "branch", "--show-current"))
    git(folder, "commit", "--message", "Raise the value")
    window.link("Work").click()
    row = window.page.get_by_role("listitem", name="Lower the value")
    expect(row).to_contain_text("Conflict in limits.py with main")
    assert serious_findings(window.page) == []
    row.get_by_role("button", name="Ask to rebase").click()
    second.wait(
        lambda: "git rebase main" in server.lab.model.turns()[-1].prompts[-1], "the request to rebase"
    )

    phone = window_as("operator", **PHONE)
    phone.visit("/inbox")
    expect(phone.page.get_by_role("article", name="Raise the value")).to_contain_text("Landed on main")
    phone.visit("/work?q=value")
    landed = phone.page.get_by_role("region", name="Landed")
    expect(landed).to_contain_text("Raise the value")
    assert phone.page.evaluate("document.documentElement.scrollWidth") == 390
    landed.get_by_role("button", name="Clean up").tap()
    phone.button("Remove 1 worktree").tap()
    expect(phone.dialog).to_contain_text("1 ignored item would be lost: run.log")
    assert first.row()["status"] == "running"
    phone.dialog.get_by_label("Raise the value").check()
    phone.button("Discard and remove 1 worktree").tap()

    expect(window.page.get_by_role("listitem", name="Raise the value")).to_have_count(0)
    assert (first.row()["status"], first.row()["archived"], one.exists()) == ("stopped", True, False)
