import pytest
from django.core.exceptions import ValidationError

from core import accounts, sealing
from core.models import AuditEvent
from tests.personas.test_admin import load
from vault import entries, verbs
from vault.models import ReplacedSecret, VaultEntry

__all__ = ["load"]


@pytest.fixture
def entry(seeded):
    return entries.save(actor="test", entry_id=None, name="db", secret="first")


def held():
    return sealing.unseal(VaultEntry.objects.get(), "secret_enc")


@pytest.mark.parametrize("blank", ["\n", "\r\n", " \t", "\u00a0"])
def test_white_space_alone_leaves_the_secret_as_it_is(admin, load, entry, blank):
    assert admin.patch(f"/api/vault/{entry.pk}", {"secret": blank}).status_code == 200
    assert load(f"/admin/vault/vaultentry/{entry.pk}/change/")(secret=blank).status_code == 302
    with pytest.raises(ValidationError):
        entries.upsert(actor="test", name="db", secret=blank, by="agent")
    assert held() == "first"
    assert admin.post("/api/vault", {"name": "new", "secret": blank}).status_code == 400


def test_white_space_alone_leaves_an_accounts_variable_as_it_is(admin):
    path = f"/api/accounts/{accounts.default().pk}"
    for value in ("made-up", " \n"):
        assert admin.patch(path, {"env": {"SOME_TOKEN": value}}).status_code == 200
    assert accounts.variables(accounts.default()) == {"SOME_TOKEN": "made-up"}


def test_any_of_the_last_secrets_can_be_brought_back_once(client_as, entry):
    operator, path = client_as("operator"), f"/api/vault/{entry.pk}"
    assert operator.post(f"{path}/restore", {}).status_code == 404
    for secret in ("second", "third", "third"):
        operator.patch(path, {"secret": secret})
    _, oldest = operator.get(f"{path}/replaced").data["results"]
    assert oldest["replaced_by"] == "operator"

    restored = [operator.post(f"{path}/restore", {"replaced_id": oldest["id"]}) for _ in range(2)]
    assert ([answer.status_code for answer in restored], held()) == ([200, 404], "first")
    assert (operator.post(f"{path}/restore", {}).status_code, held()) == (200, "third")
    assert operator.post(f"{path}/restore", {"id": 1}).status_code == 400
    assert AuditEvent.objects.filter(action="vault.restore").count() == 2
    assert "second" not in str([*ReplacedSecret.objects.values(), *AuditEvent.objects.values()])


def test_only_the_last_few_are_kept_and_they_go_with_the_entry(entry):
    for number in range(entries.REPLACED_SECRETS_KEPT + 1):
        entries.save(actor="test", entry_id=entry.pk, secret=str(number))
    assert [sealing.unseal(row, "secret_enc") for row in entry.replaced_secrets.all()] == list("43210")
    entries.delete(actor="test", entry=entry)
    assert not ReplacedSecret.objects.exists()


def test_admin_and_the_command_bring_a_secret_back(admin, entry):
    page = f"/admin/vault/vaultentry/{entry.pk}/change/"
    entries.save(actor="test", entry_id=entry.pk, secret="second")
    assert "Bring back the secret" in admin.get(page).text
    button = {"_button": ReplacedSecret.objects.get().pk}
    for _ in range(2):
        admin.post(page, button, format="multipart")
    assert held() == "first"
    assert verbs.answer({"verb": "restore", "instance": "prod", "name": "DB"}, actor="test") == {"name": "db"}
    assert held() == "second"
