"""Each way in to an account that is private to somebody else."""

import uuid

import pytest

from accounts_app import account_cards, limits
from accounts_app.models import AccountState
from automation import polling, readiness, tasks
from common.errors import Forbidden
from core import accounts, deletion
from core.models import Account, Conversation, Pool, Project
from inbox import cards
from inbox.models import Card
from personas.models import Persona
from sessions_app import services
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.resolving import resolve
from sessions_app.models import Session
from tests.support import repositories
from tests.support.lab import PINNED_CLI
from tests.support.launches import launched


@pytest.fixture
def ann(person):
    return person("ann")


@pytest.fixture
def bob(person):
    return person("bob")


@pytest.fixture
def private(ann, admin, tmp_path):
    body = {"name": "Ann's", "config_dir": str(tmp_path / "ann"), "owner": "ann"}
    return Account.objects.get(pk=admin.post("/api/accounts", body).data["id"])


@pytest.fixture
def project(seeded, tmp_path, monkeypatch):
    monkeypatch.setenv("COMMANDER_CLAUDE_BIN", str(PINNED_CLI))
    return Project.objects.create(name="app", path=str(repositories.init(tmp_path / "app", {"a": ""})))


@pytest.fixture
def hers(ann, private, project):
    """Ann's idle agent on her account, with no program behind it."""
    state = {"status": "running", "activity": "idle", "resolved_account": private}
    return launched(Session.objects.create(project=project, owner=ann.user, **state))


def is_refused(response):
    return (response.status_code, response.data and response.data.get("code")) == (403, "PRIVATE_ACCOUNT")


def account_of(project, owner, **options):
    return resolve(
        services.create(actor="test", project=project, owner=owner), LaunchOptions(**options)
    ).account


def test_a_session_takes_its_owners_default_account(ann, bob, private, project):
    assert ann.patch("/api/me", {"default_account_id": private.pk}).status_code == 200
    assert is_refused(bob.patch("/api/me", {"default_account_id": private.pk}))

    assert account_of(project, ann.user) == private
    assert account_of(project, bob.user) == account_of(project, None) == accounts.default()
    assert [one["is_own_default"] for one in ann.get("/api/accounts").data["results"]] == [False, True]


def test_a_default_that_becomes_private_is_no_longer_anyone_elses(admin, ann, bob, private, project):
    shared = accounts.default()
    bob.patch("/api/me", {"default_account_id": shared.pk})

    assert admin.patch(f"/api/accounts/{shared.pk}", {"owner": "ann"}).status_code == 200

    assert bob.get("/api/me").data["default_account_id"] is None
    for owner in (bob.user, None):
        with pytest.raises(Forbidden, match="is private"):
            account_of(project, owner)


def test_nobody_else_launches_on_it(admin, ann, bob, private, project):
    pool = Pool.objects.create(name="Builds", engine="podman", image="agent")
    own, on_it = services.create(actor=bob.user, project=project), {"account_id": private.pk}
    unlaunched = services.create(actor=ann.user, project=project, account=private)

    for client in (bob, admin):
        assert is_refused(client.post(f"/api/projects/{project.pk}/sessions", on_it))
        assert is_refused(client.post(f"/api/projects/{project.pk}/launch-preview", on_it))
        assert is_refused(
            client.post(
                "/api/runs", {"project_path": project.path, "persona_id": "developer", "task": "Go", **on_it}
            )
        )
        assert is_refused(client.post(f"/api/sessions/{unlaunched.pk}/launch", {}))
        assert is_refused(client.post(f"/api/sessions/{unlaunched.pk}/launch", {"mode": "shell"}))
        assert is_refused(client.post(f"/api/sessions/{unlaunched.pk}/prompts", {"text": "Later"}))
        assert is_refused(client.post(f"/api/accounts/{private.pk}/login"))
    for client in (bob, ann):  # nor does Ann lend it
        assert is_refused(client.patch(f"/api/sessions/{own.pk}", on_it))
    assert is_refused(bob.post(f"/api/sessions/{own.pk}/move", on_it))
    Session.objects.filter(pk=own.pk).update(account=private)  # from when it was shared
    assert is_refused(bob.post(f"/api/sessions/{own.pk}/launch", {"pool_id": pool.pk}))
    assert Session.objects.count() == 2


