import shlex

from playwright.sync_api import expect

from tests.mcp.servers import small_server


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
    page.get_by_role("checkbox", name="<b>drop</b> Destructive").uncheck()
    expect(page.get_by_role("checkbox", name="Every tool, including")).not_to_be_checked()
    expect(page.locator("#launch-preview")).to_contain_text("files is limited to: read.")
    window.button("Save").click()
    expect(page.locator("#main")).to_contain_text("was changed successfully")

    (binding,) = server.api.ok("GET", "/mcp/bindings/clerk")["bindings"]
    assert (binding["tool_allow"], binding["require_approval"]) == (["read"], None)
    server.api.ok("DELETE", "/personas/clerk")
    server.api.ok("DELETE", "/mcp/local/files")
