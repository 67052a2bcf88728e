"""A session's tokens, against a real OAuth server."""

import json
import os
import signal
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from claude_code.program.scripted_model import tool
from core.models import AuditEvent
from mcp import relay, tokens
from mcp.models import McpServer, MintedToken
from tests.mcp.agents import ToolUser, bind, echo, register
from tests.mcp.servers import STDIO
from tests.support.service import Service
from tests.support.waiting import wait_for
from vault.integrations import services
from vault.integrations.calls import CallFailed
from vault.integrations.oauth import OAuthClient
from vault.models import Integration


def tokens_of(commander, agent):
    command = agent.row()["command"]
    (config,) = [path for path in commander.home.glob("runtime/*/*.mcp.json") if str(path) in command]
    entries = json.loads(config.read_text())["mcpServers"].values()
    return [entry["headers"]["Authorization"].removeprefix("Bearer ") for entry in entries]


def test_tokens_are_scoped_and_end_with_their_session_however_it_ends(commander, oauth):
    api = commander.api
    issuer = api.ok("POST", "/integrations", oauth.integration())
    assert api.ok("POST", f"/integrations/{issuer['id']}/probe")["health_status"] == "ok"
    wrong = oauth.integration("wrong")
    api.ok("POST", "/integrations", wrong | {"values": wrong["values"] | {"client_secret": "stale"}})
    address = {"transport": "http", "endpoint": f"{oauth.url}/not-a-server"}
    register(commander, "a", auth_ref="issuer", **address)
    register(commander, "b", auth_ref="oauth:issuer", scope="files", resource="https://b.example", **address)
    register(commander, "c", auth_ref="wrong", **address)
    bind(commander, "minter", *({"server_slug": slug} for slug in "abc"))
    stopped, deleted, killed = agents = [commander.create(persona_id="minter") for _ in range(3)]
    stopped.launch(dry_run=True)
    api.ok("POST", f"/mcp/sessions/{stopped.id}/launch-config")
    assert api.results("/audit", action="mcp.token.mint") == []

    for agent in agents:
        (warning,) = agent.launch()["warnings"]
        assert "c: wrong gave no token" in warning
    assert (stopped.row()["warnings"], stopped.row()["receipt"]["mcp_servers"]) == ([warning], ["a", "b"])
    held = {agent: tokens_of(commander, agent) for agent in agents}
    assert len({token for pair in held.values() for token in pair}) == 6
    first, second = map(oauth.introspect, held[stopped])
    assert (first["scope"], second["scope"], second["aud"]) == ("tools", "files", "https://b.example")

    def active():
        return [sum(map(oauth.is_active, held[agent])) for agent in agents]

    assert active() == [2, 2, 2]
    stopped.stop()
    assert active() == [0, 2, 2]
    api.ok("DELETE", deleted.path)
    assert active() == [0, 0, 2]
    os.kill(killed.row()["pid"], signal.SIGKILL)
    killed.wait_until(status="stopped")
    assert active() == [0, 0, 0]


def test_a_session_that_outlives_its_token_keeps_working(commander, oauth, everything):
    web = everything(ISSUER=oauth.url)
    commander.api.ok("POST", "/integrations", oauth.integration())
    register(commander, "web", transport="http", endpoint=f"{web.url}/mcp", auth_ref="issuer", scope="brief")
    bind(commander, "lasting", {"server_slug": "web", "require_approval": False})
    user = ToolUser(commander, commander.launch("lasting")).connected("web")
    assert "Echo: EARLY" in user.results(echo("web", "EARLY"))[0]
    early = web.admitted()

    wait_for(lambda: not any(map(oauth.is_active, early)), "the tokens to expire")

    assert "Echo: LATE" in user.results(echo("web", "LATE"))[0]
    assert web.admitted()[-1] not in early


