from playwright.sync_api import expect

from claude_code.program.scripted_model import ANSWER


def test_a_task_is_queued_waits_at_a_cap_and_is_done_once_that_is_raised(server, window_as):
    server.project()
    window = window_as("operator")
    window.visit("/tasks")
    window.button("New task").click()
    window.field("Task").fill("Update the <b>changelog</b>.")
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


def test_a_cap_is_added_to_a_running_session_by_resuming_it_and_a_typo_stops_nothing(server, window_as):
    agent = server.launch(polling=True, permission_mode="plan")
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
