"""Who is let in and with which role, given what a provider says. The browser's test has a real one."""

import io
from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command
from django.utils import timezone
from rest_framework.test import APIClient

from common.errors import Conflict, Forbidden
from core import first_run, people, roles, tokens
from core.models import SignOn
from operations import invites
from operations.models import Invite
from people.sign_on import claims, config, rechecking, services
from people.sign_on.claims import Claims, GrantEnded, ProviderFailed

VARIABLES = {
    "COMMANDER_OIDC_ISSUER": "https://id.example.invalid/",
    "COMMANDER_OIDC_CLIENT_ID": "commander",
    "COMMANDER_OIDC_ADMIN_GROUPS": "acme:owners",
    "COMMANDER_OIDC_OPERATOR_GROUPS": "acme:dev, Product Team",
}
PROVIDER = config.provider(VARIABLES)
ANN = Claims("7", frozenset(["acme:dev"]), "ann", "Ann Lee", "ann@example.invalid")
PASSWORD = "a long made-up password"


def role(name):
    return roles.role_of(User.objects.get(username=name))


@pytest.mark.parametrize(
    "changed",
    [{"ISSUER": "http://id.example.invalid"}, {"CLIENT_ID": ""}, {"ADMIN_GROUP": "a"}, {"RECHECK_S": "0"}],
)
def test_a_bad_variable_is_named(changed):
    with pytest.raises(ImproperlyConfigured, match=next(iter(changed))):
        config.provider(VARIABLES | {config.PREFIX + name: value for name, value in changed.items()})


@pytest.mark.parametrize(
    ("claim", "said", "expected"),
    [
        ("groups", {"groups": ["acme:dev", "acme:owners"]}, "admin"),
        ("groups", {"groups": ["Product Team", {}]}, "operator"),
        ("groups", {"groups": ["acme", "acme:developers", "*"]}, None),
        ("groups", {"groups": None}, None),
        ("realm.roles", {"realm": {"roles": ["acme:dev"]}}, "operator"),
        ("email", {"email": "acme:dev", "email_verified": True}, "operator"),
        ("email", {"email": "acme:dev"}, None),
    ],
)
def test_the_highest_rule_that_matches_gives_the_role(claim, said, expected):
    provider = replace(PROVIDER, groups_claim=claim)
    assert claims.role_for(provider, claims.read(provider, {"sub": "7", **said})) == expected


def test_a_stranger_gets_nothing_not_even_a_user(seeded):
    for provider, said in ((PROVIDER, replace(ANN, groups=frozenset())), (replace(PROVIDER, groups={}), ANN)):
        with pytest.raises(Forbidden):
            services.sign_in(provider, said)
    assert not User.objects.exists()


def test_a_matching_name_or_email_takes_over_nothing(person):
    boss = person("Ann", "admin").user
    User.objects.update(email=ANN.email)

    new = services.sign_in(PROVIDER, ANN)

    assert (new.username, role("ann-2"), role("Ann")) == ("ann-2", "operator", "admin")
    assert people.git_identity(new).name == "Ann Lee"
    assert services.sign_in(PROVIDER, replace(ANN, username="renamed")) == new
    assert services.sign_in(replace(PROVIDER, issuer="https://other.invalid"), ANN) not in (new, boss)
    assert (
        services.sign_in(PROVIDER, replace(ANN, subject="8", username="command-line")).username
        == "command-line-2"
    )


def test_a_person_links_their_own_sign_in_unless_that_would_cost_their_role(person):
    ann, boss = person("ann").user, person("boss", "admin").user
    with pytest.raises(Conflict, match="take it away"):
        services.link(PROVIDER, ANN, user=boss)

    services.link(PROVIDER, ANN, user=ann)

    assert services.sign_in(PROVIDER, ANN) == ann
    with pytest.raises(Conflict, match="another user"):
        services.link(PROVIDER, ANN, user=person("bob").user)
    with pytest.raises(Conflict, match="another sign-in"):
        services.link(PROVIDER, replace(ANN, subject="8"), user=ann)
    User.objects.update(is_active=False)
    with pytest.raises(Forbidden, match="disabled"):
        services.sign_in(PROVIDER, ANN)


class Answering:
    """A provider that gives one answer about everyone, and a new refresh token each time."""

    def __init__(self, answer):
        self.answer, self.offered = answer, []

    def renew(self, refresh_token):
        self.offered.append(refresh_token)
        if isinstance(self.answer, GrantEnded):
            raise self.answer
        return {"refresh_token": f"{refresh_token}+"}

    def claims_of(self, tokens):
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