def test_a_stdio_server_outlives_its_tokens_and_a_restart_of_commander(commander, oauth):
    commander.api.ok("POST", "/integrations", oauth.integration())
    register(commander, "near", command=STDIO, auth_ref="issuer", scope="brief")
    bind(commander, "lasting", {"server_slug": "near", "require_approval": False})
    user = ToolUser(commander, commander.launch("lasting")).connected("near")

    def token_in_use():
        (variables,) = user.results(tool("mcp__near__get-env"))
        return json.loads(json.loads(variables)[0]["text"])["MCP_AUTH_TOKEN"]

    first = token_in_use()
    slow = tool("mcp__near__trigger-long-running-operation", duration=13, steps=2)
    assert "operation completed" in user.results(slow)[0]
    assert not oauth.is_active(first)
    second = token_in_use()
    assert oauth.is_active(second)

    commander.kill()
    wait_for(lambda: not oauth.is_active(second), "the token to expire")
    commander.start()

    third = token_in_use()
    assert oauth.is_active(third)

    def count(action):
        return len(commander.api.results("/audit", action=f"mcp.token.{action}"))

    wait_for(lambda: count("revoke") >= count("mint") - 1 >= 2, "the replaced tokens to be revoked")
    user.agent.stop()
    assert not oauth.is_active(third)
    wait_for(lambda: not commander.lab.processes("node"), "the server to end")


def test_the_client_mints_revokes_and_explains_refusals_at_a_real_server(seeded, oauth):
    values = oauth.integration()["values"]
    client = OAuthClient(values)
    token = client.mint(scope="files", resource="https://b.example")
    assert (client.can_revoke, token.expires_in, oauth.is_active(token.value)) == (True, 600, True)
    for _ in range(2):  # an ending may run twice
        client.revoke(token.value)
    assert not oauth.is_active(token.value)

    for changed, resource, status in [
        ({"client_secret": "stale"}, "", "auth_error"),
        ({"client_id": "stranger"}, "", "auth_error"),
        ({}, "not an address", "auth_ok"),
        ({"base_url": f"{oauth.url}/elsewhere"}, "", "error"),
    ]:
        with pytest.raises(CallFailed) as failure:
            OAuthClient(values | changed).mint(resource=resource)
        assert failure.value.status == status, failure.value


@pytest.fixture
def issuer():
    service = Service()
    service.revocation_status = 503

    def answer(call):
        if call.method == "GET":
            return 200, {
                "token_endpoint": f"{service.url}/token",
                "revocation_endpoint": f"{service.url}/revoke",
            }
        if call.path == "/token":
            return 200, {"access_token": "minted", "expires_in": 600}
        return service.revocation_status, {}

    service.answer = answer
    yield service
    service.close()


def test_a_token_is_reused_while_young_and_revoked_once_its_successor_is_in_use(ok, oauth):
    ok("post", "integrations", oauth.integration())
    launch = {"launch_id": uuid.uuid4()}
    first, other = (
        tokens.mint(
            actor="test", server=McpServer(slug=slug), integration=Integration.objects.get(), **launch
        )
        for slug in "st"
    )
    assert tokens.renewed(actor="test", slug="s", **launch) == first
    MintedToken.objects.update(minted_at=timezone.now() - timedelta(seconds=301))
    second = tokens.renewed(actor="test", slug="s", **launch)
    assert relay.answer(second)["variables"] == {"MCP_AUTH_TOKEN": second.minted.token}

    for in_use, active in ((first, [True, True, True]), (second, [False, True, True])):
        tokens.release_replaced(slug="s", serial=in_use.serial, **launch)
        tokens.revoke_due()
        assert [oauth.is_active(held.minted.token) for held in (first, other, second)] == active


def test_a_failed_revocation_is_retried_even_when_the_integration_is_gone(seeded, issuer):
    values = {"base_url": issuer.url, "client_id": "id", "client_secret": "secret"}
    integration = services.save(
        actor="test", integration_id=None, name="i", provider="datashield_auth", values=values
    )
    launch_id = uuid.uuid4()
    tokens.mint(actor="test", launch_id=launch_id, server=McpServer(slug="s"), integration=integration)
    assert tokens.revoke_due() == tokens.IDLE_S

    tokens.release(launch_id)
    services.delete(actor="test", integration=integration)
    assert 0 < tokens.revoke_due() <= tokens.FIRST_RETRY_S
    for issuer.revocation_status, owed in ((500, 1), (200, 0)):
        MintedToken.objects.update(revoke_at=timezone.now())
        tokens.revoke_due()
        assert MintedToken.objects.count() == owed

    assert ["token=minted" in call.body for call in issuer.calls if call.path == "/revoke"] == [True] * 3
    logged = AuditEvent.objects.filter(action__startswith="mcp.token").order_by("id")
    assert [event.action for event in logged] == [
        "mcp.token.mint",
        "mcp.token.revoke_failed",
        "mcp.token.revoke",
    ]
