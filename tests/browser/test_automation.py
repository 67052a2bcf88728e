import pytest
from playwright.sync_api import expect

from tests.support.scripted_model import ANSWER


@pytest.mark.soak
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
