import httpx
from playwright.sync_api import expect

from claude_code.program.scripted_model import ANSWER
from tests.support import repositories


def project_for(server, name):
    return server.project(repositories.init(server.lab.trusted_folder(name), {"README.md": "An app.\n"}))


def test_a_schedule_shows_its_times_as_they_are_typed_runs_now_and_is_switched_off(server, window_as):
    project = project_for(server, "scheduled")
    window = window_as("operator")
    window.visit("/schedules")
    window.button("New schedule").click()
    window.field("Task").fill("Update the <b>dependencies</b>.")
    window.field("Project").select_option(str(project["id"]))
    next_times = window.page.get_by_role("region", name="Next times")
    window.field("When").fill("61 * * * *")
    expect(next_times).to_contain_text("Bad minute")
    window.field("When").fill("30 4 29 2 *")
    window.field("Time zone").fill("Asia/Tokyo")
    expect(next_times.get_by_role("listitem").filter(has_text="04:30 GMT+9")).to_have_count(5)
    window.button("Create").click()

    row = window.page.locator(".rows > li").filter(has_text="Update the <b>dependencies</b>.")
    window.button("Run now").click()
    expect(row.locator(".starts .badge")).to_have_text("done")
    assert ANSWER in [task["answer"] for task in server.api.results("/tasks", project=project["id"])]
    row.get_by_role("button", name="More for").click()
    window.page.get_by_role("menuitem", name="Switch off").click()
    expect(row).not_to_contain_text("Next:")
    row.get_by_role("button", name="History of").click()
    expect(row.get_by_role("list", name="History")).to_contain_text("Run by operator")


def test_a_triggers_secret_is_shown_once_and_renewed_and_its_deliveries_are_logged(server, window_as):
    def copied_secret():
        secret = window.dialog.get_by_role("figure", name="Secret").inner_text().strip()
        window.button("Done").click()
        expect(window.page.locator("body")).not_to_contain_text(secret)
        return secret

    def post(secret):
        body, headers = {"sender": "<i>monitor</i>"}, {"Authorization": f"Bearer {secret}"}
        return httpx.post(address, json=body, headers=headers, trust_env=False, timeout=60).status_code

    project = project_for(server, "triggered")
    window = window_as("admin")
    window.visit("/triggers")
    window.button("New trigger").click()
    window.field("Task").fill("Resolve this issue.")
    window.field("Project").select_option(str(project["id"]))
    window.field("Done by").select_option("workflow:build-check-review")
    window.button("Create").click()
    first = copied_secret()
    row = window.page.locator(".rows > li").filter(has_text="Resolve this issue.")
    address = row.get_by_role("figure", name="Address").inner_text().strip()

    row.get_by_role("button", name="More for").click()
    window.page.get_by_role("menuitem", name="Edit").click()
    window.field("Labels").press_sequentially("ready, ")
    window.button("Save").click()
    expect(row).to_contain_text("with the label ready or agent, from collaborators")
    row.get_by_role("button", name="More for").click()
    window.page.get_by_role("menuitem", name="Renew the secret").click()
    window.button("Renew").click()
    second = copied_secret()
    assert post(first) == 401
    expect(row).to_contain_text("did not have the secret")
    assert post(second) == 200
    row.get_by_role("button", name="Deliveries of").click()
    expect(row.get_by_role("list", name="Deliveries")).to_contain_text("from <i>monitor</i>")
    expect(row).not_to_contain_text("did not have the secret")
