from playwright.sync_api import expect

from tests.support.commander import Agent


def test_an_admin_sets_a_budget_that_pauses_a_running_agent_and_raises_it_on_its_card(server, window_as):
    person = server.client(server.new_token("thrifty", "operator"))
    agent = Agent(server, person.ok("POST", f"/projects/{server.project()['id']}/sessions", {})["id"])
    agent.launch()
    agent.ask("Hello.")
    window = window_as("admin")
    window.visit("/usage")
    panel = window.page.get_by_role("region", name="Budgets")
    expect(window.page.get_by_role("region", name="By person", exact=True)).to_contain_text("thrifty")
    expect(panel).to_have_count(0)

    window.button("More actions").click()
    window.page.get_by_role("menuitem", name="Set a budget").click()
    window.dialog.get_by_role("combobox", name="For").select_option(label="Person: thrifty")
    window.field("Amount in USD").fill("plenty")
    window.button("Set").click()
    expect(window.dialog.get_by_role("alert")).to_contain_text("Give a number")
    window.field("Amount in USD").fill("$0")
    window.button("Set").click()
    expect(panel).to_contain_text("Spent")
    agent.wait_until(waiting_for="spend cap")

    window.visit(agent.path)
    expect(window.page.get_by_text("The monthly budget of thrifty is spent").first).to_be_visible()
    window.button("Review").click()
    expect(window.button("Raise")).to_have_attribute("aria-disabled", "false")
    window.button("Raise").click()
    window.field("New budget in USD").fill("50")
    window.button("Raise").click()
    agent.wait_until(activity="idle")

    window.visit("/usage")
    window.page.get_by_role("combobox", name="Calendar month").select_option(index=1)
    expect(window.page.get_by_role("region", name="By month").get_by_role("listitem")).to_have_count(1)
    expect(panel).to_contain_text("of $50.00")
    window.button("Change the monthly budget of thrifty").click()
    window.field("Amount in USD").fill("")
    window.button("Remove the budget").click()
    expect(panel).to_have_count(0)
