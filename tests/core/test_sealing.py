import pytest
from django.conf import settings

from core import accounts, keys
from core.models import Account, AuditEvent


@pytest.fixture
def key_file(seeded):
    path = settings.HOME / keys.FILE
    path.unlink(missing_ok=True)
    yield path
    path.unlink(missing_ok=True)


def account_with(name, **env):
    return accounts.save(actor="test", account=Account(name=name), env=env)


def test_variables_are_encrypted_merged_and_never_read_back(admin, key_file):
    created = admin.post("/api/accounts", {"name": "Work", "env": {"KEPT": "secret-1", "GONE": "secret-2"}})
    changed = admin.patch(f"/api/accounts/{created.data['id']}", {"env": {"GONE": None, "NEW": "secret-3"}})

    account = Account.objects.get(name="Work")
    assert accounts.variables(account) == {"KEPT": "secret-1", "NEW": "secret-3"}
    assert changed.data["env_names"] == ["KEPT", "NEW"]
    assert account.env_enc.startswith("v1.")
    assert key_file.stat().st_mode & 0o077 == 0
    seen = [created.data, changed.data, admin.get("/api/accounts").data]
    assert "secret-" not in str([*seen, *Account.objects.values(), *AuditEvent.objects.values()])


def test_a_ciphertext_opens_only_in_its_own_row_and_can_be_entered_again(key_file):
    first, second = account_with("first", TOKEN="one"), account_with("second", TOKEN="two")
    Account.objects.filter(pk=second.pk).update(env_enc=first.env_enc)
    second.refresh_from_db()

    with pytest.raises(keys.KeyProblem, match="copied from another row"):
        accounts.variables(second)

    assert accounts.variables(accounts.save(actor="test", account=second, env={"TOKEN": "2"})) == {
        "TOKEN": "2"
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "is missing"), ("", "damaged"), ("abc\xff", "damaged"), ("0" * 64, "not the one")],
)
def test_a_bad_key_is_named_and_never_replaced(key_file, content, cause):
    account_with("first", TOKEN="one")
    key_file.unlink()
    if content is not None:
        key_file.write_text(content)

    with pytest.raises(keys.KeyProblem, match=cause) as problem:
        keys.verify()

    assert str(key_file) in str(problem.value)
    assert (key_file.read_text() if key_file.exists() else None) == content


def test_a_key_that_an_editor_saved_still_works(key_file):
    account = account_with("first", TOKEN="one")
    key_file.write_bytes(b"\xef\xbb\xbf" + key_file.read_bytes().strip().upper() + b"\r\n")
    assert accounts.variables(account) == {"TOKEN": "one"}
