from pathlib import Path

from playwright.sync_api import expect

from tests.support.repositories import write


def test_adding_an_account_shares_what_is_ticked_and_opens_its_login(server, window_as):
    write(server.lab.config_dir, {"CLAUDE.md": "Be brief.", "agents/helper.md": "x"})
    window = window_as("admin")
    window.visit("/accounts")
    window.button("Add account").click()
    window.field("Name").fill("Second")
    window.dialog.get_by_label("Agents").uncheck()
    # Whatever the CLI would send goes to a proxy on loopback, which refuses it.
    for row, (name, value) in enumerate({"HTTPS_PROXY": server.lab.model.url, "BROWSER": "true"}.items()):
        window.button("Add variable").click()
        window.field("Variable name").nth(row).fill(name)
        window.field(f"Value of {name}").fill(value)
    window.button("Save").click()

    expect(window.link("Open the sign-in page")).to_be_visible()
    window.field("Code").fill("not a code")
    window.button("Enter").click()
    expect(window.dialog).to_contain_text("the full code")
    window.button("Cancel").click()

    second = server.api.results("/accounts")[1]
    server.api.ok("DELETE", f"/accounts/{second['id']}")
    assert Path(second["config_dir"], "CLAUDE.md").read_text() == "Be brief."
    assert not Path(second["config_dir"], "agents").exists()
