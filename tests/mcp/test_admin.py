import re

from django.core.files.uploadedfile import SimpleUploadedFile

from mcp.models import McpServer
from tests.mcp.servers import small_server
from tests.mcp.test_import import FILE
from tests.personas.test_admin import load

__all__ = ["load"]

LIST = "/admin/mcp/mcpserver/"


def test_the_form_registers_a_server_and_keeps_what_was_refused(admin, load):
    submit = load(f"{LIST}add/")
    refused = submit(slug="files", command="serve --all", env="API_KEY=typed-here")
    assert ("looks like a secret" in refused.text, "serve --all" in refused.text) == (True, True)
    assert "Line 2" in submit(slug="files", command="serve", env="A=1\nB").text

    page = submit(slug="files", command="serve", env="API_KEY = ${vault:key}\r\n", _save="").url

    assert load(page)(trust="trusted").status_code == 302
    server = McpServer.objects.get()
    assert (server.env, server.trust) == ({"API_KEY": "${vault:key}"}, "trusted")
    assert "No credential" in admin.get(LIST).text
    assert "vault:key is not in the vault" in load(page)(_test=1).text


def test_the_test_button_tries_what_is_typed_and_saves_none_of_it(load, lab):
    server = McpServer.objects.create(slug="files", command=small_server(lab, {"stored": {}}))
    submit = load(f"{LIST}{server.pk}/change/")
    assert "<code>stored</code>" in submit(_test=1, name="Renamed").text

    assert "<code>typed</code>" in submit(_test=1, command=small_server(lab, {"typed": {}}) + " edited").text
    assert "is-error" in submit(_test=1, command="no-such-program").text
    assert "looks like a secret" in submit(_test=1, env="API_KEY=typed-here").text
    assert (
        "<code>new</code>"
        in load(f"{LIST}add/")(_test=1, slug="new", command=small_server(lab, {"new": {}})).text
    )

    after = McpServer.objects.get()
    assert (after.command, after.name, after.problem) == (server.command, "", "")
    assert [tool.name for tool in after.tools] == ["stored"]


def test_a_file_is_imported_or_explained(admin):
    def upload(content):
        file = SimpleUploadedFile(".mcp.json", content.encode())
        return admin.post(f"{LIST}import/", {"file": file}, format="multipart").text

    assert "not JSON" in upload("{")
    page = upload(FILE)
    assert ("mcp/web/Authorization" in page, "planted" in page) == (True, False)


def test_saving_a_persona_never_widens_its_bindings(ok, load):
    bindings = [
        {"server_slug": "all", "require_approval": False},
        {"server_slug": "gone", "tool_allow": ["a"], "require_approval": True},
        {"server_slug": "none", "tool_allow": []},
    ]
    for binding in bindings:
        McpServer.objects.create(slug=binding["server_slug"], command="run")
    before = ok("put", "mcp/bindings/developer", {"bindings": bindings})
    ok("delete", "mcp/local/gone")
    assert load("/admin/personas/persona/developer/change/")(role="Other").status_code == 302
    assert ok("get", "mcp/bindings/developer") == before


def test_the_preview_does_not_promise_the_users_servers_when_every_bound_one_is_missing(ok, load):
    def shown():
        page = load("/admin/personas/persona/developer/change/")(_preview=1).text
        return re.search(r"<dt>MCP servers</dt>\s*<dd>(.*?)</dd>", page)[1]

    assert shown() == "The user's own"
    McpServer.objects.create(slug="files", command="run")
    ok("put", "mcp/bindings/developer", {"bindings": [{"server_slug": "files"}]})
    assert shown() == "files"
    ok("delete", "mcp/local/files")
    assert shown() == "None"
