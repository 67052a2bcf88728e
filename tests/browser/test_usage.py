from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.billing import append, lines, new_id, reply


def test_the_usage_page_follows_new_turns_and_keeps_names_as_text(server, window_as):
    window = window_as("operator")
    window.visit("/usage")
    expect(window.page.get_by_role("region", name="Rolling windows")).to_be_visible()

    markup = "<img src=x onerror=alert(1)>"
    turns = lines(reply(model="claude-opus-4-1", output_tokens=2_000_000), reply(model=markup), b"{")
    path = append(server.lab.config_dir / f"projects/-elsewhere/{new_id()}.jsonl", turns)
    models = window.page.get_by_role("region", name="By model").get_by_role("listitem")
    expect(models.filter(has_text="claude-opus-4-1")).to_contain_text("$150.00")
    expect(models.filter(has_text=markup)).to_contain_text("No price")

    tiles = window.page.locator(".tiles")
    expect(tiles).to_contain_text("lower bound")
    searched = {"claude-opus-4-1": {"outputTokens": 2_000_000, "webSearchRequests": 300}}
    append(path, lines({"type": "cost-state", "modelUsage": searched}))
    expect(tiles).to_contain_text("Side requests$3.")  # other tests share this server, and add cents

    window.button("Output").click()
    window.page.get_by_role("slider", name="By day").press("ArrowLeft")
    expect(window.page.locator(".readout")).to_contain_text("claude-opus-4-1 2M")
    with window.page.expect_download() as download:
        window.link("Export CSV").click()
    assert "150.000000" in download.value.path().read_text()

    long_ago = datetime.now(UTC).date() - timedelta(days=400)
    # Large enough to be among the few projects that the ranking shows, whatever other tests have added.
    old = reply(at=f"{long_ago}T12:00:00Z", record={"cwd": "/srv/bygone"}, output_tokens=1_000_000)
    name = new_id()
    append(server.lab.config_dir / f"projects/-srv-bygone/{name}.jsonl", lines(old | {"sessionId": name}))
    window.button("All").click()
    expect(window.page.get_by_role("region", name="By project")).to_contain_text("/srv/bygone")
    assert int(window.page.get_by_role("slider", name="By day").get_attribute("aria-valuemax")) >= 399
    window.visit("/")
    expect(window.link("Read them")).to_have_attribute("href", "/history")


def test_a_sessions_header_shows_its_cost(server, window_as):
    agent = server.launch(task="Hello")
    window = window_as("viewer")
    window.visit(agent.path)
    expect(window.header.get_by_title("API list prices")).to_contain_text("$")
