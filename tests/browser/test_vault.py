from playwright.sync_api import expect


def test_an_operator_stores_reveals_and_deletes_a_secret(server, window_as):
    window = window_as("operator")
    window.visit("/vault")
    window.button("New entry").click()
    window.field("Name").fill("<b>Shop database</b>")
    window.field("Secret").fill("correct horse")
    window.button("Save").click()
    row = window.page.get_by_role("listitem").filter(has_text="<b>Shop database</b>")
    expect(row).to_contain_text("never revealed")
    assert "correct horse" not in window.page.content()

    window.button("Reveal").click()
    expect(row).to_contain_text("correct horse")
    expect(row).to_contain_text("revealed 1×")

    for typed in ("\n", "a mistake"):
        window.button("Edit <b>Shop database</b>").click()
        window.dialog.get_by_label("Secret").fill(typed)
        window.button("Save").click()
        expect(window.dialog).to_have_count(0)
    window.button("Earlier secrets of <b>Shop database</b>").click()
    window.button("Bring back").click()
    expect(window.dialog).to_have_count(0)
    (entry,) = server.api.results("/vault")
    assert server.api.ok("POST", f"/vault/{entry['id']}/reveal") == {"secret": "correct horse"}

    window.button("Delete <b>Shop database</b>").click()
    window.dialog.get_by_role("button", name="Delete").click()
    expect(row).to_have_count(0)
    assert server.api.results("/vault") == []
