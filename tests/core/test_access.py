import errno
import re

import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from core import first_run, roles, tokens
from core.api.errors import answer_error
from core.models import AuditEvent

PASSWORD = "a long passphrase"
NEW_ADMIN = {"username": "boss", "password1": PASSWORD, "password2": PASSWORD}


def test_the_first_run_link_works_once_and_only_with_its_token(client, seeded):
    link = f"/setup?token={first_run.token()}"
    assert b"commander serve" in client.get("/login").content
    assert client.post("/setup?token=wrong", NEW_ADMIN).status_code == 403
    assert client.post("/setup", NEW_ADMIN).status_code == 403
    assert client.post(link, NEW_ADMIN | {"password1": "short", "password2": "short"}).status_code == 200
    assert not User.objects.exists()

    assert client.post(link, NEW_ADMIN).status_code == 302

    assert client.get("/api/me").json().items() >= {"username": "boss", "role": "admin"}.items()
    assert client.post(link, NEW_ADMIN | {"username": "second"}).status_code == 403


def test_five_wrong_passwords_lock_that_name_out_for_that_address(client, seeded):
    User.objects.create_superuser("boss", password=PASSWORD)
    for _ in range(5):
        client.post("/login", {"username": "boss", "password": "wrong"})
    right = {"username": "boss", "password": PASSWORD}

    assert client.post("/login", right).status_code == 429
    assert client.post("/login", right, HTTP_X_FORWARDED_FOR="192.0.2.7").status_code == 429
    assert client.post("/login", right, REMOTE_ADDR="192.0.2.7").status_code == 302
    assert AuditEvent.objects.filter(actor="boss", action="user.login_failed").count() >= 5


@pytest.mark.parametrize(
    ("method", "path", "least_role"),
    [
        ("get", "/api/sessions", "viewer"),
        ("get", "/api/personas", "viewer"),
        ("get", "/api/schema", "viewer"),
        ("get", "/api/accounts", "operator"),
        ("get", "/api/folders", "operator"),
        ("get", "/api/projects/suggestions", "operator"),
        ("post", "/api/projects", "operator"),
        ("post", "/api/sessions/1/launch", "operator"),
        ("post", "/api/sessions/1/prompts", "operator"),
        ("post", "/api/accounts", "admin"),
        ("get", "/api/audit", "admin"),
        ("get", "/api/settings", "admin"),
    ],
)
def test_a_route_needs_its_role(client_as, method, path, least_role):
    anonymous = getattr(APIClient(), method)(path)
    assert (anonymous.status_code, anonymous.json()["code"]) == (401, "UNAUTHENTICATED")
    for role in roles.ROLES:
        is_refused = getattr(client_as(role), method)(path).status_code == 403
        assert is_refused == (roles.ROLES.index(role) < roles.ROLES.index(least_role)), role


def test_only_admins_enter_admin_and_none_can_lock_themselves_out(client_as, admin):
    assert client_as("operator").get("/admin/", follow=True).status_code == 403
    admin.post("/admin/auth/user/add/", NEW_ADMIN | {"role": "viewer"}, format="multipart")
    assert roles.role_of(User.objects.get(username="boss")) == "viewer"

    own_page = f"/admin/auth/user/{User.objects.get(username='admin').pk}/change/"
    refused = admin.post(
        own_page, {"username": "admin", "role": "viewer", "is_active": "on"}, format="multipart"
    )
    assert b"your own access" in refused.content


def test_a_token_is_its_owners_alone_and_ends_with_the_user(client_as):
    operator = client_as("operator")
    made = operator.post("/api/tokens", {"name": "cron"}).data
    script = APIClient(HTTP_AUTHORIZATION=f"Bearer {made['token']}")
    assert script.get("/api/me").data["role"] == "operator"
    assert "token" not in operator.get("/api/tokens").data["results"][0]
    assert client_as("viewer").delete(f"/api/tokens/{made['id']}").status_code == 404

    User.objects.filter(username="operator").update(is_active=False)

    assert script.get("/api/me").status_code == 401
    assert APIClient(HTTP_AUTHORIZATION="Bearer \xff").get("/api/me").status_code == 401


def test_an_admin_with_a_token_can_be_deleted_from_admin(admin):
    user = User.objects.create_user("leaver")
    tokens.issue(actor="test", user=user, name="cron")
    admin.post(f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"}, format="multipart")
    assert not User.objects.filter(username="leaver").exists()


@pytest.mark.parametrize("body", ["{", "[]", "[" * 100_000, '{"path": "\\ud800"}', b"\xff"])
def test_a_bad_body_gets_the_error_shape(admin, body):
    response = admin.post("/api/projects", body, content_type="application/json")
    assert (response.status_code, response.json()["code"]) == (400, "INVALID")


def test_unknown_routes_are_json_and_deep_links_are_the_console(admin, client):
    assert admin.get("/api/projects/").json()["code"] == "NOT_FOUND"
    assert admin.get("/api/projects/nonsense").json()["code"] == "NOT_FOUND"
    assert client.get("/healthz").json() == {"status": "ok"}
    assert client.get("/sessions/7").url == "/login?next=/sessions/7"
    page = admin.get("/sessions/7")
    assert b'id="app"' in page.content
    assert re.search(r"script-src 'self'(;|$)", page.headers["Content-Security-Policy"])


@pytest.mark.parametrize(("number", "status"), [(errno.ENAMETOOLONG, 400), (errno.ENOSPC, 503)])
def test_a_file_systems_refusal_is_no_crash(number, status):
    assert answer_error(OSError(number, "Refused"), {}).status_code == status


def test_a_nul_in_a_path_is_refused_on_either_database(admin):
    assert admin.get("/api/mcp/bindings/a%00b").status_code in (400, 404)
