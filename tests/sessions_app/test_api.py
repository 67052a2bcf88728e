"""The session routes, where nothing has to run."""

import shlex
import uuid

import pytest
from django.utils import timezone

from core import accounts
from core.models import Conversation
from personas.models import Persona
from sessions_app import services
from sessions_app.models import Session
from tests.support.lab import PINNED_CLI
from tests.support.launches import launched


def create(admin, project, **fields):
    response = admin.post(f"/api/projects/{project.pk}/sessions", fields)
    assert response.status_code == 201, response.data
    return f"/api/sessions/{response.data['id']}"


def flags(admin, path, **options):
    response = admin.post(f"{path}/launch", {"dry_run": True, **options})
    assert response.status_code == 200, response.data
    words = shlex.split(response.data["command"])
    return dict(zip(words, [*words[1:], None], strict=True))


def test_the_launchers_preview_is_the_command_of_the_session_made_from_it(admin, project):
    preview = admin.post(f"/api/projects/{project.pk}/launch-preview", {"persona_id": "tester"}).data
    assert not Session.objects.exists()

    path = create(admin, project, persona_id="tester", claude_session_id=preview["claude_session_id"])

    assert admin.post(f"{path}/launch", {"dry_run": True}).data["command"] == preview["command"]
    assert preview["command"].startswith(
        f"cd {project.path} && unset ANTHROPIC_API_KEY && exec {PINNED_CLI} "
    )


def test_a_plain_launch_has_no_model_or_role_and_an_override_beats_the_persona(admin, project):
    assert not flags(admin, create(admin, project)).keys() & {"--model", "--append-system-prompt-file"}
    assert (
        flags(admin, create(admin, project, persona_id="tester", model_override="haiku"))["--model"]
        == "haiku"
    )


def test_the_permission_mode_is_the_launchers_then_the_users_then_manual(admin, project):
    path = create(admin, project)
    assert flags(admin, path)["--permission-mode"] == "manual"
    (accounts.default().config.path / "settings.json").write_text('{"permissions": {"defaultMode": "plan"}}')
    assert flags(admin, path)["--permission-mode"] == "plan"
    assert flags(admin, path, permission_mode="acceptEdits")["--permission-mode"] == "acceptEdits"


def test_a_personas_dangerous_default_yields_to_the_launcher(admin, project):
    Persona.objects.filter(pk="tester").update(default_dangerous=True)
    path = create(admin, project, persona_id="tester")
    assert "--dangerously-skip-permissions" in flags(admin, path)
    assert "--dangerously-skip-permissions" not in flags(admin, path, dangerous=False)
    assert "--dangerously-skip-permissions" not in flags(admin, path, permission_mode="plan")


def refusal(admin, path, **options):
    response = admin.post(f"{path}/launch", options)
    assert admin.get(path).data["status"] == "new"
    return response.status_code, response.data["code"], response.data["error"]


def test_a_launch_that_cannot_work_says_why_and_what_to_do(admin, project, monkeypatch, tmp_path):
    path = create(admin, project, persona_id="tester")
    assert refusal(admin, path, task="x" * 300_000)[:2] == (400, "PROMPT_TOO_LARGE")
    assert refusal(admin, path, mode="shell", task="rm -r .")[0] == 400
    assert refusal(admin, path, mode="full")[:2] == (409, "NO_CONVERSATION")
    for name in ("../config", "x" * 300):
        assert refusal(admin, create(admin, project, context_file=name))[:2] == (409, "NO_CONTEXT_FILE")

    monkeypatch.setenv("COMMANDER_CLAUDE_BIN", "/nowhere/claude")
    status, code, message = refusal(admin, path)
    assert (status, code) == (409, "NO_CLI")
    assert "COMMANDER_CLAUDE_BIN is /nowhere/claude" in message
    assert admin.get("/api/cc/status").data["problem"] == message

    (tmp_path / "project").rmdir()
    status, code, message = refusal(admin, path)
    assert (status, code) == (409, "NO_FOLDER")
    assert project.path in message

    Persona.objects.filter(pk="tester").update(enabled=False)
    assert refusal(admin, path)[:2] == (409, "PERSONA_DISABLED")