def test_nobody_else_resumes_or_forks_a_conversation_on_it(bob, private, project):
    conversation_id = str(uuid.uuid4())
    Conversation.objects.create(pk=conversation_id, project=project, account=private, cwd=project.path)

    for mode in ("full", "fork", "brief"):
        assert is_refused(bob.post(f"/api/claude-sessions/{conversation_id}/resume", {"mode": mode}))
    assert is_refused(bob.post(f"/api/claude-sessions/{conversation_id}/brief"))
    own = services.create(actor=bob.user, project=project, claude_session_id=conversation_id)
    assert is_refused(bob.post(f"/api/sessions/{own.pk}/launch", {"mode": "full"}))


def test_nobody_else_steers_a_session_on_it(ann, bob, hers):
    path = f"/api/sessions/{hers.pk}"
    prompt = ann.post(f"{path}/prompts", {"text": "Mine"}).data["id"]
    card = cards.show(kind="test", key="1", title="Asks", session=hers, actions=[cards.Action("yes", "Yes")])

    assert is_refused(bob.post(f"{path}/prompts", {"text": "Not mine"}))
    assert is_refused(bob.patch(f"{path}/prompts/{prompt}", {"text": "Not mine"}))
    assert is_refused(bob.post(f"{path}/prompts/resume"))
    assert is_refused(bob.patch(path, {"model_override": "opus"}))
    assert is_refused(bob.post(f"{path}/move", {"account_id": accounts.default().pk}))
    assert is_refused(bob.post(f"/api/approvals/{card.pk}", {"decision": "yes"}))
    assert bob.get(path).data["private_to"] == "ann"


def test_a_polling_session_on_it_takes_only_its_owners_tasks(ann, bob, hers, project):
    Persona.objects.filter(pk="developer").update(task_owner="dev")
    Session.objects.filter(pk=hers.pk).update(persona="developer", polling=True)
    his, own = (
        tasks.create(actor=who.user, project=project, task_owner="dev", text="Go") for who in (bob, ann)
    )

    polling._take(readiness.pollers().get(), 0)

    assert hers.prompts.get().pk == type(own).objects.get(pk=own.pk).prompt_id
    assert "private accounts" in readiness.WaitExplainer().of(his)


@pytest.mark.parametrize(("owner", "is_offered"), [("ann", True), ("bob", False)])
def test_a_limit_offers_it_only_for_its_owners_sessions(ann, bob, private, hers, owner, is_offered):
    shared = accounts.default()
    Session.objects.update(resolved_account=shared, owner={"ann": ann, "bob": bob}[owner].user)
    limits.reached(shared.pk, None)

    account_cards.show_limit(AccountState.objects.get(pk=shared.pk))

    assert (f"move:{private.pk}" in [action["id"] for action in Card.objects.get().actions]) == is_offered
    with pytest.raises(Forbidden):
        account_cards.answer_limit(bob.user, Card.objects.get(), cards.Answer(f"move:{private.pk}"))


def test_a_session_from_when_it_was_shared_can_move_off_it(bob, private, project, tmp_path):
    shared, conversation_id = Account(name="Shared", config_dir=str(tmp_path / "shared")), str(uuid.uuid4())
    accounts.save(actor="test", account=shared, env={"ANTHROPIC_API_KEY": "made-up-key"})
    Conversation.objects.create(pk=conversation_id, project=project, account=private, cwd=project.path)
    state = {"status": "stopped", "resolved_account": private, "claude_session_id": conversation_id}
    his = launched(Session.objects.create(project=project, owner=bob.user, **state), cwd=project.path)

    response = bob.post(f"/api/sessions/{his.pk}/move", {"account_id": shared.pk})

    assert response.data.get("account_name") == shared.name, response.data


def test_lists_leave_it_out(admin, ann, bob, private, hers):
    for route in ("/api/accounts", "/api/quota", "/api/usage/window"):
        assert [len(client.get(route).data["results"]) for client in (ann, bob)] == [2, 1]
    assert bob.get(f"/api/accounts/{private.pk}/status").status_code == 404
    assert bob.get(f"/api/sessions/{hers.pk}/quota").data["account"] is None
    assert admin.get(f"/api/accounts/{private.pk}").data["owner"] == "ann"
    assert "Private to" in admin.get(f"/admin/core/account/{private.pk}/change/").text


def test_deleting_its_owner_does_not_share_it(admin, ann, private):
    assert "Ann's" in deletion.preview(ann.user).in_use
    admin.post(f"/admin/auth/user/{ann.user.pk}/delete/", {"post": "yes"}, format="multipart")
    assert Account.objects.get(pk=private.pk).owner == ann.user
