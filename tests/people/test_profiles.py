"""A person's own git identity, forge token and default account."""

import pytest

from claude_code.transcript.messages import readable
from core import key_rotation, keys, people
from core.models import AuditEvent, Profile
from forges import projects
from transcripts import stored_secrets

TOKEN = "made-up-personal-0123456789"
FORGE = "https://git.example.invalid"


def test_a_token_is_sealed_masked_and_never_read_back(person):
    ann = person(
        "ann", git_name="Ann Ö. Lee", forge_url="https://GIT.example.invalid:443/", forge_token=TOKEN
    )

    me = ann.get("/api/me").json()
    assert (me["git_name"], me["forge_url"], me["has_forge_token"]) == ("Ann Ö. Lee", FORGE, True)
    assert TOKEN not in str([me, *Profile.objects.values(), *AuditEvent.objects.values()])
    assert TOKEN not in repr(people.forge_token(ann.user))
    stored_secrets.load()
    assert TOKEN not in readable(f"It is {TOKEN}", 100)
    assert not person("bob").get("/api/me").data["has_forge_token"]


def test_a_token_follows_a_new_key(person, settings, tmp_path, monkeypatch):
    monkeypatch.delenv(keys.VARIABLE, raising=False)
    settings.HOME = tmp_path
    ann = person("ann", forge_url=FORGE, forge_token=TOKEN)
    before = Profile.objects.get().forge_token_enc

    assert key_rotation.rotate(actor="test") == 1

    assert Profile.objects.get().forge_token_enc != before
    assert people.forge_token(ann.user).token == TOKEN


def test_a_token_does_not_move_to_another_forge(person):
    ann = person("ann", forge_url=FORGE, forge_token=TOKEN)

    assert ann.patch("/api/me", {"forge_url": "https://other.invalid"}).status_code == 400
    assert ann.patch("/api/me", {"git_name": "Ann", "forge_url": FORGE}).data["has_forge_token"]
    assert not ann.patch("/api/me", {"forge_url": ""}).data["has_forge_token"]


@pytest.mark.parametrize(
    ("provider", "api", "site", "is_own"),
    [
        ("gitea", FORGE, FORGE, True),
        ("gitea", f"{FORGE}:3000", FORGE, False),
        ("gitea", f"{FORGE}/forge/api/v1", f"{FORGE}/forge", True),
        ("gitea", FORGE.replace("https", "http"), FORGE, False),
        ("github", "https://api.github.com", "https://github.com", True),
        ("github", f"{FORGE}/api/v3", FORGE, True),
        ("github", f"{FORGE}/api/v3", "https://github.com", False),
    ],
)
def test_only_its_own_forge_is_sent_a_token(admin, person, provider, api, site, is_own):
    ann = person("ann", forge_url=site, forge_token=TOKEN)
    body = {"name": "Forge", "provider": provider, "values": {"base_url": api, "token": "shared-made-up"}}
    assert admin.post("/api/integrations", body).status_code == 201
    address = f"{ann.get('/api/me').data['forges'][0]}/acme/app"

    assert (TOKEN in str(projects.at(address, person=ann.user).client._headers)) == is_own
    assert TOKEN not in str(projects.at(address).client._headers)


def test_nothing_is_done_in_the_name_of_someone_who_has_left(person):
    ann = person("ann", forge_url=FORGE, forge_token=TOKEN)
    assert people.may_operate(ann.user)

    ann.user.groups.clear()

    assert not people.may_operate(ann.user)
    assert people.forge_token("ann") is None
    assert not people.may_operate(None)


def test_what_git_or_a_forge_could_not_take_is_refused(person):
    ann = person("ann")
    for body in (
        {"git_name": "Ann\nLee"},
        {"git_name": "Ann <a@b.c>"},
        {"git_name": "..."},
        {"git_name": "a" * 201},
        {"git_email": "ann"},
        {"forge_token": TOKEN},
        {"forge_url": FORGE, "forge_token": "one\nhost=other"},
        {"forge_url": "ssh://git.example.invalid"},
        {"forge_url": "https://git.example.invalid:port"},
        {"forge_url": "https://github.com/ann"},
        {"role": "admin"},
    ):
        assert ann.patch("/api/me", body).status_code == 400, body
    assert not Profile.objects.exists()


def test_a_stale_page_does_not_overwrite_a_newer_name(person):
    ann = person("ann", git_name="Newer")
    response = ann.patch("/api/me", {"git_name": "Older", "loaded": {"git_name": ""}})
    assert (response.status_code, response.data["stored"]) == (409, {"git_name": "Newer"})
