from playwright.sync_api import expect

from claude_code.program.scripted_model import ANSWER, tool
from tests.support.repositories import init


def test_a_task_is_queued_waits_at_a_cap_and_is_done_once_that_is_raised(server, window_as):
    server.project()
    window = window_as("operator")
    window.visit("/tasks")
    window.button("New task").click()
    window.field("Task").fill("Update the <b>changelog</b>.")
    window.field("Agent").select_option("polling")
    window.button("Queue").click()
    expect(window.page.get_by_role("region", name="Queue")).to_contain_text("No session of this project")

    window.button("New session").click()
    window.field("Project").select_option(str(server.project()["id"]))
    window.field("Spend cap in USD").fill("0")
    window.field("Polling").select_option("on")
    window.button("Launch Developer").click()
    expect(window.header).to_contain_text("Polling")
    expect(window.status_bar).to_contain_text("spend cap")
    window.button("$0.00 of $0.00").click()
    window.field("Cap in USD").fill("$5")
    window.button("Save").click()
    expect(window.header).to_contain_text("of $5.00")

    window.link("Tasks").click()
    done = window.page.get_by_role("region", name="Done")
    expect(done).to_contain_text("Update the <b>changelog</b>.")
    expect(done).to_contain_text(ANSWER)


def test_a_cap_is_added_to_a_session_without_hooks_by_resuming_it_and_a_typo_stops_nothing(server, window_as):
    settings = server.lab.write(server.lab.project / ".claude/settings.local.json", {"disableAllHooks": True})
    try:
        agent = server.launch(polling=True, permission_mode="plan")
    finally:
        settings.unlink()
    before = agent.ask("Remember this.")
    window = window_as("operator")
    window.open_terminal(agent.id)
    window.button("More actions").click()
    window.page.get_by_role("menuitem", name="Spend cap").click()
    window.field("Cap in USD").fill("five")
    window.button("Restart with this cap").click()
    expect(window.dialog.get_by_role("alert")).to_contain_text("Give a number")
    assert agent.row()["pid"] == before["pid"]

    window.field("Cap in USD").fill("0")
    window.button("Restart with this cap").click()
    expect(window.dialog).to_have_count(0)
    expect(window.header).to_contain_text("of $0.00")
    agent.send("Go on.")
    after = agent.wait_until(waiting_for="spend cap")
    assert (after["polling"], after["receipt"]["permission_mode"]) == (True, "plan")
    assert server.lab.model.turns()[-1].prompts == ["Remember this."]

    server.api.ok("PATCH", agent.path, {"budget_usd": 5})
    agent.wait(lambda: server.lab.model.turns()[-1].prompts == ["Remember this.", "Go on."], "the held turn")


def test_a_notice_is_shown_but_does_not_count_as_waiting(server, window_as):
    project = server.project()["path"]
    server.run("run", "developer", "--project", project, "--unattended", "--base", "nowhere", "Hello.")
    window = window_as("admin")
    page = window.page
    window.visit("/inbox")
    notice = page.get_by_role("article", name="could not start")
    expect(notice).to_be_visible()
    expect(page.get_by_role("main")).to_contain_text("Nothing to answer. 1 notice.")
    expect(page.get_by_title("notices to read")).to_have_text("1")
    expect(page.locator(".badge.warning")).to_have_count(0)
    assert page.title().startswith("Inbox")
    page.set_viewport_size({"width": 390, "height": 800})
    expect(window.link("1 notice")).to_be_visible()
    server.api.ok("POST", f"/approvals/{notice.get_attribute('data-card')}", {"decision": "dismiss"})
    expect(window.link("1 notice")).to_have_count(0)


def test_a_pasted_list_becomes_tasks_whose_work_waits_for_review(server, window_as):
    lab, api = server.lab, server.api
    project = server.project(init(lab.trusted_folder("pasted"), {"app.py": ""}))
    api.ok("PATCH", f"/projects/{project['id']}", {"max_running_tasks": 0})
    lab.model.scripts["paste"] = [[tool("Write", file_path="login.py", content="pass\n")]]
    window = window_as("operator")
    window.visit("/tasks")
    window.button("New task").click()
    window.field("Task").fill("- Add a login page RUN:paste\n  with a form\n- Tidy the footer\n")
    window.field("Project").select_option(str(project["id"]))
    window.field("Agent").select_option("own")
    window.field("Permissions").select_option("acceptEdits")
    window.button("Queue 2 tasks").click()
    expect(window.page.get_by_role("region", name="Queue")).to_contain_text("while its limit is 0")

    writing, other = api.results("/tasks", project=project["id"])
    assert writing["text"] == "Add a login page RUN:paste\n  with a form"
    window.button(f"Cancel task {other['id']}").click()
    expect(window.page.get_by_role("region", name="Did not finish")).to_contain_text("Tidy the footer")
    window.button("Limit").click()
    window.field("Project").select_option(str(project["id"]))
    window.dialog.get_by_role("spinbutton").fill("2")
    window.button("Save").click()
    review = window.button(f"Review task {writing['id']}")
    expect(review).to_be_visible(timeout=60_000)
    review.click()
    expect(window.page.get_by_role("button", name="login.py added")).to_be_visible()
