"""Tasks, budgets and Idempotency-Key, in this process."""

import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from accounts_app.models import AccountState
from automation import local_access, polling, tasks
from automation.models import Task
from core import accounts
from core.models import KeyedRequest
from personas import registry
from personas.exchange import files, importing
from sessions_app.launch import plan
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import Session
from tests.support.lab import PINNED_CLI
from tests.support.launches import launched


def queue(client, project, key=None, **fields):
    body = {"project_id": project.pk, "task_owner": "developer", "text": "Do it.", **fields}
    return client.post("/api/tasks", body, headers={} if key is None else {"Idempotency-Key": key})


def running(project, *, can_pause=False, **fields):
    fields |= {"status": "running", "activity": "idle", "resolved_account": accounts.default()}
    return launched(Session.objects.create(project=project, title="Dev", **fields), can_pause=can_pause)


def test_a_budget_is_a_number_of_dollars_or_nothing(admin, project):
    create = f"/api/projects/{project.pk}/sessions"
    session = admin.post(create, {"budget_usd": "2.5"}).json()
    for bad in (-0.01, "lots", "", "NaN", "inf", True, [1], 10**400, 1_000_001):
        answers = [
            admin.post(create, {"budget_usd": bad}),
            admin.patch(f"/api/sessions/{session['id']}", {"budget_usd": bad}),
            admin.patch("/api/personas/developer", {"default_budget_usd": bad}),
        ]
        assert [answer.status_code for answer in answers] == [400] * 3, bad
    assert Session.objects.get().budget_usd == 2.5


def test_a_personas_cap_is_the_default_and_survives_an_export(admin, project):
    assert admin.patch("/api/personas/developer", {"default_budget_usd": 3}).status_code == 200
    create = f"/api/projects/{project.pk}/sessions"
    for given, expected in [({}, 3), ({"budget_usd": 0}, 0), ({"budget_usd": None}, None)]:
        assert admin.post(create, {"persona_id": "developer", **given}).json()["budget_usd"] == expected

    exported = files.render(registry.get("developer")).replace("id: developer", "id: twin")
    importing.run(actor="test", incoming=[("twin.md", exported.encode())], preview=False)
    assert registry.get("twin").default_budget_usd == 3
    for bad in ("-1", "true", ".nan", "much"):
        changed = exported.replace("usd: 3.0", f"usd: {bad}").encode()
        with pytest.raises(importing.BadFiles, match="default_budget_usd"):
            importing.run(actor="test", incoming=[("twin.md", changed)], preview=False)


def test_a_launch_knows_its_tasks_timeout(project, monkeypatch):
    monkeypatch.setenv("COMMANDER_CLAUDE_BIN", str(PINNED_CLI))
    session = Session.objects.create(project=project)
    Task.objects.create(project=project, session=session, launches=True, timeout_s=600)
    assert "-mmin +10" in str(plan.preview(session, LaunchOptions()).parts.settings["hooks"]["PostToolBatch"])


@pytest.mark.parametrize(("budget", "hooks_are_off"), [(None, False), (None, True), (1, False), (1, True)])
def test_a_launch_takes_a_cap_later_unless_its_hooks_are_off(
    admin, project, monkeypatch, budget, hooks_are_off
):
    monkeypatch.setenv("COMMANDER_CLAUDE_BIN", str(PINNED_CLI))
    own_settings = Path(project.path, ".claude/settings.json")
    own_settings.parent.mkdir(exist_ok=True)
    own_settings.write_text(json.dumps({"disableAllHooks": hooks_are_off}))
    parts = plan.preview(Session(project=project, budget_usd=budget), LaunchOptions()).parts
    can_pause = bool(budget) or not hooks_are_off
    assert ("PostToolBatch" in parts.settings["hooks"]) == can_pause
    assert ("disableAllHooks" in parts.settings) == ("spend-limited" in parts.files) == bool(budget)

    live = running(project, budget_usd=budget, can_pause=parts.can_pause)
    answer = admin.patch(f"/api/sessions/{live.pk}", {"budget_usd": 5}).json()
    assert answer.get("code") == (None if can_pause else "LAUNCHED_WITHOUT_CAP")


