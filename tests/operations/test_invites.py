import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from core import roles
from operations.models import Invite

PASSWORD = "a long made-up password"


def join(link, username):
    return Client().post(link, {"username": username, "password1": PASSWORD, "password2": PASSWORD})


def test_a_link_from_admin_makes_one_user_with_its_role(admin):
    page = admin.post(
        "/admin/operations/invite/add/", {"note": "<b>New</b>", "role": "viewer"}, format="multipart"
    )
    link = re.search(r"http://testserver/invite\?token=[\w-]+", page.text)[0]
    assert "<b>New" not in page.text
    assert link.partition("=")[2] not in str(list(Invite.objects.values()))

    assert "already exists" in join(link, "ADMIN").text
    assert join(link, "newcomer").url == "/"
    assert roles.role_of(User.objects.get(username="newcomer")) == "viewer"
    assert join(link, "second").status_code == 403
    assert "Used by newcomer" in admin.get("/admin/operations/invite/").text


@pytest.mark.parametrize(
    "spoil",
    [
        lambda admin, made: admin.delete(f"/api/invites/{made['id']}"),
        lambda admin, made: Invite.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        lambda admin, made: User.objects.filter(username="admin").update(is_active=False),
    ],
    ids=["withdrawn", "expired", "its admin is disabled"],
)
def test_a_spoiled_link_makes_nobody(admin, spoil):
    made = admin.post("/api/invites", {"note": "New", "role": "admin"}).json()
    assert Client().get(made["link"]).status_code == 200
    spoil(admin, made)
    assert join(made["link"], "newcomer").status_code == 403
    assert not User.objects.filter(username="newcomer").exists()


def test_the_list_does_not_call_a_former_admins_invite_open(admin):
    admin.post("/api/invites", {"note": "New"})
    assert ">Open<" in admin.get("/admin/operations/invite/").text
    Invite.objects.update(created_by="former")
    assert "Void: former is no longer an admin" in admin.get("/admin/operations/invite/").text


def test_the_form_offers_no_way_past_the_link(admin):
    assert "Save and" not in admin.get("/admin/operations/invite/add/").text


def test_a_link_uses_the_public_address(admin, settings):
    settings.PUBLIC_URL = "https://example.com"
    assert (
        admin.post("/api/invites", {"note": "New"}).json()["link"].startswith("https://example.com/invite?")
    )
