"""Every deletion names what goes or breaks with it."""

import re

import pytest
from django.apps import apps
from django.contrib import admin as django_admin
from django.contrib.auth.models import User
from django.db import models
from django.db.models.deletion import get_candidate_relations_to_delete

from automation.models import Task
from core import deletion, tokens
from core.admin.base import ServiceAdmin
from core.models import Account, Project
from inbox.models import Channel
from mcp.models import McpBinding, McpServer
from operations import invites
from operations.models import Invite
from personas.models import FleetBinding, Persona
from prompts.models import SavedPrompt
from sessions_app import services
from sessions_app.models import Session
from sessions_app.queue import prompt_queue
from tests.operations.test_roles import offered, routes
from tests.support.launches import launched
from vault.models import Integration

# A plain column with such a name refers to a deletable row, although no foreign key says so.
BY_VALUE = re.compile(
    r"((?<!claude_)session|persona|account|project|host|integration|user|task)_id$|_slug$|_ref$"
)
KIND_OF_ROUTE = {
    "/api/budgets/*": "budget",
    "/api/projects/*": "project",
    "/api/accounts/*": "account",
    "/api/hosts/*": "host",
    "/api/pools/*": "pool",
    "/api/tokens/*": "token",
    "/api/vault/*": "vault-entry",
    "/api/integrations/*": "integration",
    "/api/personas/*": "persona",
    "/api/mcp/local/*": "mcp-server",
    "/api/sessions/*": "session",
    "/api/sessions/*/prompts/*": "queued-prompt",
    "/api/notifications/channels/*": "channel",
    "/api/tasks/*": "task",
    "/api/schedules/*": "schedule",
    "/api/triggers/*": "trigger",
    "/api/workflows/*": "workflow",
    "/api/workflow-runs/*": "workflow-run",
    "/api/cases/*": "case",
    "/api/evaluations/*": "evaluation",
    "/api/artifacts/*": "artifact",
    "/api/screenshots/*": "screenshot",
    "/api/prompts/*": "saved-prompt",
    "/api/invites/*": "invite",
}
# These name their losses in their own way, or delete no row.
OTHER_ROUTES = {
    "/api/worktrees/*/check",  # stops it
    "/api/mcp/connections/*",  # disconnects
    *("/api/projects/*/launch-choices", "/api/projects/*/rules/*", "/api/rule-offers/*"),
    *("/api/worktrees/*", "/api/sessions/*/worktree", "/api/claude-sessions/*"),
    *("/api/sessions/restore", "/api/accounts/*/login", "/api/sessions/*/prompts/*/hold"),
}


def reference(field):
    return f"{field.model._meta.label}.{field.name}"


def undeclared():
    """The references to deletable rows, and to rows that go with them, that no app has declared."""
    declared = {one.reference for group in deletion.dependants.values() for one in group} | {
        *deletion.unlisted
    }
    found, waiting, seen = set(), [one.model for one in deletion.deletables.values()], set()
    while waiting:
        seen.add(model := waiting.pop())
        for relation in get_candidate_relations_to_delete(model._meta):
            found.add(reference(relation.field))
            if relation.on_delete is models.CASCADE and relation.related_model not in seen:
                waiting.append(relation.related_model)
    for model in apps.get_models():
        plain = [field for field in model._meta.concrete_fields if not field.is_relation]
        found |= {reference(field) for field in plain if BY_VALUE.search(field.name)}
    return found - declared


def test_every_reference_to_a_deletable_row_is_declared(monkeypatch):
    assert undeclared() == set(), "Declare these in their app's deletions.py."

    monkeypatch.setitem(deletion.dependants, Project, [])
    monkeypatch.setitem(deletion.dependants, McpServer, [])
    assert {"automation.Task.project", "mcp.McpBinding.server_slug"} <= undeclared()


def test_whatever_a_route_or_the_admin_deletes_is_on_the_list():
    deleting = {route for route, _, view in routes() if "DELETE" in offered(view)}
    assert deleting - OTHER_ROUTES <= KIND_OF_ROUTE.keys()
    assert set(KIND_OF_ROUTE.values()) <= deletion.deletables.keys()

    listed = {one.model for one in deletion.deletables.values()}
    for model, page in django_admin.site._registry.items():
        if type(page).delete_model is not ServiceAdmin.delete_model:
            assert model in listed
            assert type(page).get_deleted_objects is ServiceAdmin.get_deleted_objects


def test_every_declaration_is_a_query_that_the_database_accepts(seeded):
    for model, group in deletion.dependants.items():
        for declared in group:
            found = declared.of(model._default_manager.all())
            assert found.count() == len(found), declared.reference


@pytest.fixture
def project(seeded, tmp_path):
    return Project.objects.create(name="shop", path=str(tmp_path))


def effects(client, kind, key):
    response = client.get(f"/api/deletions/{kind}/{key}")
    assert response.status_code == 200, response.data
    return {(one["outcome"], one["label"]): one["names"] for one in response.data["effects"]}