@pytest.mark.parametrize(
    ("answer", "hours_ago", "expected"),
    [
        (ANN, 100, "operator"),
        (replace(ANN, groups=frozenset(["acme:owners"])), 0, "admin"),
        (replace(ANN, groups=frozenset()), 0, None),
        (replace(ANN, subject="8", groups=frozenset(["acme:owners"])), 0, "operator"),
        (GrantEnded("Ended."), 0, None),
        (ProviderFailed("Down."), 23, "operator"),
        (ProviderFailed("Down."), 25, None),
    ],
)
def test_a_role_follows_the_provider_with_no_sign_in(seeded, monkeypatch, answer, hours_ago, expected):
    ann = services.sign_in(PROVIDER, ANN, "first")
    script = APIClient(HTTP_AUTHORIZATION=f"Bearer {tokens.issue(actor=ann, user=ann, name='script')[1]}")
    SignOn.objects.update(confirmed_at=timezone.now() - timedelta(hours=hours_ago))
    provider = Answering(answer)
    monkeypatch.setattr(rechecking, "connect", lambda _: provider)
    stopped = []
    monkeypatch.setattr(roles, "loss_listeners", [lambda actor, user: stopped.append(user)])

    rechecking.recheck(PROVIDER)
    rechecking.recheck(PROVIDER)

    assert role("ann") == expected
    assert stopped == ([ann] if isinstance(answer, Claims) and not expected else [])
    assert (script.get("/api/me").status_code == 200) == people.may_operate(ann) == bool(expected)
    assert provider.offered == (["first"] if isinstance(answer, GrantEnded) else ["first", "first+"])


@pytest.mark.parametrize("successor", [None, replace(PROVIDER, issuer="https://other.invalid")])
def test_those_who_have_no_way_in_once_their_provider_has_gone_lose_their_role(seeded, successor):
    for name in ("stranded", "recent", "password", "moved"):
        user = services.sign_in(PROVIDER, replace(ANN, subject=name, username=name))
    if successor:
        services.link(successor, ANN, user=user)
    User.objects.filter(username="password").update(password="a hash")
    SignOn.objects.exclude(subject="recent").update(confirmed_at=timezone.now() - timedelta(hours=25))

    rechecking.expire_stranded(successor)

    assert [role(name) for name in ("stranded", "recent", "password")] == [None, "operator", "operator"]
    assert role("moved") == ("operator" if successor else None)


def test_a_role_that_only_lapses_stops_no_session_until_its_user_is_disabled(admin, monkeypatch):
    stopped = []
    monkeypatch.setattr(roles, "loss_listeners", [lambda actor, user: stopped.append(user)])
    ann = services.sign_in(PROVIDER, ANN)
    SignOn.objects.update(confirmed_at=timezone.now() - timedelta(hours=25), refresh_token_enc="")

    rechecking.recheck(PROVIDER)
    assert (role(ann.username), stopped) == (None, [])

    form = {"username": ann.username, "role": "viewer"}
    admin.post(f"/admin/auth/user/{ann.pk}/change/", form, format="multipart")
    assert stopped == [ann]


def test_an_admin_cannot_set_a_role_that_follows_groups(admin, settings):
    settings.OIDC = PROVIDER
    ann = services.sign_in(PROVIDER, ANN)

    form = {"username": "anna", "role": "admin", "is_active": "on"}
    assert admin.post(f"/admin/auth/user/{ann.pk}/change/", form, format="multipart").status_code == 302

    assert role("anna") == "operator"
    assert "id.example.invalid" in admin.get("/admin/core/signon/").text


def test_the_first_run_link_ends_with_an_admin_who_signs_on(seeded):
    assert first_run.is_pending()
    services.sign_in(PROVIDER, replace(ANN, groups=frozenset(["acme:owners"])))
    assert not first_run.is_pending()


def test_with_passwords_off_every_door_is_shut_but_the_command_lines(admin, person, settings):
    boss = person("boss", "admin")
    User.objects.create_superuser("old", password=PASSWORD)
    invite = invites.create(actor="old", invite=Invite(role="admin", note="Cy"))
    services.sign_in(PROVIDER, ANN)
    settings.HAS_PASSWORDS = False
    settings.AUTHENTICATION_BACKENDS = [one for one in settings.AUTHENTICATION_BACKENDS if "Model" not in one]
    anyone = APIClient()
    form = {"username": "old", "password": PASSWORD, "password1": PASSWORD, "password2": PASSWORD}

    assert admin.get("/api/me").status_code == 401  # logged in with a password
    assert 'type="password"' not in anyone.get("/admin/login/", follow=True).text
    assert authenticate(anyone.get("/login").wsgi_request, **form) is None
    for path in ("/login", f"/invite?token={invite}", f"/setup?token={first_run.token()}"):
        assert anyone.post(path, form, format="multipart").status_code == 403
    for path in (
        "password_change",
        "auth/user/add",
        f"auth/user/{boss.user.pk}/password",
        "operations/invite/add",
    ):
        assert boss.post(f"/admin/{path}/", form, format="multipart").status_code == 403
    assert boss.get(f"/admin/auth/user/{boss.user.pk}/change/").status_code == 200
    with pytest.raises(CommandError, match="switched off"):
        call_command("changepassword", "old")

    User.objects.filter(username="ann").update(is_active=False)
    call_command("admit", "ann", stdout=(printed := io.StringIO()), stderr=io.StringIO())
    link = printed.getvalue().strip()
    assert anyone.post(f"{link}0").status_code == 403
    assert anyone.get(link).status_code == 200
    assert anyone.post(link).status_code == 302
    assert APIClient().post(link).status_code == 403
    services.give_role(SignOn.objects.get(), None)
    assert anyone.get("/api/me").data["role"] == "admin"
    SignOn.objects.update(admitted_until=timezone.now())
    services.give_role(SignOn.objects.get(), None)
    assert anyone.get("/api/me").status_code == 403
