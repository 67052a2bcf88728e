from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from claude_code.program.scripted_model import error, text
from node.shell import sandbox
from tests.browser.accessibility import serious_findings
from tests.support.commander import Agent
from tests.support.repositories import add_remote, git, init, write

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
ODD_NAME = "<img src=x onerror=alert(1)>.txt"


def test_comments_from_a_desktop_and_a_phone_each_reach_the_agent_as_one_prompt(server, window_as):
    lab = server.lab
    folder = init(lab.trusted_folder("reviewed"), {"app.py": "def total(items):\n    return 0\n"})
    agent = server.launch(path=folder)
    long_file = "".join(f"const line{number} = {number};\n" for number in range(1, 5001))
    write(
        folder, {"app.py": "def total(items):\n    return sum(items)\n", "long.js": long_file, ODD_NAME: "x"}
    )

    def comment(window, text):
        window.field("Comment").fill(text)
        window.button("Add to review").click()

    def send(window, label):
        window.button(label).click()
        window.button("Send as one prompt").click()
        expect(window.dialog).to_have_count(0)
        agent.settle()
        return lab.model.turns()[-1].prompts[-1]

    desktop = window_as("operator")
    desktop.visit(f"/sessions/{agent.id}?tab=diff")
    expect(desktop.page.locator("[data-token=keyword]").first).to_have_text("def")
    expect(desktop.page.locator(".review-file").first).to_contain_text(ODD_NAME)
    desktop.button("Comment on removed line 2").click()
    comment(desktop, "Was zero on purpose?")
    desktop.page.reload()
    expect(desktop.page.locator(".review-comment")).to_have_text("Was zero on purpose?")
    desktop.page.locator(".review-scroller").evaluate("element => element.scrollTo(0, 1e7)")
    desktop.button("Comment on line 5000").click()
    comment(desktop, "Generate this file.")
    assert desktop.page.locator(".review-line").count() < 100
    prompt = send(desktop, "Send 2 comments")
    assert "1. app.py, removed line 2\n> return 0\nWas zero on purpose?" in prompt
    assert "2. long.js:5000\n> const line5000 = 5000;\nGenerate this file." in prompt

    phone = window_as("operator", **PHONE)
    phone.visit(f"/sessions/{agent.id}?tab=diff")
    phone.page.locator(".review-line code", has_text="sum(items)").tap()
    comment(phone, "Skip None.")
    assert phone.page.evaluate("document.documentElement.scrollWidth") == 390
    write(folder, {"app.py": '"""Sums."""\ndef total(items):\n    return sum(items)\n'})
    phone.button("Refresh").click()
    expect(phone.page.locator(".review-scroller")).to_contain_text("Sums.")
    assert "1. app.py:3\n> return sum(items)\nSkip None." in send(phone, "Send 1")


def test_a_worktree_from_the_launcher_to_its_pull_request_and_removal(server, window_as):
    folder = init(server.lab.trusted_folder("shipped"), {"app.py": "value = 0\n", ".gitignore": ".env\n"})
    bare = add_remote(folder, server.lab.root / "shipped.git", known_as="git@github.com:team/app.git")
    project = f"/projects/{server.project(folder)['id']}"
    server.api.ok("PATCH", project, {"worktree_setup": "echo no such package; false"})
    window = window_as("operator")
    window.visit("/projects")
    row = window.page.locator(".rows > li", has_text="shipped")
    row.get_by_role("button", name="Launch").click()
    launch = window.dialog.locator("[type=submit]")
    window.dialog.get_by_label("Worktree").check()
    expect(window.dialog).to_contain_text("/worktrees/shipped-")
    launch.click()
    expect(window.dialog.get_by_role("alert")).to_contain_text("no such package")
    server.api.ok("PATCH", project, {"worktree_setup": ""})
    launch.click()
    window.wait_for_keyboard()
    (worktree,) = [row for row in server.api.results("/worktrees") if "/shipped-" in row["path"]]
    write(Path(worktree["path"]), {"app.py": "value = 2\n", "scratch.txt": "x", ".env": "KEY=1"})

    window.page.get_by_role("tab", name="Diff").click()
    window.button("Commit").click()
    window.dialog.get_by_label("Message").fill("Raise the value")
    write(Path(worktree["path"]), {"app.py": "value = 1\n"})
    window.button("Commit 2 files").click()
    expect(window.dialog.get_by_role("alert")).to_contain_text("app.py has changed since the diff was shown")
    window.button("Cancel").click()
    expect(window.page.locator(".review-scroller")).to_contain_text("value = 1")
    window.button("Commit").click()
    expect(window.dialog.get_by_label("Message")).to_have_value("Raise the value")
    window.dialog.get_by_label("scratch.txt").uncheck()
    window.button("Commit 1 file").click()
    window.button("Push 1 commit").click()
    expect(window.link("Open pull request")).to_be_visible()
    assert git(bare, "show", f"{worktree['branch']}:app.py") == "value = 1"
    assert serious_findings(window.page) == []

    window.button("Stop").click()
    expect(window.header).to_contain_text("Stopped")
    window.button("More actions").click()
    window.page.get_by_role("menuitem", name="Remove worktree").click()
    window.button("Remove").click()
    expect(window.dialog).to_contain_text("scratch.txt")
    expect(window.dialog).to_contain_text("1 ignored item will be lost.env")
    window.button("Discard and remove").click()
    expect(window.page.get_by_role("tabpanel")).to_contain_text("worktree has been removed")