def test_a_project_names_its_tasks_and_its_sessions_prompts_in_the_api_and_in_admin(admin, project):
    session = services.create(actor="test", project=project, title="Checkout")
    prompt = prompt_queue.enqueue(actor="test", session=session, text="Mend <b>the</b> cart")
    Task.objects.create(project=project, task_owner="dev", text="Ship it", session=session, prompt=prompt)
    SavedPrompt.objects.create(project=project, title="Deploy", body="x")

    unsent = {("deleted", "Prompts that have not reached the agent"): ["Mend <b>the</b> cart"]}
    assert effects(admin, "project", project.pk) == {
        ("deleted", "Sessions"): ["Checkout"],
        **unsent,
        ("deleted", "Queued tasks"): ["Ship it"],
        ("changed", "Saved prompts that become global"): ["Deploy"],
    }
    assert unsent.items() <= effects(admin, "session", session.pk).items()

    selection = {"action": "delete_selected", "_selected_action": [project.pk]}
    for page in (
        admin.get(f"/admin/core/project/{project.pk}/delete/"),
        admin.post("/admin/core/project/", selection, format="multipart"),
    ):
        for text in ("Queued tasks (1)", "Ship it", "Mend &lt;b&gt;the&lt;/b&gt; cart", "become global"):
            assert text in page.text
    admin.post("/admin/core/project/", {**selection, "post": "yes"}, format="multipart")
    assert not Project.objects.exists()


def test_a_persona_a_server_and_a_provider_name_what_breaks_without_them(admin, project):
    helper = Persona.objects.create(id="helper", name="Helper", task_owner="helping")
    boss = Persona.objects.create(id="boss", name="Boss")
    FleetBinding.objects.create(persona=boss, agent_slug="persona:helper")
    Task.objects.create(project=project, task_owner="helping", text="Help out")
    server = McpServer.objects.create(slug="notes", command="notes")
    McpBinding.objects.create(persona=boss, server_slug="notes")
    provider = Integration.objects.create(name="gateway", provider="anthropic")
    Session.objects.create(project=project, title="Routed", provider_override="gateway")

    assert effects(admin, "persona", "helper") == {
        ("broken", "Personas that have it as a sub-agent"): ["Boss"],
        ("broken", "Queued tasks that no other persona takes"): ["Help out"],
    }
    assert effects(admin, "mcp-server", "notes") == {
        ("broken", "Personas that are bound to the server"): ["Boss (notes)"]
    }
    assert list(effects(admin, "integration", provider.pk).values()) == [["Routed"]]
    assert "Boss" in admin.get(f"/admin/personas/persona/{helper.pk}/delete/").text
    assert "Boss (notes)" in admin.get(f"/admin/mcp/mcpserver/{server.pk}/delete/").text


def test_a_user_names_their_tokens_channels_and_invites(admin, client_as):
    client_as("operator")
    user = User.objects.get(username="operator")
    User.objects.filter(pk=user.pk).update(is_superuser=True)
    tokens.issue(actor="test", user=user, name="nightly")
    Channel.objects.create(user=user, name="phone")
    invites.create(actor=user, invite=Invite(note="newcomer", role="viewer"))

    assert sorted(effects(admin, "user", user.pk).values()) == [["newcomer"], ["nightly"], ["phone"]]
    assert (
        admin.post(f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"}, format="multipart").status_code
        == 302
    )
    assert not Channel.objects.exists()


def test_a_preview_changes_nothing_and_says_what_is_in_the_way(
    admin, project, django_capture_on_commit_callbacks
):
    session = services.create(actor="test", project=project)
    launched(session)
    Session.objects.update(status="stopped")
    with django_capture_on_commit_callbacks() as scheduled:
        assert admin.get(f"/api/deletions/project/{project.pk}").data["in_use"] is None
    assert scheduled == []

    Session.objects.update(status="running")
    assert "running sessions" in admin.get(f"/api/deletions/project/{project.pk}").data["in_use"]
    assert "running sessions" in admin.get(f"/admin/core/project/{project.pk}/delete/").text


def test_only_whoever_may_delete_a_thing_sees_its_list(admin, client_as, project):
    token, _ = tokens.issue(actor="test", user=User.objects.get(username="admin"), name="mine")
    viewer, operator = client_as("viewer"), client_as("operator")

    for client, path, status in [
        (viewer, f"project/{project.pk}", 403),
        (operator, f"project/{project.pk}", 200),
        (operator, f"account/{Account.objects.get().pk}", 403),
        (operator, f"token/{token.pk}", 404),
        (admin, f"token/{token.pk}", 200),
        *((admin, path, 404) for path in ("project/abc", f"project/{10**30}", "nonsense/1")),
    ]:
        assert client.get(f"/api/deletions/{path}").status_code == status, path
