"""The subscriber's side, against a loopback source that signs whatever a test tells it to."""

import random
from datetime import timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.core.management import CommandError, call_command
from django.utils import timezone

from core.models import AuditEvent
from mcp.models import McpServer
from personas import catalogues, registry
from personas.governance import envelope, subscriptions
from personas.governance.models import Subscription, library_root
from personas.models import Persona

AGENT = envelope.encoded(b"---\nname: helper\ndescription: Helps\n---\nHelp.")
SERVER = {"slug": "files", "command": "serve", "entitled_tools": ["read"], "listed_tools": None}
PAGE = "/admin/governance/subscription/"


@pytest.fixture
def scout(source, sync):
    """Its published fields, which a test may change."""
    fields = {
        "name": "Scout",
        "current_prompt": "Look.",
        "subagent_eligible": True,
        "agents": [{"agent_slug": "helper"}],
        "mcp_bindings": [{"server_slug": "files"}],
    }
    source.content |= {
        "personas": {"scout": fields},
        "agents": {"helper": AGENT},
        "mcp_servers": [{**SERVER}],
    }
    assert (sync()["state"], sync()["notes"]) == ("ok", [])
    return fields


def everything_synced():
    personas = {row.pk: (registry.values_of(row), row.updated_at) for row in Persona.objects.all()}
    return personas, list(McpServer.objects.values()), sorted(library_root().rglob("*"))


def test_a_governed_persona_follows_its_source_and_keeps_local_narrowings(admin, ok, sync, scout):
    refused = admin.patch("/api/personas/scout", {"model": "opus", "enabled": False})
    assert (refused.status_code, refused.data["refused"]) == (403, ["model"])
    assert admin.put("/api/mcp/bindings/scout", {"bindings": []}).status_code == 403
    assert admin.delete("/api/personas/scout").status_code == 403
    ok("patch", "personas/scout", dict.fromkeys(registry.NARROWINGS, False))
    scout["current_prompt"] = "Look again."

    sync()

    persona = ok("get", "personas/scout")
    assert (persona["source"], persona["operator_modified"]) == ("governed", False)
    assert (persona["current_prompt"], persona["prompt_version"]) == ("Look again.", 2)
    assert not any(persona[name] for name in registry.NARROWINGS)
    before = everything_synced(), AuditEvent.objects.count()
    sync()
    assert (everything_synced(), AuditEvent.objects.count()) == before


def test_whoever_turned_a_switch_off_last_is_obeyed(ok, sync, scout):
    chance, is_off_here, published = random.Random(6), False, True
    for _ in range(20):
        value = chance.random() < 0.5
        if chance.random() < 0.4:
            if value != Persona.objects.get(pk="scout").can_use_subagents:
                is_off_here = not value
            ok("patch", "personas/scout", {"can_use_subagents": value})
            value = published
        is_turned_off, scout["can_use_subagents"] = published and not value, value
        published = value
        sync()
        held = Persona.objects.get(pk="scout").can_use_subagents
        if is_off_here or is_turned_off:
            assert not held
        elif published:
            assert held


def test_a_withdrawn_persona_is_disabled_until_it_is_published_again(admin, ok, source, sync, scout):
    published, source.content = source.content, {"personas": {}, "skills": {}, "agents": {}}
    sync()
    assert ok("get", "personas/scout")["enabled"] is False
    assert admin.patch("/api/personas/scout", {"enabled": True}).data["code"] == "WITHDRAWN"
    assert (ok("get", "mcp/servers")["results"], catalogues.agent_files()["helper"].is_missing) == ([], True)
    assert "scout, withdrawn" in admin.get(PAGE).text

    published, source.content = source.content, published
    sync()
    assert ok("get", "personas/scout")["enabled"] is True

    source.content = published
    sync()
    ok("delete", "personas/scout")
    assert (sync()["state"], Persona.objects.filter(pk="scout").exists()) == ("ok", False)


