"""Signing in to the SDK's own server, whose connection is used, and what ends one."""

import time
import uuid
from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.auth.models import User

from common.errors import Forbidden, Unavailable
from core import key_rotation
from core.models import AuditEvent
from inbox import cards, connection_cards
from mcp import policy, servers
from mcp.connections import leases, renewal, sdk, store
from mcp.models import Connection, McpServer
from personas.governance.sections import registered
from personas.models import Persona
from tests.personas.governance.conftest import source, sync
from vault import entries

__all__ = ["source", "sync"]

REMOTE = {"slug": "notes", "transport": "http", "endpoint": "http://127.0.0.1:9/mcp", "oauth": {}}


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path, seeded):
    settings.HOME = tmp_path
    settings.PUBLIC_URL = "http://localhost:8000"


def begin(client, **asked):
    return client.post("/api/mcp/sign-ins", {"server_id": McpServer.objects.get().pk, **asked})


def finish(client, address):
    return client.post("/api/mcp/connections", {"address": address})


def plant(user, **token):
    """A connection as a sign-in leaves it, with a token that cannot be renewed."""
    server = McpServer.objects.get()
    row = Connection.objects.create(
        server=server, server_slug=server.slug, user=user, is_shared=not user, audience=server.audience
    )
    facts = {"issued_at": time.time(), "expires_at": None, "can_refresh": False, **token}
    tokens = sdk.Tokens(f"token-of-{user}", scope="", issuer="", record="{}", **facts)
    store.keep(row, store.Contents(sdk.Setup.of(server), tokens))
    return row


def test_an_operator_connects_once_as_themselves_and_disconnects(ok, client_as, admin, notes):
    ok("post", "mcp/local", {"slug": "notes", **notes.fields})
    operator = client_as("operator")
    assert begin(operator, is_shared=True).status_code == 403
    url = begin(operator).json()["url"]
    asked = {name: value for name, (value,) in parse_qs(urlsplit(url).query).items()}
    assert (asked["code_challenge_method"], asked["resource"]) == ("S256", f"{notes.url}/mcp")
    address = notes.consent(url, "ada")

    key_rotation.rotate(actor="test")
    assert finish(admin, address).status_code == 404
    connected = finish(operator, address).json()
    assert finish(operator, address).status_code == 404
    assert [tool.name for tool in McpServer.objects.get().tools] == ["whoami"]
    assert ok("get", "mcp/connections")["results"][0]["own"] is None
    assert "admin has not connected it" in ok("post", "mcp/servers/notes/test")["problem"]
    assert McpServer.objects.get().problem == ""
    (refresh_token,) = notes.control()["refresh"]
    assert refresh_token not in f"{Connection.objects.values()} {AuditEvent.objects.values()}"

    notes.control(forget=["access"], is_down=True)
    with pytest.raises(Unavailable):
        renewal.current(Connection.objects.get(), is_probed=True)
    assert Connection.objects.get().expired_because == ""

    notes.control(is_down=False)
    assert operator.delete(f"/api/mcp/connections/{connected['id']}").status_code == 204
    renewal.revoke_due()
    assert (notes.control()["refresh"], Connection.objects.count()) == ([], 0)


def test_a_server_that_forgets_the_registration_expires_the_connection(ok, admin, notes):
    ok("post", "mcp/local", {"slug": "notes", **notes.fields})
    finish(admin, notes.consent(begin(admin).json()["url"], "ada"))
    notes.control(forget=["access", "clients"])
    with pytest.raises(sdk.SignInNeeded):
        renewal.current(Connection.objects.get(), is_probed=True)


def test_an_imported_client_is_kept_and_used_and_its_secret_is_in_no_export(ok, admin, notes):
    block = {"clientId": "given", "clientSecret": "made-up-secret", "callbackPort": 3118, "scopes": "notes"}
    client = {"client_id": "given", "client_secret": "made-up-secret"}
    registered_as = {"redirect_uris": ["http://localhost:3118/callback"]}
    notes.control(client=client | registered_as | {"token_endpoint_auth_method": "client_secret_post"})
    ok("post", "mcp/import", {"mcpServers": {"notes": {"url": f"{notes.url}/mcp", "oauth": block}}})
    kept = block | {"clientSecret": "${vault:mcp/notes/clientSecret}"}
    assert ok("get", "mcp/servers")["results"][0]["oauth"] == kept
    assert ok("get", "mcp/export")["mcpServers"]["notes"]["oauth"] == kept
    ok("put", "mcp/bindings/developer", {"bindings": [{"server_slug": "notes"}]})
    assert registered[0].publish([Persona.objects.get(pk="developer")])[0]["oauth"] == kept
    assert admin.delete(f"/api/vault/{entries.named('mcp/notes/clientSecret').pk}").status_code == 409

    begun = begin(admin).json()
    assert begun["needs_paste"]
    assert finish(admin, notes.consent(begun["url"], "ada")).status_code == 201
    assert (notes.control()["clients"], McpServer.objects.get().client_issuer) == (1, notes.url)

    McpServer.objects.update(client_issuer="http://127.0.0.1:9")
    assert "names another authorization server" in begin(admin).json()["error"]


