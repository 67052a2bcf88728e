"""Registering servers, and testing them."""

import pytest

from core.models import AuditEvent
from mcp.models import McpServer
from mcp.options import TEST_TIMEOUT_MS
from tests.mcp.servers import STDIO, small_server

WEB = {"transport": "http", "endpoint": "http://127.0.0.1:9/mcp"}


def test_a_server_is_registered_untrusted_then_changed_and_deleted(admin, ok):
    made = ok("post", "mcp/local", {"slug": "Files_2", "command": "serve 'a folder'", "endpoint": None})
    assert (made["trust"], made["transport"], made["source"]) == ("untrusted", "stdio", "local")
    never_synced = {"synced_at": None, "stale": False, "sources": []}
    assert ok("get", "mcp/servers") == {"results": [made], "next": None, "freshness": never_synced}
    assert ok("post", "mcp/sync") == never_synced
    assert admin.post("/api/mcp/local", {"slug": "Files_2", "command": "x"}).data["code"] == "SLUG_TAKEN"
    assert admin.patch("/api/mcp/local/Files_2", {"slug": "other"}).status_code == 400

    McpServer.objects.update(listed_tools=[{"name": "read"}])
    assert ok("patch", "mcp/local/Files_2", {"trust": "trusted"})["tools"][0]["destructive"] is True
    moved = ok("patch", "mcp/local/Files_2", WEB)
    assert (moved["command"], moved["tools"], moved["trust"]) == ("", [], "trusted")

    ok("delete", "mcp/local/Files_2")
    assert admin.post("/api/mcp/servers/Files_2/test").status_code == 404
    logged = AuditEvent.objects.filter(action__startswith="mcp.").order_by("id")
    assert [event.action for event in logged] == ["mcp.register", "mcp.change", "mcp.change", "mcp.delete"]


def test_a_bad_definition_is_refused_by_field_and_a_secret_is_not_repeated(admin):
    secret = "made-up-SECRET"
    cases = [
        *(("slug", {"slug": slug}) for slug in ("a b", "a,b", "a__b", "é", "a\nb", "x" * 65, "")),
        *(("command", {"command": text}) for text in ("", "a 'b", "A=1 run", "a\0", "''")),
        ("args", {"args": ["-y"]}),
        ("transport", {"transport": "ws"}),
        ("trust", {"trust": "very"}),
        *(("endpoint", WEB | {"endpoint": url}) for url in ("", "ftp://a", "http://", "http://a:b")),
        *(("env", {"env": pairs}) for pairs in ({"A B": "1"}, {"A": "1\n2"}, ["A"], {"A": "x" * 8001})),
        ("headers", WEB | {"headers": {"X-A": "1\r\nX-B: 2"}}),
        ("auth_target", {"auth_target": "A-B"}),
        ("command", {"command": f"run --api-key {secret}"}),
        ("command", {"command": f"run --token {secret}=="}),
        ("command", {"command": f"run postgres://shop:{secret}@db/shop"}),
        ("env", {"env": {"GITHUB_TOKEN": secret}}),
        ("headers", WEB | {"headers": {"Authorization": f"Bearer {secret}"}}),
        ("endpoint", WEB | {"endpoint": f"http://127.0.0.1:9/mcp?token={secret}"}),
        ("auth_ref", {"auth_ref": "ghp_" + "a1" * 18}),
    ]
    for field, fields in cases:
        answer = admin.post("/api/mcp/local", {"slug": "s", "command": "run", **fields})
        assert (answer.status_code, list(answer.data["fields"])) == (400, [field]), fields
        assert secret not in answer.text
    assert not McpServer.objects.exists()


