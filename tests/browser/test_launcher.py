"""The launcher: what it remembers, and several tasks at once."""

from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings


def open_launcher(window):
    window.visit("/projects")
    window.page.get_by_role("button", name="New session").first.click()
    expect(window.field("Project")).to_be_visible()


def test_choices_come_back_for_their_person_but_never_a_dangerous_one(server, window_as):
    server.set_variables(**server.lab.account_env, IS_SANDBOX="1")  # lets root skip the checks
    project = server.project()
    server.api.ok("POST", "/personas", {"id": "passing", "name": "Passing"})
    window = window_as("operator")
    open_launcher(window)
    window.field("Project").select_option(str(project["id"]))
    window.dialog.get_by_role("radio", name="Passing").check()
    window.field("Model").fill("haiku")
    window.field("Spend cap in USD").fill("$3")
    window.field("Permissions").select_option(label="Skip all checks (dangerous)")
    expect(window.dialog).to_contain_text("without asking")
    window.button("Launch Passing").click()
    expect(window.header).to_contain_text("Permission checks off")

    elsewhere = window_as("operator")
    open_launcher(elsewhere)
    expect(elsewhere.button("Launch Passing")).to_be_visible()
    expect(elsewhere.field("Model")).to_have_value("haiku")
    expect(elsewhere.field("Spend cap in USD")).to_have_value("3")
    expect(elsewhere.field("Permissions")).to_have_value("")
    expect(elsewhere.dialog).to_contain_text("never remembered")
    colleague = window_as("admin")
    open_launcher(colleague)
    expect(colleague.button("Launch Developer")).to_be_visible()

    server.api.ok("DELETE", "/personas/passing")
    expect(elsewhere.dialog).to_contain_text("passing, is disabled or gone")
    expect(elsewhere.field("Model")).to_have_value("")
    elsewhere.button("Use the defaults").click()
    expect(elsewhere.dialog).not_to_contain_text("disabled or gone")
    server.set_variables(IS_SANDBOX=None)


def test_several_tasks_get_a_session_each_and_those_that_fail_stay(server, window_as):
    project = server.project()
    window = window_as("operator")

    def disturb(route):
        task = route.request.post_data_json["task"]
        if task == "Refused":
            route.continue_(post_data={**route.request.post_data_json, "permission_mode": "none"})
        elif task == "Answer lost":
            route.fetch()
            route.abort()
        else:
            route.continue_()

    window.page.route("**/launch", disturb)
    open_launcher(window)
    window.field("Project").select_option(str(project["id"]))
    window.field("Task").fill("- Fine\n- Refused\n- Answer lost")
    window.button("Split into 3 tasks").click()
    window.button("Add another").click()  # an empty one launches nothing
    expect(window.dialog).to_contain_text("share one folder")
    window.button("Launch 3 × Developer").dblclick()

    expect(window.dialog.get_by_role("alert")).to_have_count(2)
    expect(window.dialog).to_contain_text("Launched 1 session.")
    expect(window.dialog.locator("[type=submit]")).to_have_attribute("aria-busy", "false")
    assert serious_findings(window.page) == []
    window.page.unroute("**/launch")
    open_launcher(window)
    expect(window.field("Task")).to_have_value("Refused")
    expect(window.field("Task 2")).to_have_value("Answer lost")
    window.dialog.locator("[type=submit]").click()

    window.page.wait_for_url(f"{server.url}/")
    sessions = server.api.results("/sessions")
    assert sorted(session["title"] for session in sessions) == ["Answer lost", "Fine", "Refused"]
    for session in sessions:
        (boot,) = server.api.results(f"/sessions/{session['id']}/prompts")
        assert boot["text"].endswith(f"Your task:\n{session['title']}")
