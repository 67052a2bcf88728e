import re

from playwright.sync_api import expect


def row_of(window, text):
    return window.page.locator(".rows > li").filter(has_text=text)


def test_a_project_is_added_renamed_and_removed(server, window_as):
    window = window_as("operator")
    window.visit("/projects")
    window.button("New project").click()
    window.field("Folder").fill(str(server.lab.root / "missing"))
    window.button("Add project").click()
    expect(window.dialog.get_by_role("alert")).to_contain_text("missing")

    folder = server.lab.folder('a "quoted" 项目')
    window.field("Folder").fill(str(folder))
    window.button("Add project").click()
    window.button(f"Edit {folder.name}").click()
    window.field("Name").fill("Renamed")
    window.button("Save").click()
    expect(row_of(window, "Renamed")).to_contain_text(str(folder))

    window.button("Remove Renamed").click()
    window.button("Remove").click()
    expect(row_of(window, "Renamed")).to_have_count(0)
    assert folder.is_dir()


def test_editing_an_account_keeps_the_variables_that_were_left_alone(server, window_as):
    config_dir = str(server.lab.folder("second-config"))
    account = {"name": "Second", "config_dir": config_dir, "env": {"KEPT": "one", "DROPPED": "two"}}
    server.api.ok("POST", "/accounts", account)
    window = window_as("admin")
    window.visit("/accounts")
    expect(row_of(window, "Second")).to_contain_text("Not logged in")

    window.button("Edit Second").click()
    window.button("Remove DROPPED").click()
    window.button("Add variable").click()
    window.field("Variable name").last.fill("ADDED")
    window.field("Value of ADDED").fill("three")
    with window.page.expect_request(lambda request: request.method == "PATCH") as saved:
        window.button("Save").click()

    assert saved.value.post_data_json["env"] == {"DROPPED": None, "ADDED": "three"}
    expect(window.page.get_by_role("list", name="Variables").last.get_by_role("listitem")).to_have_text(
        ["ADDED", "KEPT"]
    )


def test_a_token_is_shown_once_and_works_until_it_is_revoked(server, window_as):
    window = window_as("operator")
    window.visit("/tokens")
    window.button("New token").click()
    window.field("Name").fill("nightly")
    window.button("Create").click()
    secret = window.page.get_by_role("figure", name="Token")
    secret.get_by_role("button", name="Copy").click()
    expect(window.button("Copied")).to_be_visible()
    script = server.client(window.clipboard())
    assert script.get("/sessions").status_code == 200

    window.page.reload()
    window.button("Revoke").click()
    expect(secret).to_have_count(0)
    window.dialog.get_by_role("button", name="Revoke").click()
    expect(row_of(window, "nightly")).to_have_count(0)
    assert script.get("/sessions").status_code == 401


def test_the_chosen_theme_beats_the_systems_and_outlasts_a_reload(window_as):
    window = window_as("viewer", color_scheme="dark")
    window.visit("/")
    window.page.get_by_role("button", name="Switch to light").click()
    window.page.reload()
    expect(window.page.get_by_role("main")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_admin_follows_the_systems_theme_while_it_is_open(window_as):
    window = window_as("admin", color_scheme="light")
    window.visit("/admin/")
    for theme in ("dark", "light"):
        window.page.emulate_media(color_scheme=theme)
        expect(window.page.locator("html.dark")).to_have_count(int(theme == "dark"))


def test_admins_lists_cut_no_value_short_on_a_phone(window_as):
    window = window_as("admin", viewport={"width": 390, "height": 800})
    window.visit("/admin/core/setting/")
    cells = window.page.locator("#result_list tbody td")
    expect(cells.first).to_be_visible()
    assert cells.evaluate_all("all => all.filter(one => one.scrollHeight > one.clientHeight).length") == 0


def test_a_wrong_password_is_explained_and_an_ended_login_leads_back_to_the_form(server, open_window):
    window = open_window(server.url)
    window.visit("/projects")
    window.log_in("operator", "wrong")
    expect(window.page.get_by_role("alert")).to_contain_text("correct username and password")
    window.log_in("operator")
    expect(window.page.get_by_role("heading", level=1)).to_have_text("Projects")

    window.page.context.clear_cookies()
    server.create()  # the push makes the page fetch again
    expect(window.page).to_have_url(re.compile(r"/login\?next="))


def test_admin_and_the_api_reference_work_within_the_content_security_policy(server, window_as):
    window = window_as("admin")
    addresses = []
    window.page.on("request", lambda request: addresses.append(request.url))
    window.visit("/api/docs")
    expect(window.page.get_by_text("/api/accounts", exact=True).first).to_be_visible()

    window.visit("/admin/personas/persona/")
    window.page.get_by_role("link", name="Developer").first.click()
    window.page.wait_for_url("**/developer/change/")
    expect(window.page.locator("#content")).to_be_visible()

    assert window.faults == []
    assert [address for address in addresses if not address.startswith((server.url, "data:"))] == []
