import contextlib
import threading

import pytest

from core import options
from core.models import AuditEvent
from tests.personas.test_admin import Form, load
from tests.support.service import Service
from vault.integrations import providers
from vault.models import Integration

__all__ = ["load"]

SECRET = "planted-secret-1234"
SERVICES = [provider.type for provider in providers.ALL if provider.default_url]


@pytest.fixture
def service():
    with contextlib.closing(Service()) as service:
        yield service


def add(admin, provider, url, **values):
    secret = {field.name: SECRET for field in providers.BY_TYPE[provider].fields if field.required}
    body = {"name": provider, "provider": provider, "values": {**secret, "base_url": url, **values}}
    response = admin.post("/api/integrations", body)
    assert response.status_code == 201, response.data
    return f"/api/integrations/{response.data['id']}"


def probe(admin, path):
    row = admin.post(f"{path}/probe").data
    assert SECRET not in str(row)
    assert row["health_status"] == admin.get(path).data["health_status"]
    return row["health_status"], row["health_count"]


@pytest.mark.parametrize(
    ("provider", "path", "header", "body", "count"),
    [
        ("anthropic", "/v1/models", "x-api-key", {"data": [{"id": "a"}], "has_more": False}, 1),
        ("openai", "/models", "authorization", {"data": [{"id": "a"}, {"id": "b"}]}, 2),
        ("github", "/user", "authorization", {"login": SECRET}, None),
        ("gitlab", "/api/v4/user", "private-token", {"username": "robot"}, None),
        ("forgejo", "/api/v1/user", "authorization", {"login": "robot"}, None),
        ("slack", "/auth.test", "authorization", {"ok": True, "team": "Team", "user": "bot"}, None),
        ("hetzner", "/servers", "authorization", {"meta": {"pagination": {"total_entries": 73}}}, 73),
        ("digitalocean", "/v2/apps", "authorization", {"meta": {"total": 0}}, 0),
    ],
)
def test_each_provider_is_asked_in_its_own_way(admin, service, provider, path, header, body, count):
    integration = add(admin, provider, service.url + "/")
    assert admin.get(integration).data["health_status"] == "unknown"
    service.answer = lambda call: (200, body)

    assert probe(admin, integration) == ("ok", count)

    (call,) = service.calls
    assert call.path == path
    assert call.headers[header].split()[-1] == SECRET


@pytest.mark.parametrize("provider", SERVICES)
def test_failures_that_all_providers_share(admin, service, provider):
    integration = add(admin, provider, service.url)
    for answer, expected in [
        ((401, {"message": SECRET}), "auth_error"),
        ((429, {}, {"retry-after": 7}), "unknown"),
        ((500, {}), "error"),
        ((200, b"<html>"), "error"),
        ((200, [1]), "error"),
        ((302, {}, {"location": f"{service.url}/elsewhere"}), "error"),
    ]:
        service.answer = lambda call, answer=answer: answer
        assert probe(admin, integration) == (expected, None), answer
    assert len(service.calls) == 6

    service.close()
    assert probe(admin, integration) == ("unreachable", None)


@pytest.mark.parametrize(
    ("provider", "answer", "expected"),
    [
        ("anthropic", (403, {"error": {"type": "permission_error"}}), "auth_ok"),
        ("github", (403, {"message": "Resource not accessible by integration"}), "auth_ok"),
        ("github", (403, {}, {"X-RateLimit-Remaining": 0}), "unknown"),
        ("github", (403, {"message": "You have exceeded a secondary rate limit"}), "unknown"),
        ("gitlab", (403, {"error": "insufficient_scope"}), "auth_ok"),
        ("gitlab", (403, {"message": "403 Forbidden - Your account has been blocked."}), "auth_error"),
        ("slack", (200, {"ok": False, "error": "token_revoked"}), "auth_error"),
        ("slack", (200, {"ok": False, "error": "missing_scope"}), "auth_ok"),
        ("slack", (200, {"ok": False, "error": "ratelimited"}), "unknown"),
        ("slack", (200, {"ok": False, "error": "fatal_error"}), "error"),
    ],
)
def test_a_providers_own_ways_to_refuse(admin, service, provider, answer, expected):
    service.answer = lambda call: answer
    assert probe(admin, add(admin, provider, service.url))[0] == expected


def test_a_silent_service_is_unreachable(admin, service):
    options.change(actor="test", key="integration_probe_timeout_ms", value=100)
    released = threading.Event()
    service.answer = lambda call: released.wait(30) and (200, {})
    assert probe(admin, add(admin, "github", service.url))[0] == "unreachable"
    released.set()


def test_pages_are_followed_and_anthropics_models_are_suggested(admin, service):
    pages = {
        None: {
            "data": [{"id": "claude-new", "display_name": "New"}],
            "has_more": True,
            "last_id": "claude-new",
        },
        "claude-new": {"data": [{"id": "claude-old"}], "has_more": False},
    }
    service.answer = lambda call: (200, pages[call.query.get("after_id")])
    assert probe(admin, add(admin, "anthropic", service.url)) == ("ok", 2)
    suggested = {model["id"] for model in admin.get("/api/models").data["results"]}
    assert {"claude-new", "claude-old", "claude-fable-5"} <= suggested

    def without_total(call):
        paging = {"total_entries": None, "next_page": 2 if call.query["page"] == "1" else None}
        return 200, {"servers": [{}, {}], "meta": {"pagination": paging}}

    service.answer = without_total
    assert probe(admin, add(admin, "hetzner", service.url)) == ("ok", 4)