@pytest.mark.parametrize(
    "fields",
    [
        {"oauth": {"clientId": "a", "clientSecret": "typed-in"}},
        {"oauth": {"clientID": "a"}},
        {"oauth": {"authServerMetadataUrl": "file:///metadata"}},
        {"auth_ref": "key"},
    ],
)
def test_a_wrong_oauth_block_is_refused(admin, fields):
    assert admin.post("/api/mcp/local", REMOTE | fields).status_code == 400


def test_a_session_uses_its_owners_connection_or_else_the_shared_one(ok, client_as):
    ok("post", "mcp/local", REMOTE)
    ok("put", "mcp/bindings/developer", {"bindings": [{"server_slug": "notes"}]})
    client_as("operator")
    server, (boss, ada) = McpServer.objects.get(), User.objects.order_by("username")

    def reasons(owner):
        return str(policy.connected(policy.of(Persona.objects.get(pk="developer")), owner).dropped)

    own = plant(ada)
    assert "admin has not connected it" in reasons(boss)
    assert "no shared connection" in reasons(None)
    shared = plant(None)
    assert [store.used_by(server, owner) for owner in (ada, boss, None)] == [own, shared, shared]

    Connection.objects.filter(pk=own.pk).update(expired_because="Refused.")
    assert "operator can connect again" in reasons(ada)
    ada.delete()
    assert list(store.live()) == [shared]


def test_an_expired_connection_is_one_card_for_those_who_can_fix_it(ok, client_as):
    ok("post", "mcp/local", REMOTE)
    operator, ada = client_as("operator"), User.objects.get(username="operator")
    for row in [plant(user, expires_at=time.time() - 1) for user in (ada, None)] * 2:
        with pytest.raises(sdk.SignInNeeded):
            renewal.current(row)
        connection_cards.reconcile()
    own, shared = cards.pending()
    assert (own.user_ids, shared.user_ids) == ([ada.pk], [])

    assert operator.post(f"/api/approvals/{shared.pk}", {"decision": "disconnect"}).status_code == 403
    assert operator.delete(f"/api/mcp/connections/{shared.key}").status_code == 403
    assert operator.post(f"/api/approvals/{own.pk}", {"decision": "disconnect"}).status_code == 200
    ok("delete", f"mcp/connections/{shared.key}")
    connection_cards.reconcile()
    assert not cards.pending()


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        ({"name": "Notes", "trust": "trusted"}, True),
        ({"endpoint": "http://127.0.0.1:9/other"}, False),
        ({"oauth": {"clientId": "another"}}, False),
        ({"oauth": None}, False),
    ],
)
def test_a_token_goes_only_to_the_server_that_it_is_for(ok, change, is_kept):
    ok("post", "mcp/local", REMOTE)
    borrower = leases.Borrower(uuid.uuid4(), None, None)
    tokens = renewal.current(plant(None))
    leases.grant(actor="test", borrower=borrower, server=servers.named("notes"), tokens=tokens)
    assert leases.find(uuid.uuid4(), "notes") is None

    ok("patch", "mcp/local/notes", change)

    assert store.live().exists() == is_kept
    if not is_kept:
        plant(None)  # a launch that sends to the old address must not get this one's token
        with pytest.raises(Forbidden):
            leases.hand_over(leases.find(borrower.launch_id, "notes"), borrower)


def test_a_manifest_that_moves_a_server_disconnects_it(ok, source, sync):
    published = REMOTE | {"oauth": {"scopes": "notes"}, "entitled_tools": None, "listed_tools": None}
    source.content["mcp_servers"] = [published]
    sync()
    assert ok("get", "mcp/servers")["results"][0]["oauth"] == {"scopes": "notes"}
    plant(None)
    sync()
    assert store.live().exists()

    published["endpoint"] += "/moved"
    sync()
    assert not store.live().exists()
