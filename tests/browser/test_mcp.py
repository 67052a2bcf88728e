import contextlib
import shlex

from playwright.sync_api import expect

from tests.mcp.servers import ProtectedServer, small_server
from tests.support.waiting import wait_for


def test_an_admin_imports_a_server_tests_it_and_ticks_its_tools(server, window_as):
    hints = {"read": {"readOnlyHint": True}, "<b>drop</b>": {"destructiveHint": True}}
    server.api.ok("POST", "/personas", {"id": "clerk", "name": "Clerk"})
    window = window_as("admin")
    page = window.page
    window.visit("/admin/mcp/mcpserver/import/")
    command, *arguments = shlex.split(small_server(server.lab, hints))
    # Not in a folder above the project, where every later agent of this server would find it.
    servers = {"files": {"command": command, "args": arguments}}
    file = server.lab.write("downloads/.mcp.json", {"mcpServers": servers})
    window.field("File").set_input_files(file)
    window.button("Import").click()
    window.link("See the servers").click()
    window.link("files").click()
    window.button("Test").click()
    expect(page.locator("#server-tools li")).to_have_text(["read Read-only", "<b>drop</b> Destructive"])

    window.visit("/admin/personas/persona/clerk/change/")
    page.locator("#tabs-items").get_by_text("MCP servers").click()
    page.get_by_text("Add another MCP server").click()
    page.locator("#id_mcp_bindings-0-server_slug").select_option("files")
    drop, read = (page.get_by_role("group", name=name, exact=True) for name in ("<b>drop</b>", "read"))
    expect(read.get_by_role("button", pressed=True)).to_have_text("Asks")
    drop.get_by_role("button", name="Off").click()
    read.get_by_role("button", name="Allowed").click()
    expect(page.get_by_role("checkbox", name="Also any tool that it adds later")).not_to_be_checked()
    expect(page.locator("#launch-preview")).to_contain_text("files is limited to: read.")
    window.button("Save").click()
    expect(page.locator("#main")).to_contain_text("was changed successfully")

    (binding,) = server.api.ok("GET", "/mcp/bindings/clerk")["bindings"]
    assert (binding["tool_allow"], binding["require_approval"]) == (["read"], None)
    assert binding["tool_modes"] == {"read": "allowed"}

    server.api.ok("PUT", "/mcp/bindings/clerk", {"bindings": [binding | {"tool_allow": ["read", "raed"]}]})
    window.visit("/admin/personas/persona/clerk/change/")
    page.locator("#tabs-items").get_by_text("MCP servers").click()
    expect(page.locator(".tool-list")).to_contain_text("files did not offer raed")
    server.api.ok("DELETE", "/personas/clerk")
    server.api.ok("DELETE", "/mcp/local/files")


def test_an_admin_connects_for_everyone_and_an_operator_as_themselves(server, window_as, tmp_path):
    def sign_in(window, button, name):
        window.button(button).click()
        window.field("Name").fill(name)
        window.button("Allow").click()

    with contextlib.closing(ProtectedServer(tmp_path / "log")) as notes:
        server.api.ok("POST", "/mcp/local", {"slug": "notes", **notes.fields, "oauth": None})
        admin = window_as("admin")
        admin.visit("/admin/mcp/mcpserver/")
        admin.link("notes").click()
        admin.link("Connect").click()
        sign_in(admin, "Connect for everyone", "team")
        expect(admin.page.get_by_text("Connected", exact=True)).to_be_visible(timeout=30_000)
        admin.visit("/admin/mcp/mcpserver/")
        admin.link("notes").click()
        expect(admin.page.locator("#server-tools")).to_contain_text("whoami")
        admin.field("Name").fill("Notes")
        admin.button("Save").click()
        expect(admin.page.locator("#main")).to_contain_text("was changed successfully")

        operator = window_as("operator")
        operator.visit("/connections")
        sign_in(operator, "Connect", "")
        expect(operator.page.get_by_text("The sign-in was declined.")).to_be_visible(timeout=30_000)
        operator.link("Back to Connections").click()
        sign_in(operator, "Connect", "ada")
        expect(operator.page.get_by_text("Connected", exact=True)).to_have_count(2, timeout=30_000)
        operator.button("Disconnect").click()
        operator.page.get_by_role("dialog").get_by_role("button", name="Disconnect").click()
        expect(
            operator.page.get_by_text("Your agents use the shared connection", exact=False).first
        ).to_be_visible()
        server.api.ok("DELETE", "/mcp/local/notes")
        wait_for(lambda: not notes.control()["refresh"], "both grants to be revoked")


def test_a_person_pastes_the_address_and_finds_the_way_back_from_an_expiry(server, window_as, tmp_path):
    def sign_in(button):
        page.get_by_role("button", name=button, exact=True).click()
        url = window.dialog.get_by_role("link", name="Sign in").get_attribute("href", timeout=30_000)
        window.field("Address").fill("http://localhost:3118/callback")
        window.dialog.get_by_role("button", name="Connect").click()
        expect(window.dialog).to_contain_text("Copy all of it.")
        window.field("Address").fill(notes.consent(url, "ada"))
        window.dialog.get_by_role("button", name="Connect").click()
        expect(page.get_by_text("Connected", exact=True)).to_be_visible(timeout=30_000)

    with contextlib.closing(ProtectedServer(tmp_path / "log")) as notes:
        client = {"client_id": "given", "redirect_uris": ["http://localhost:3118/callback"]}
        notes.control(client=client | {"token_endpoint_auth_method": "none"}, gives_refresh=False)
        block = {"clientId": "given", "callbackPort": 3118}
        server.api.ok("POST", "/mcp/local", {"slug": "wiki", **notes.fields, "oauth": block})
        window = window_as("admin")
        page = window.page
        window.visit("/connections")
        sign_in("Connect")

        notes.control(forget=["access"])
        window.visit("/admin/mcp/mcpserver/")
        window.link("wiki").click()
        page.get_by_role("button", name="Test").first.click()
        wait_for(lambda: server.api.results("/approvals"), "the card")
        window.visit("/inbox")
        expect(page.get_by_text("admin's connection to wiki has expired").first).to_be_visible()
        window.button("Connect again").click()
        expect(page.get_by_text("Expired", exact=True)).to_be_visible()
        page.set_viewport_size({"width": 390, "height": 800})
        sign_in("Connect again")
        wait_for(lambda: not server.api.results("/approvals"), "the card to go")
        server.api.ok("DELETE", "/mcp/local/wiki")