def test_an_oauth_client_is_probed_by_minting_and_revoking(admin, service):
    metadata = {"token_endpoint": f"{service.url}/token", "revocation_endpoint": f"{service.url}/revoke"}
    answers = {
        "/.well-known/oauth-authorization-server": (200, metadata),
        "/token": (200, {"access_token": "minted"}),
        "/revoke": (200, b""),
    }
    service.answer = lambda call: answers.get(call.path, (404, {}))
    integration = add(admin, "datashield_auth", service.url, client_id="us", client_secret=SECRET)

    assert probe(admin, integration)[0] == "ok"
    assert service.calls[-1].body.startswith("token=minted")
    for error, expected in [
        ("invalid_client", "auth_error"),
        ("invalid_scope", "auth_ok"),
        ("other", "error"),
    ]:
        answers["/token"] = (400, {"error": error})
        assert probe(admin, integration)[0] == expected


def test_masking_is_two_sided_and_a_reveal_is_audited(admin):
    path = add(admin, "slack", "", signing_secret="short", channel="#ops")
    shown = admin.get(path).data["values"]
    assert shown["bot_token"] == {"set": True, "last4": "1234"}
    assert shown["signing_secret"] == {"set": True, "last4": None}

    for unchanged in (shown, {"bot_token": ""}, {"bot_token": "••••1234"}, {}):
        assert admin.patch(path, {"values": unchanged}).data["values"] == shown
    assert admin.patch(path, {"values": {"bot_token": None}}).status_code == 400
    admin.patch(path, {"values": {"signing_secret": None}})

    assert admin.post(f"{path}/reveal").data == {"secrets": {"bot_token": SECRET}}
    assert AuditEvent.objects.get(action="integration.reveal").details == {"fields": ["bot_token"]}
    assert Integration.objects.get().metadata == {"channel": "#ops"}
    assert SECRET not in str([*Integration.objects.values(), *AuditEvent.objects.values()])


@pytest.mark.parametrize(
    ("provider", "values"),
    [
        ("github", {}),
        ("github", {"token": "a\nb"}),
        ("github", {"token": 7}),
        ("github", {"token": "t", "tokn": "t"}),
        ("github", {"token": "t", "base_url": "file:///etc/passwd"}),
        ("github", {"token": "t", "base_url": "https://user:password@example.com"}),
        ("datashield_auth", {}),
        ("datashield_auth", {"manifest_url": "https://example.com"}),
    ],
)
def test_bad_fields_store_nothing(admin, provider, values):
    assert (
        admin.post("/api/integrations", {"name": "x", "provider": provider, "values": values}).status_code
        == 400
    )
    assert not Integration.objects.exists()


def test_the_descriptor_drives_the_admin_form(admin, client_as, service, load):
    assert len(admin.get("/api/integrations/providers").data["results"]) == 10
    assert client_as("operator").get("/api/integrations").status_code == 403
    add_page = "/admin/vault/integration/add/"
    assert b"?provider=hetzner" in admin.get(add_page).content
    form = {"name": "CI", "enabled": "on", "value_token": SECRET, "value_base_url": service.url}
    assert admin.post(f"{add_page}?provider=github", form, format="multipart").status_code == 302
    page = f"/admin/vault/integration/{Integration.objects.get().pk}/change/"

    assert SECRET.encode() not in admin.get(page).content
    assert admin.post(page, form | {"value_token": ""}, format="multipart").status_code == 302
    service.answer = lambda call: (200, {"login": "robot"})
    assert "Signed in as robot" in load(page)(_test=1).text
    assert Integration.objects.get().health_status == "ok"
    assert SECRET.encode() in admin.post(page, {"_button": "reveal"}, format="multipart").content
    assert b"GitHub" in admin.get("/admin/vault/integration/").content


def test_the_test_button_tries_what_is_typed_and_saves_none_of_it(admin, service, load):
    path = add(admin, "github", service.url)
    submit = load(f"/admin/vault/integration/{Integration.objects.get().pk}/change/")
    service.answer = lambda call: (200, {"login": "robot"}) if SECRET in str(call.headers) else (401, {})
    assert "Signed in as robot" in submit(_test=1).text
    before = admin.get(path).data

    assert "Refused" in submit(_test=1, value_token="mistyped-token").text
    assert "http or https" in submit(_test=1, value_base_url="nowhere").text
    new = load("/admin/vault/integration/add/?provider=github")
    assert "robot" in new(_test=1, name="New", value_token=SECRET, value_base_url=service.url).text
    assert (admin.get(path).data, Integration.objects.count()) == (before, 1)

    refused = submit(value_token="typed-token", value_base_url="nowhere")
    assert Form(refused.text).values["value_token"] == "typed-token"