def test_a_resume_without_its_transcript_never_starts_a_fresh_chat(admin, project):
    conversation = Conversation.objects.create(pk=str(uuid.uuid4()), has_messages=True)
    path = create(admin, project, claude_session_id=conversation.pk)
    assert refusal(admin, path, mode="full")[:2] == (409, "TRANSCRIPT_GONE")
    assert flags(admin, path)["--session-id"] != conversation.pk

    Conversation.objects.update(has_messages=False)
    assert flags(admin, path, mode="full")["--session-id"] == conversation.pk


@pytest.mark.parametrize(
    "fields",
    [
        {"persona_id": "nobody"},
        {"persona_id": "a\0b"},
        {"account_id": 10**30},
        {"account_id": [1]},
        {"title": "a\0b"},
        {"title": "x" * 201},
        {"model_override": "--dangerously-skip-permissions"},
        {"claude_session_id": "../../etc"},
    ],
)
def test_bad_session_fields_are_named(admin, project, fields):
    response = admin.post(f"/api/projects/{project.pk}/sessions", fields)
    assert (response.status_code, response.data["fields"].keys()) == (400, fields.keys())


def test_titles_are_numbered_and_the_list_takes_constant_queries(
    admin, project, django_assert_max_num_queries
):
    for _ in range(12):
        admin.post(f"{create(admin, project, persona_id='tester')}/prompts", {"text": "later"})

    with django_assert_max_num_queries(6):
        listed = admin.get("/api/sessions").data["results"]

    assert [row["title"] for row in listed[-3:]] == ["Tester 3", "Tester 2", "Tester"]
    assert {row["queued_prompts"] for row in listed} == {1}
    page = admin.get("/api/sessions?limit=5&status=new").data
    assert (page.keys(), len(page["results"])) == ({"results", "next"}, 5)
    assert "offset=5" in page["next"]


@pytest.mark.parametrize(
    ("title", "mode", "expected"),
    [("Claude Code 2", "shell", "Shell"), ("Shell", "new", "Claude Code"), ("Logs", "shell", "Logs")],
)
def test_a_default_title_follows_what_was_launched(admin, project, title, mode, expected):
    session = launched(Session.objects.create(project=project, title=title), mode=mode)
    services.title_after_mode(session)
    assert Session.objects.get().title == expected


def test_an_account_that_sessions_would_launch_on_cannot_be_deleted(admin, project):
    account = admin.post("/api/accounts", {"name": "Second"}).data
    path = create(admin, project, account_id=account["id"])
    assert admin.delete(f"/api/accounts/{account['id']}").status_code == 409

    admin.patch(path, {"account_id": None})
    assert admin.delete(f"/api/accounts/{account['id']}").status_code == 204


def test_the_consoles_list_keeps_what_is_at_hand_and_the_rest_is_searched(admin, project):
    def make(title, **fields):
        return Session.objects.create(project=project, title=title, **fields)

    def titles(**query):
        return {row["title"] for row in admin.get("/api/sessions", query).data["results"]}

    make("running", status="running", archived=True)
    make("pinned", pinned=True)
    make("interrupted", interrupted=True)
    stopped_last, old = make("stopped last"), make("100% old")
    make("new")
    make("dismissed", archived=True, dismissed_at=timezone.now())
    launched(stopped_last, ended_at=timezone.now())

    at_hand = {"running", "pinned", "interrupted", "stopped last", "new"}
    assert titles(recent=2) == at_hand
    assert titles(recent=2, include=old.pk) == at_hand | {old.title}
    assert titles(q="%") == {old.title}
    assert titles(archived=True, dismissed=False) == {"running"}
