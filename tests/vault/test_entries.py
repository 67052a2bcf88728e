import collections
import os

import pytest
from django.conf import settings

from core import key_rotation, keys, sealing
from core.models import AuditEvent
from vault import command_line, entries
from vault.models import VaultEntry


def test_only_a_reveal_gives_the_secret_and_it_is_stamped(client_as):
    operator = client_as("operator")
    created = operator.post(
        "/api/vault", {"name": "Éclair DB", "secret": " planted\n", "tags": ["a", " a", ""]}
    )
    path = f"/api/vault/{created.data['id']}"
    assert (created.data["created_by"], created.data["tags"]) == ("operator", ["a"])
    assert operator.post("/api/vault", {"name": "éclair db", "generate": True}).status_code == 409
    assert operator.patch(path, {"notes": "100%", "secret": ""}).data["rotated_at"] is None

    assert operator.post(f"{path}/reveal").data == {"secret": " planted\n"}

    (listed,) = operator.get("/api/vault?q=ÉCLAIR").data["results"]
    assert (listed["reveal_count"], bool(listed["last_revealed_at"])) == (1, True)
    assert AuditEvent.objects.get(action="vault.reveal").actor == "operator"
    assert "planted" not in str([listed, *VaultEntry.objects.values(), *AuditEvent.objects.values()])
    assert client_as("viewer").get("/api/vault").status_code == 403
    assert operator.patch(path, {"generate": True, "length": 40}).data["rotated_at"]
    assert len(operator.post(f"{path}/reveal").data["secret"]) == 40


@pytest.mark.parametrize(
    "fields", [{"name": "Émile"}, {"username": "Émile"}, {"notes": "Émile"}, {"tags": ["Émile"]}]
)
def test_the_filter_ignores_case_beyond_ascii(db, fields):
    entry = entries.save(actor="test", entry_id=None, secret="s", **{"name": "a", **fields})
    assert [list(entries.matching(text)) for text in ("éMIL", "ümil")] == [[entry], []]


@pytest.mark.parametrize(
    "fields",
    [
        {"secret": ""},
        {"name": "a\x1b[2J"},
        {"category": "misc"},
        {"secret": "é" * 40_000},
        {"tags": ["x" * 41]},
    ],
)
def test_a_bad_entry_is_refused_by_field(admin, fields):
    response = admin.post("/api/vault", {"name": "x", "secret": "s", **fields})
    assert (response.status_code, response.data["fields"].keys()) == (400, fields.keys())


def test_admin_saves_and_reveals_through_the_same_path(admin):
    form = {"name": "key", "secret": "line 1\r\nline 2", "category": "ssh", "tags": "a, b"}
    assert admin.post("/admin/vault/vaultentry/add/", form, format="multipart").status_code == 302
    page = f"/admin/vault/vaultentry/{VaultEntry.objects.get(tags=['a', 'b']).pk}/change/"
    assert b"line 1" not in admin.get(page).content
    assert b"line 1\nline 2" in admin.post(page, {"_button": "reveal"}, format="multipart").content
    assert VaultEntry.objects.get().reveal_count == 1


def test_generated_secrets_use_all_55_unambiguous_characters():
    seen = collections.Counter(command_line.generate(20_000))
    assert len(seen) == 55
    assert not seen.keys() & set("0O1lIoi")


def test_a_backups_secret_still_opens_after_several_rotations(db):
    backed_up = entries.save(actor="test", entry_id=None, name="Shop", secret="planted")
    for _ in range(3):
        key_rotation.rotate(actor="test")

    assert not VaultEntry.objects.filter(secret_enc=backed_up.secret_enc).exists()
    assert sealing.unseal(backed_up, "secret_enc") == "planted"


class Killed(BaseException):
    pass


@pytest.mark.django_db(transaction=True)
def test_a_rotation_that_dies_at_any_step_loses_nothing_and_can_be_finished(monkeypatch):
    stored = [entries.save(actor="test", entry_id=None, name=name, secret=f"{name}!") for name in "abc"]
    steps = [(sealing, "seal", 2), (key_rotation, "_sync_folder", 1), (os, "replace", 1), (os, "replace", 2)]
    for owner, name, fatal_call in [*steps, (key_rotation, "_sync_folder", 3)]:
        before, calls, original = keys.current(), [], getattr(owner, name)

        def dying(*args, calls=calls, original=original, fatal_call=fatal_call, **kwargs):
            calls.append(args)
            if len(calls) == fatal_call:
                raise Killed
            return original(*args, **kwargs)

        with monkeypatch.context() as patch:
            patch.setattr(owner, name, dying)
            with pytest.raises(Killed):
                key_rotation.rotate(actor="test")
        keys.verify()
        stored.append(
            entries.save(actor="test", entry_id=None, name=f"m{len(stored)}", secret=f"m{len(stored)}!")
        )
        key_rotation.rotate(actor="test")

        (settings.HOME / keys.PREVIOUS_FILE).unlink()
        assert len(keys.ring()) == 1
        assert keys.current().prefix != before.prefix
        for entry in VaultEntry.objects.all():
            assert entries.reveal(actor="test", entry=entry) == f"{entry.name}!"