def test_a_manifest_that_is_not_accepted_changes_nothing_and_is_reported(admin, ok, source, sync, scout):
    before, synced_at = everything_synced(), sync()["synced_at"]
    scout["current_prompt"] = "Changed."
    source.content |= {"agents": {"other": AGENT}, "mcp_servers": [SERVER | {"command": "other"}]}
    good = source.signed()

    def with_persona(persona_id="z", **fields):
        return source.signed(personas={"scout": scout, persona_id: {"name": "Z", **fields}})

    cases = [
        ("tampered", "signature", 200, good | {"payload": good["payload"].replace("Changed", "Altered")}),
        ("tampered", "signature", 200, good | {"signature": None}),
        ("tampered", "signature", 200, source.signed(Ed25519PrivateKey.generate())),
        ("older", "older", 200, source.signed(sequence=1)),
        ("unreachable", "HTTP 503", 503, {}),
        ("unreachable", "refused", 401, {}),
        ("unreachable", "not JSON", 200, b"<html>"),
        ("invalid", "not a manifest", 200, []),
        ("invalid", "Upgrade", 200, good | {"format": 2}),
        ("invalid", "The persona z: It has the field later", 200, with_persona(later=True)),
        ("invalid", "The persona z: color", 200, with_persona(color="red; x")),
        ("invalid", "The persona z", 200, with_persona(mcp_bindings=[{"server_slug": "a b"}])),
        ("invalid", "The persona ../z", 200, with_persona("../z")),
        ("invalid", "not a slug", 200, source.signed(skills={"../out": AGENT})),
        ("invalid", "The MCP server files", 200, source.signed(mcp_servers=[SERVER | {"command": "'"}])),
        ("invalid", "`ps` shows", 200, source.signed(mcp_servers=[SERVER | {"command": "run ${vault:a}"}])),
    ]
    for state, cause, status, body in cases:
        source.answer = lambda call, answer=(status, body): answer
        report = sync()
        assert (report["state"], report["synced_at"]) == (state, synced_at), report
        assert cause in report["message"]
        assert everything_synced() == before
    source.close()
    assert sync()["state"] == "unreachable"
    assert ok("get", "mcp/servers")["freshness"]["stale"] is True
    assert "Nothing was changed." in admin.get(PAGE).text
    assert AuditEvent.objects.filter(action="manifest.reject").exists()
    with pytest.raises(CommandError, match="Not every source"):
        call_command("manifest", "sync")


def test_a_binding_can_only_narrow_an_entitlement(admin, ok, source, sync, receipt, scout):
    assert admin.patch("/api/mcp/local/files", {"trust": "trusted"}).status_code == 404
    page = admin.get(f"/admin/mcp/mcpserver/{McpServer.objects.get().pk}/change/").text
    assert ("It grants read." in page, "&quot;serve&quot;" in page, "transport ==" in page) == (
        True,
        True,
        False,
    )
    ok("put", "mcp/bindings/writer", {"bindings": [{"server_slug": "files", "tool_allow": ["read", "drop"]}]})
    for persona_id in ("writer", "scout"):
        assert "files is limited to: read." in receipt(persona_id=persona_id)["notes"]

    McpServer.objects.create(slug="files", command="local")
    source.content["mcp_servers"][0]["auth_ref"] = "files-token-2026-production"
    (note,) = sync()["notes"]
    assert "files-token-2026-production is not in the vault" in note
    assert [receipt(persona_id=name)["mcp_servers"] for name in ("writer", "scout")] == [["files"], []]


def test_only_an_untouched_builtin_gives_up_its_id(ok, source, sync):
    ok("patch", "personas/writer", {"current_prompt": "Mine."})
    ok("patch", "personas/devops", {"enabled": False})
    theirs = {"name": "Theirs", "current_prompt": "Theirs.", "agents": [{"agent_slug": "persona:tester"}]}
    source.content["personas"] = {"writer": theirs, "devops": theirs}

    left_out, sub_agent = sync()["notes"]

    assert "writer is left out" in left_out
    assert "persona:tester is this Commander's own" in sub_agent
    writer, devops = ok("get", "personas/writer"), ok("get", "personas/devops")
    assert (writer["current_prompt"], devops["source"], devops["enabled"]) == ("Mine.", "governed", False)


def test_unfollowing_leaves_the_personas_disabled_and_editable(
    admin, ok, scout, django_capture_on_commit_callbacks
):
    subscription = Subscription.objects.get()
    assert admin.delete(f"/api/integrations/{subscription.integration_id}").data["code"] == "IN_USE"

    assert "Personas that become disabled and editable" in admin.get(f"{PAGE}{subscription.pk}/delete/").text
    with django_capture_on_commit_callbacks(execute=True):
        admin.post(f"{PAGE}{subscription.pk}/delete/", {"post": "yes"}, format="multipart")

    persona = ok("patch", "personas/scout", {"model": "opus"})
    assert (persona["source"], persona["enabled"]) == ("local", False)
    assert (ok("post", "mcp/sync")["sources"], McpServer.objects.count()) == ([], 0)
    assert list(library_root().iterdir()) == []


def test_the_follower_syncs_when_that_is_due_and_an_overdue_source_is_stale(ok, source, scout):
    calls, long_ago = len(source.calls), timezone.now() - timedelta(hours=1)
    subscriptions.sync_due()
    assert (len(source.calls), subscriptions.freshness().stale) == (calls, False)
    Subscription.objects.update(checked_at=long_ago, synced_at=long_ago)
    assert subscriptions.freshness().stale
    subscriptions.sync_due()
    assert (len(source.calls), subscriptions.freshness().stale) == (calls + 1, False)


def test_the_probe_passes_only_a_manifest_of_the_pinned_key(ok, source):
    probe = f"integrations/{ok('post', 'integrations', source.integration())['id']}/probe"
    assert ok("post", probe)["health_status"] == "ok"
    source.key = Ed25519PrivateKey.generate()
    assert "not the pinned one" in ok("post", probe)["health_message"]
    source.answer = lambda call: (200, {"results": []})
    assert ok("post", probe)["health_status"] == "error"
