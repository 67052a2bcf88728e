"""No transaction waits for a host. The `faulty` host fails any call that is made inside one."""

import uuid

import pytest
from django.db import transaction

from core import nodes
from core.models import Account, Project


def submit(admin, path, form):
    return admin.post(path, form, format="multipart")


def test_the_guard_fails_a_test(faulty):
    with transaction.atomic(), pytest.raises(pytest.fail.Exception, match="inside a transaction"):
        nodes.of(faulty.id).shell.now()


def test_admin_forms_ask_the_host_once_and_outside(faulty, admin, tmp_path):
    form = {"name": "new", "host": faulty.id, "path": str(tmp_path / "missing"), "check_rounds": 0}
    assert b"missing" in submit(admin, "/admin/core/project/add/", form).content
    assert submit(admin, "/admin/core/project/add/", form | {"path": str(tmp_path)}).status_code == 302
    assert submit(admin, "/admin/core/account/add/", {"name": "new", "host": faulty.id}).status_code == 302

    assert faulty.calls == ["folders.resolve_existing"] * 2 + ["accounts.make_folder"]
    assert Project.objects.get(name="new").host == Account.objects.get(name="new").host == faulty.row


@pytest.mark.parametrize("way", ["api", "admin", "action"])
def test_a_project_is_deleted_once_its_host_has_no_worktree(faulty, admin, way):
    pk, folder = faulty.project.pk, faulty.worktree().path
    action = {"action": "delete_selected", "_selected_action": pk, "post": "yes"}
    delete = {
        "api": lambda: admin.delete(f"/api/projects/{pk}"),
        "admin": lambda: submit(admin, f"/admin/core/project/{pk}/delete/", {"post": "yes"}),
        "action": lambda: submit(admin, "/admin/core/project/", action),
    }[way]
    folder.mkdir()
    assert "still has worktrees (1)" in admin.get(f"/api/deletions/project/{pk}").json()["in_use"]
    delete()
    assert Project.objects.filter(pk=pk).exists()

    folder.rmdir()
    delete()
    assert not Project.objects.filter(pk=pk).exists()


@pytest.mark.parametrize("headers", [{}, {"Idempotency-Key": "one"}], ids=["plain", "keyed"])
def test_a_session_with_a_chosen_conversation_is_made_once(faulty, admin, headers):
    body = {"claude_session_id": str(uuid.uuid4())}
    made = admin.post(f"/api/projects/{faulty.project.pk}/sessions", body, format="json", headers=headers)

    assert (made.status_code, faulty.calls) == (201, ["transcripts.find"])
    assert faulty.project.sessions.count() == 1
