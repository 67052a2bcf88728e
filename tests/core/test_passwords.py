import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from rest_framework.test import APIClient

from core import tokens
from core.models import AuditEvent

NEW = "a-new-made-up-password"


@pytest.fixture
def script(client_as):
    """A client with a token of the user `operator`."""
    client_as("operator")
    _, text = tokens.issue(actor="test", user=User.objects.get(username="operator"), name="nightly")
    return APIClient(headers={"Authorization": f"Bearer {text}"})


def password_events():
    events = AuditEvent.objects.filter(action__startswith="user.password").order_by("id")
    assert NEW not in str(list(AuditEvent.objects.values()))
    return [(event.actor, event.action, event.details["tokens_ended"]) for event in events]


def test_a_reset_in_admin_is_audited_and_offers_to_end_the_tokens(admin, script):
    path = f"/admin/auth/user/{User.objects.get(username='operator').pk}/password/"
    assert "Otherwise these keep working: nightly." in admin.get(path).text

    for typed, status in [
        ({"password2": "mistyped", "end_tokens": "on"}, 200),
        ({"password2": NEW}, 200),
        ({"password2": NEW, "end_tokens": "on"}, 401),
    ]:
        admin.post(path, {"password1": NEW, **typed}, format="multipart")
        assert script.get("/api/me").status_code == status

    assert password_events() == [("admin", "user.password_reset", 0), ("admin", "user.password_reset", 1)]
    assert User.objects.get(username="operator").check_password(NEW)


def test_a_change_of_ones_own_password_is_audited(admin):
    user = User.objects.get(username="admin")
    user.set_password("the-old-made-up-one")
    user.save()
    admin.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    typed = {"old_password": "the-old-made-up-one", "new_password1": NEW, "new_password2": NEW}

    assert admin.post("/admin/password_change/", typed, format="multipart", follow=True).status_code == 200

    assert password_events() == [("admin", "user.password_change", 0)]
    assert admin.get("/api/me").status_code == 200


def test_a_reset_on_the_command_line_is_audited_and_names_the_tokens(script, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)

    assert "still work: nightly" in call_command("changepassword", "operator")
    assert script.get("/api/me").status_code == 200
    assert "were ended: nightly" in call_command("changepassword", "operator", "--end-tokens")
    assert script.get("/api/me").status_code == 401
    assert [ended for _, _, ended in password_events()] == [0, 1]