def test_a_hook_that_rewrites_a_file_every_time_can_be_allowed_after_a_look_at_the_diff(server, window_as):
    folder = init(server.lab.trusted_folder("stamped"), {"app.py": "value = 0\n"})
    agent = server.launch(path=folder)
    hook = "#!/bin/sh\necho '# stamped' >> app.py && git add app.py\n"
    server.lab.write(folder / ".git/hooks/pre-commit", hook, mode=0o755)
    write(folder, {"app.py": "value = 1\n"})
    window = window_as("operator")
    window.visit(f"/sessions/{agent.id}?tab=diff")
    allow = window.dialog.get_by_label("Let the repository's hooks change this commit")

    window.button("Commit").click()
    window.dialog.get_by_label("Message").fill("Raise the value")
    window.button("Commit 1 file").click()
    expect(window.dialog).to_contain_text("Cancel to see the new diff")
    expect(allow).to_have_count(0)
    window.button("Cancel").click()
    expect(window.page.locator(".review-scroller")).to_contain_text("# stamped")

    window.button("Commit").click()
    allow.check()
    window.button("Commit 1 file").click()
    expect(window.dialog).to_have_count(0)
    assert git(folder, "show", "HEAD:app.py") == "value = 1\n# stamped\n# stamped"


def test_a_sandboxed_agents_hook_runs_only_once_its_box_is_ticked(server, window_as):
    if problem := sandbox.problem():
        pytest.skip(problem)
    folder = init(server.lab.trusted_folder("confined"), {"app.py": "value = 0\n"})
    git(folder, "config", "core.hooksPath", "tools")
    agent, ran = server.launch(path=folder, sandbox=True), server.lab.root / "the hook ran"
    server.lab.write(folder / "tools/pre-commit", f"#!/bin/sh\ntouch '{ran}'\n", mode=0o755)
    window = window_as("operator")
    window.visit(f"/sessions/{agent.id}?tab=diff")
    window.button("Commit").click()
    allow = window.dialog.get_by_label("Run hooks and filters outside the sandbox")
    expect(window.dialog).to_contain_text("without running the pre-commit hook")
    expect(allow).not_to_be_checked()
    assert not ran.exists()

    allow.check()
    window.dialog.get_by_label("Message").fill("Add a hook")
    window.button("Commit 1 file").click()

    expect(window.dialog).to_have_count(0)
    assert ran.exists()


def test_a_set_up_command_is_stopped_from_the_launcher_and_from_the_session(server, window_as):
    folder = init(server.lab.trusted_folder("slow"), {"app.py": "value = 0\n"})
    server.api.ok("PATCH", f"/projects/{server.project(folder)['id']}", {"worktree_setup": "sleep 600"})
    window = window_as("operator")
    window.visit("/projects")
    window.page.locator(".rows > li", has_text="slow").get_by_role("button", name="Launch").click()
    window.dialog.get_by_label("Worktree").check()
    window.dialog.locator("[type=submit]").click()
    expect(window.dialog).to_contain_text("Setting up the worktree")
    window.dialog.get_by_role("button", name="Stop").click()
    expect(window.dialog.get_by_role("alert")).to_contain_text("nothing started")

    agent = server.create(folder)
    with ThreadPoolExecutor(1) as pool:
        launch = pool.submit(server.api.post, f"{agent.path}/launch", json={"worktree": True})
        window.visit(agent.path)
        expect(window.header).to_contain_text("Preparing")
        window.button("Stop").click()
        expect(window.header).to_contain_text("Not started")
    assert launch.result().json()["code"] == "LAUNCH_STOPPED"
    assert server.lab.processes("sleep") == []


def test_the_hand_off_dialogs_show_what_they_send_and_say_if_it_failed_or_was_sent(server, window_as):
    scripts = server.lab.model.scripts
    scripts["build"] = [[text("I added the cart's total.")]]
    scripts["review"] = [[text("Two things:\n\n1. Rename `total`.\n2. An empty cart raises.")]]
    scripts["fail"] = [[error(400, "invalid_request_error")]]
    developer = server.launch(task="Add a total. RUN:build")
    developer.settle()
    window = window_as("operator")
    window.visit(f"/sessions/{developer.id}")
    window.button("More actions").click()
    window.page.get_by_role("menuitem", name="Hand to…").click()
    expect(window.dialog.get_by_role("figure", name="Its answer")).to_contain_text(
        "I added the cart's total."
    )
    window.dialog.get_by_label("Task").fill("RUN:review")
    window.button("Hand to Reviewer").click()
    expect(window.button("Send back")).to_be_visible()
    reviewer = Agent(server, int(window.page.url.rpartition("/")[2]))

    window.button("Send back").click()
    expect(window.dialog.get_by_role("figure")).to_contain_text("An empty cart raises.")
    window.button("Send the answer").click()
    expect(window.dialog).to_have_count(0)
    window.visit(f"/sessions/{reviewer.id}")
    window.button("Send back").click()
    expect(window.dialog).to_contain_text("This answer was already sent back")
    expect(window.button("Send it again")).to_be_enabled()
    assert serious_findings(window.page) == []

    reviewer.ask("RUN:fail")
    expect(window.dialog).to_contain_text("last turn failed")
    expect(window.dialog.get_by_role("figure")).to_have_count(0)
    expect(window.button("Send the answer")).to_be_disabled()
