"""The publisher's side, and two real Commanders."""

import base64
import importlib
import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from django.apps import apps
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from claude_code.program.scripted_model import tool
from core import roles, sockets, tokens
from core.models import ApiToken
from personas.governance import publishing
from personas.models import Persona
from tests.mcp.agents import ToolUser, bind, register
from tests.mcp.servers import small_server


def test_the_manifest_is_signed_as_documented_and_holds_only_what_is_published(admin, ok):
    for slug, persona_id in (("shared", "tester"), ("private", "writer")):
        ok("post", "mcp/local", {"slug": slug, "command": "run"})
        ok("put", f"mcp/bindings/{persona_id}", {"bindings": [{"server_slug": slug, "tool_allow": ["a"]}]})
    Persona.objects.filter(pk="tester").update(publish_to_registry=True)

    signed, later = ok("get", "manifest"), ok("get", "manifest")

    key = Ed25519PublicKey.from_public_bytes(base64.b64decode(signed["public_key"]))
    key.verify(base64.b64decode(signed["signature"]), f"commander-manifest-1\n{signed['payload']}".encode())
    content = json.loads(signed["payload"])
    assert list(content["personas"]) == ["tester"]
    assert [(row["slug"], row["entitled_tools"]) for row in content["mcp_servers"]] == [("shared", ["a"])]
    assert json.loads(later["payload"])["sequence"] > content["sequence"]
    assert signed["public_key"] in admin.get("/admin/governance/subscription/").text


def test_a_subscribers_token_reads_the_manifest_and_nothing_else(client_as):
    token = publishing.issue_token(actor="test", subscriber="branch")
    reader = APIClient(headers={"Authorization": f"Bearer {token}"})
    clients = (reader, APIClient(), client_as("viewer"))
    assert [client.get("/api/manifest").status_code for client in clients] == [200, 401, 403]
    for path in ("personas", "sessions", "vault", "mcp/servers", "tokens", "integrations", "projects"):
        assert reader.get(f"/api/{path}").status_code == 403, path
    assert reader.post("/api/tokens", {"name": "more"}).status_code == 403


@pytest.mark.parametrize("is_from_the_first_release", [False, True])
def test_a_subscribers_token_gains_nothing_when_its_user_is_given_a_role(admin, is_from_the_first_release):
    header = f"Bearer {publishing.issue_token(actor='test', subscriber='branch')}"
    user = User.objects.get(username=publishing.READER)
    tokens.issue(actor="test", user=User.objects.get(username="admin"), name="ordinary")
    roles.set_role(actor="test", user=user, role="admin")
    User.objects.filter(pk=user.pk).update(username="renamed")
    if is_from_the_first_release:
        ApiToken.objects.update(scope="")
        migration = importlib.import_module("personas.governance.migrations.0002_scope_subscriber_tokens")
        migration.scope_tokens(apps, None)

    reader = APIClient(headers={"Authorization": header})
    for path in ("sessions", "sessions/1/screen", "artifacts", "tokens", "schema", "audit"):
        assert reader.get(f"/api/{path}").status_code == 403, path
    assert sockets.identify({"headers": [(b"authorization", header.encode())]}) is None
    assert reader.get("/api/manifest").status_code == 200
    assert ApiToken.objects.get(name="ordinary").scope == ""


def test_saving_a_user_who_has_no_role_gives_them_none(admin):
    publishing.issue_token(actor="test", subscriber="branch")
    user = User.objects.get(username=publishing.READER)
    path = f"/admin/auth/user/{user.pk}/change/"
    role = admin.get(path).context["adminform"].form["role"].value()

    typed = {"username": user.username, "is_active": "on", "role": role, "email": "a@example.invalid"}
    assert admin.post(path, typed, format="multipart").status_code == 302

    assert roles.role_of(User.objects.get(pk=user.pk)) is None


def test_two_commanders_sync_and_the_second_runs_the_persona(commander, make_commander, lab):
    head = make_commander(home=lab.root / "head").start()
    lab.write("head/skills/house/SKILL.md", "---\ndescription: House style\n---\nHOUSE-STYLE")
    lab.write("head/skills/house/check.sh", "true", mode=0o755)
    lab.write("head/agents/helper.md", "---\nname: helper\ndescription: HELPER-ABOUT\n---\nHelp.")
    register(head, "small", command=small_server(lab, {"read": {}, "drop": {}}), auth_ref="small key")
    bind(head, "lead", {"server_slug": "small", "tool_allow": ["read"], "require_approval": False})
    head.api.ok("PATCH", "/personas/lead", {"current_prompt": "LEAD-ROLE"})
    head.api.ok("PUT", "/personas/lead/cc-agents", {"agents": [{"agent_slug": "helper"}]})
    head.api.ok(
        "PUT",
        "/personas/lead/skills",
        {"skill_packs": [{"skill_pack_slug": "house", "load_mode": "preload"}]},
    )
    publish = (
        "from personas import registry; from personas.governance import publishing;"
        "registry.change(actor='test', persona_id='lead', values={'publish_to_registry': True});"
        "print(publishing.issue_token(actor='test', subscriber='branch'))"
    )
    values = {
        "manifest_token": head.run("shell", "--no-imports", "-c", publish).stdout.strip(),
        "manifest_url": f"{head.url}/api/manifest",
        "manifest_public_key": head.api.ok("GET", "/manifest")["public_key"],
    }
    commander.api.ok("POST", "/vault", {"name": "small key", "secret": "the branch's own"})
    commander.api.ok(
        "POST", "/integrations", {"name": "head", "provider": "datashield_auth", "values": values}
    )

    (report,) = commander.api.ok("POST", "/mcp/sync")["sources"]

    assert (report["state"], report["notes"]) == ("ok", [])
    user = ToolUser(commander, commander.launch("lead")).connected("small")
    read, drop = user.results(tool("mcp__small__read"), tool("mcp__small__drop"))
    assert ("RAN-read" in read, "No such tool" in drop) == (True, True)
    told = json.dumps(lab.model.turns()[-1].body)
    assert all(text in told for text in ("LEAD-ROLE", "HOUSE-STYLE", "HELPER-ABOUT"))
    (script,) = commander.home.glob("runtime/**/check.sh")
    assert script.stat().st_mode & 0o100

    head.api.ok("DELETE", "/personas/lead")
    commander.api.ok("POST", "/mcp/sync")
    again = commander.api.post(f"{commander.create(persona_id='lead').path}/launch")
    assert again.json()["code"] == "PERSONA_DISABLED"
