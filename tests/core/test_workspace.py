"""Projects, accounts and settings, through the API and admin."""

import json

import pytest
from django.contrib import admin as django_admin
from django.contrib.auth.models import User
from django.urls import reverse
from rest_framework.test import APIClient

from core import accounts, cli_program, tokens
from core.models import Account, AuditEvent, Project


def test_a_folder_is_one_project_however_it_is_typed(admin, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "my app").mkdir()
    (tmp_path / "link").symlink_to("my app")

    created = admin.post("/api/projects", {"path": ' "~/my app/" '})

    assert (created.data["name"], created.data["path"]) == ("my app", str(tmp_path / "my app"))
    assert "already the project my app" in admin.post("/api/projects", {"path": "~/link"}).data["error"]
    assert AuditEvent.objects.get(action="project.create").actor == "admin"
    assert [folder["name"] for folder in admin.get("/api/folders?path=~/MY").data["results"]] == ["my app"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("app", "not a full path"),
        ("/no/such", "does not exist"),
        ("/etc/passwd", "is a file"),
        ("/" + "x" * 999, "does not exist"),
    ],
)
def test_a_bad_folder_is_explained(admin, path, cause):
    response = admin.post("/api/projects", {"path": path})
    assert response.status_code == 400
    assert cause in response.data["fields"]["path"][0]


def test_a_person_is_told_in_words_and_a_script_by_the_fields_name(admin):
    _, token = tokens.issue(actor="test", user=User.objects.get(username="admin"), name="script")
    script = APIClient(headers={"Authorization": f"Bearer {token}"})

    assert admin.post("/api/projects", {"path": "/no/such"}).data["error"].startswith("/no/such does not")
    assert admin.post("/api/projects", {}).data["error"] == "The path is required."
    assert script.post("/api/projects", {}).data["error"] == "path: This field is required."


def test_a_project_whose_folder_has_gone_can_be_renamed(admin):
    project = Project.objects.create(name="old", path="/no/such")
    renamed = admin.patch(f"/api/projects/{project.pk}", {"name": "new"}).data
    assert (renamed["name"], renamed["exists"]) == ("new", False)


def test_the_folders_that_the_cli_knows_are_offered_once(admin, tmp_path):
    for name in ("known", "added"):
        (tmp_path / name).mkdir()
    known = {str(tmp_path / name): {} for name in ("known", "added", "deleted")}
    (tmp_path / ".claude.json").write_text(json.dumps({"projects": known}))
    admin.post("/api/accounts", {"name": "Work", "config_dir": str(tmp_path)})
    admin.post("/api/projects", {"path": str(tmp_path / "added")})

    assert [folder["name"] for folder in admin.get("/api/projects/suggestions").data["results"]] == ["known"]


def test_the_usual_config_folder_is_never_named_to_the_cli(admin):
    assert accounts.default().config.variables == {}
    admin.post("/api/accounts", {"name": "Same login", "config_dir": "~/.claude"})
    assert Account.objects.get(name="Same login").config.variables == {}


def test_there_is_always_one_default_account(admin):
    first = accounts.default()
    assert admin.delete(f"/api/accounts/{first.pk}").status_code == 409
    assert admin.patch(f"/api/accounts/{first.pk}", {"is_default": False}).status_code == 400

    admin.post("/api/accounts", {"name": "Work", "is_default": True})

    assert accounts.default().name == "Work"


@pytest.mark.parametrize(
    "env", [{"A=B": "x"}, {"": "x"}, {"A": "x" * 70_000}, {"CLAUDE_CONFIG_DIR": "/x"}, ["A"]]
)
def test_bad_variables_create_nothing(admin, env):
    assert admin.post("/api/accounts", {"name": "Work", "env": env}).status_code == 400
    assert Account.objects.count() == 1


def test_admin_writes_through_the_same_services_and_keeps_typed_text(admin, tmp_path):
    refused = admin.post(
        "/admin/core/project/add/", {"name": "typed", "path": "/no/such"}, format="multipart"
    )
    assert b"does not exist on the server" in refused.content
    assert b'value="typed"' in refused.content

    pasted = "# gateway\r\nexport URL='http://a/?b=c'\r\n\r\nTOKEN = abc \r\n"
    form = {"name": "Work", "config_dir": str(tmp_path), "is_default": "on", "env": pasted}
    assert admin.post("/admin/core/account/add/", form, format="multipart").status_code == 302
    assert accounts.variables(accounts.default()) == {"URL": "http://a/?b=c", "TOKEN": "abc"}

    deletion = f"/admin/core/account/{accounts.default().pk}/delete/"
    assert (
        b"cannot be deleted" in admin.post(deletion, {"post": "yes"}, format="multipart", follow=True).content
    )


def test_settings_are_typed_and_null_restores_the_default(admin):
    path, option = "/api/settings/cc_version_ttl_ms", cli_program.VERSION_TTL_MS
    for bad in ("5", True, -1, 1.5, 10**30):
        assert admin.patch(path, {"value": bad}).status_code == 400
    admin.post("/admin/core/setting/cc_version_ttl_ms/change/", {"value": "7"}, format="multipart")
    assert option.get() == 7
    assert admin.patch(path, {"value": None}).data["value"] == option.get() == option.default
    assert admin.patch("/api/settings/unknown", {"value": 1}).status_code == 404


def test_every_admin_page_opens(admin, tmp_path):
    admin.post("/api/projects", {"path": str(tmp_path)})
    admin.post(f"/api/projects/{Project.objects.get().pk}/sessions", {})
    admin.post("/api/tokens", {"name": "script"})
    for model in django_admin.site._registry:
        route = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert admin.get(reverse(f"{route}_changelist")).status_code == 200
        assert admin.get(reverse(f"{route}_add")).status_code in (200, 403)
        if row := model.objects.first():
            assert admin.get(reverse(f"{route}_change", args=[row.pk])).status_code == 200


def test_admins_form_refuses_a_second_project_in_a_local_folder(admin_client, lab):
    form = {"path": str(lab.project), "check_rounds": 0}
    assert admin_client.post("/admin/core/project/add/", form).status_code == 302
    assert "is already the project" in admin_client.post("/admin/core/project/add/", form).text