def test_operators_read_the_catalogue_and_only_admins_change_it(client_as):
    viewer, operator = client_as("viewer"), client_as("operator")
    assert [client.get("/api/mcp/servers").status_code for client in (viewer, operator)] == [403, 200]
    for path in ("mcp/local", "mcp/sync", "mcp/import", "mcp/servers/s/test"):
        assert operator.post(f"/api/{path}").status_code == 403
    assert operator.put("/api/mcp/bindings/developer", {"bindings": []}).status_code == 403
    assert viewer.post("/api/mcp/sessions/1/launch-config").status_code == 403
    for path in ("mcp/mcpserver/", "mcp/mcpserver/import/", "governance/subscription/"):
        assert operator.get(f"/admin/{path}").status_code in (302, 403)


def test_a_credential_in_use_cannot_be_deleted_or_renamed(admin, ok):
    path = f"/api/vault/{ok('post', 'vault', {'name': 'Key', 'secret': 's'})['id']}"
    ok("post", "mcp/local", {"slug": "s", "command": "run", "env": {"TOKEN": "${vault:key}"}})
    assert [admin.delete(path).data["code"], admin.patch(path, {"name": "b"}).data["code"]] == ["IN_USE"] * 2
    changed = ok("patch", "mcp/local/s", {"env": {}, "auth_ref": "gone"})
    assert "gone is not in the vault" in changed["credential_problem"]
    assert admin.delete(path).status_code == 204


def test_a_test_lists_tools_with_their_hints_and_a_failure_keeps_them(ok, lab):
    hints = {
        "postgres_read": {"readOnlyHint": True},
        "add": {"destructiveHint": False},
        "drop": {"destructiveHint": True},
        "vague": {},
    }
    ok("post", "vault", {"name": "db", "secret": "postgres"})
    ok("post", "mcp/local", {"slug": "s", "command": small_server(lab, hints), "auth_ref": "db"})

    tools = ok("post", "mcp/servers/s/test")["tools"]

    assert [(tool["name"], tool["hint"], tool["destructive"]) for tool in tools] == [
        ("postgres_read", "read_only", False),
        ("add", "additive", False),
        ("drop", "destructive", True),
        ("vague", "", True),
    ]
    lab.write("small.py", "import os, sys; sys.exit('Bad password ' + os.environ['MCP_AUTH_TOKEN'])")
    failed = ok("post", "mcp/servers/s/test")
    assert (failed["tools"], failed["problem"].endswith("It said: Bad password [masked]")) == (tools, True)


@pytest.mark.parametrize(("transport", "script", "path"), [("http", "streamableHttp", "mcp"), ("sse",) * 3])
def test_a_remote_server_is_tested_with_its_credential(ok, everything, transport, script, path):
    web = everything(script, STATIC_TOKEN="right")
    entry = ok("post", "vault", {"name": "token", "secret": "wrong"})
    fields = {"transport": transport, "endpoint": f"{web.url}/{path}", "auth_ref": "token"}
    ok("post", "mcp/local", {"slug": "s", **fields})
    advice = "Check its credential. If it signs in through the browser, press Connect."
    assert ok("post", "mcp/servers/s/test")["problem"] == f"It answered HTTP 401. {advice}"
    ok("patch", f"vault/{entry['id']}", {"secret": "right"})
    assert "echo" in [tool["name"] for tool in ok("post", "mcp/servers/s/test")["tools"]]
    web.close()
    assert "connect" in ok("post", "mcp/servers/s/test")["problem"]


def test_a_silent_or_missing_program_is_reported_and_leaves_no_process(ok, lab):
    ok("post", "mcp/local", {"slug": "s", "command": STDIO})
    assert "echo" in [tool["name"] for tool in ok("post", "mcp/servers/s/test")["tools"]]
    ok("patch", "mcp/local/s", {"command": "no-such-program"})
    assert "no-such-program" in ok("post", "mcp/servers/s/test")["problem"]
    ok("patch", f"settings/{TEST_TIMEOUT_MS.key}", {"value": 2000})
    ok("patch", "mcp/local/s", {"command": "sh -c 'sleep 1000; :'", "env": {"HOME": str(lab.home)}})
    assert ok("post", "mcp/servers/s/test")["problem"] == "No answer within 2 s."
    assert lab.processes() == []