def test_a_queued_task_says_what_it_waits_for(admin, project, django_assert_max_num_queries):
    assert "The known ones are: architect" in queue(admin, project, task_owner="devloper").json()["detail"]
    assert "No session of this project is polling" in queue(admin, project).json()["detail"]
    running(project, persona_id="developer", polling=True, activity="idle")
    assert queue(admin, project).json()["detail"] == ""

    AccountState.objects.create(account=accounts.default(), limited_until=timezone.now() + timedelta(hours=1))
    with django_assert_max_num_queries(10):
        assert "at its limit until" in admin.get("/api/tasks").json()["results"][-1]["detail"]


def test_a_session_rests_after_three_failures(admin, project):
    session = running(project, persona_id="developer", polling=True, activity="idle")
    for _ in range(3):
        task = queue(admin, project).json()
        assert task["detail"] == ""
        failed = {"state": "failed", "finished_at": timezone.now(), "launch_id": session.launch_id}
        Task.objects.filter(pk=task["id"]).update(**failed)
    assert "resting" in queue(admin, project).json()["detail"]


def test_a_task_that_was_never_typed_does_not_reach_the_next_launch(admin, project):
    session = running(project, persona_id="developer", polling=True)
    oldest, _ = (queue(admin, project, text=words).json()["id"] for words in ("One.", "Two."))
    polling._take(session, 0.0)
    assert [prompt.text for prompt in session.prompts.all()] == ["One."]
    assert admin.delete(f"/api/tasks/{oldest}").json()["code"] == "RUNNING"
    assert admin.post(f"/api/tasks/{oldest}/retry").json()["code"] == "NOT_RETRIABLE"

    polling.take_back(str(session.launch_id))
    assert not session.prompts.exists()


def test_bad_tasks_and_runs_are_refused(admin, client_as, project, monkeypatch):
    for bad in (
        {"text": " \u200b"},
        {"text": "x" * 300_000},
        {"text": "\0"},
        {"task_owner": ""},
        {"project_id": 10**30},
    ):
        assert queue(admin, project, **bad).status_code == 400, bad
    run = {"persona_id": "developer", "project_path": project.path, "task": "Do it."}
    for bad in (
        {"persona_id": "nobody"},
        {"project_path": "here"},
        {"project_path": "/absent"},
        {"timeout_s": 5},
    ):
        assert admin.post("/api/runs", run | bad, headers={"Idempotency-Key": "k"}).status_code == 400, bad
    viewer = client_as("viewer")
    assert (queue(viewer, project).status_code, viewer.post("/api/runs", run).status_code) == (403, 403)
    assert not KeyedRequest.objects.exists()
    assert not Task.objects.exists()
    assert not Session.objects.exists()

    monkeypatch.setattr(tasks, "MAX_QUEUED", 1)
    assert [queue(admin, project).status_code for _ in range(2)] == [201, 409]


def test_a_key_repeats_its_users_first_answer_for_a_day(admin, client_as, project):
    assert queue(admin, project, "k", text="").status_code == 400  # which does not use it up
    first, again = queue(admin, project, "k"), queue(admin, project, "k")
    assert (again.status_code, again.json(), again["Idempotent-Replayed"]) == (201, first.json(), "true")
    assert queue(admin, project, "k", text="Other.").json()["code"] == "KEY_REUSED"
    assert [queue(admin, project, bad).status_code for bad in ("", "k" * 256)] == [400, 400]
    assert Task.objects.count() == 1

    assert queue(client_as("operator"), project, "k").json()["id"] != first.json()["id"]
    KeyedRequest.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert queue(admin, project, "k").json()["id"] != first.json()["id"]


def test_the_local_token_is_private_is_replaced_if_revoked_and_can_be_switched_off(seeded, settings):
    path = settings.HOME / "local.token"
    local_access.provide()
    first = path.read_text()
    local_access.provide()
    assert (path.read_text(), path.stat().st_mode & 0o777) == (first, 0o600)

    user = User.objects.get(username=local_access.USERNAME)
    user.auth_token_set.all().delete()
    local_access.provide()
    assert path.read_text() != first

    User.objects.update(is_active=False)
    local_access.provide()
    assert not path.exists()
