"""Archiving, pinning, the queue's edits and a resume's refusals, where nothing has to run."""

import json
import os
import random
import uuid
from pathlib import Path

import pytest
from django.contrib.auth.models import Group

from core import accounts
from core.models import Conversation
from node.accounts import daemon
from sessions_app.launch import briefs
from sessions_app.models import QueuedPrompt, Session
from sessions_app.queue import prompt_queue
from tests.support.conversation_files import Chat


@pytest.fixture
def session(project):
    return Session.objects.create(project=project, title="one")


def test_archiving_dismissing_and_pinning(client_as, session):
    operator, path = client_as("operator"), f"/api/sessions/{session.pk}"

    def archive(**body):
        return operator.patch(f"{path}/archive", body, format="json")

    assert operator.patch(path, {"pinned": True}, format="json").data["pinned"]
    dismissed = archive(dismissed=True).data
    assert dismissed["archived"]
    assert dismissed["archived_at"] == dismissed["dismissed_at"] is not None
    assert operator.get("/api/sessions?archived=false").data["results"] == []
    assert archive(dismissed=False).data["archived_at"] == dismissed["archived_at"]
    assert archive().status_code == archive(archived=False, dismissed=True).status_code == 400
    assert client_as("viewer").patch(f"{path}/archive", {"archived": True}).status_code == 403
    archive(dismissed=True)
    back = archive(archived=False).data
    assert (back["archived"], back["archived_at"], back["dismissed_at"]) == (False, None, None)

    permissions = Group.objects.get(name="operator").permissions
    permissions.remove(permissions.get(codename="session-rejoin"))
    assert archive(archived=True).status_code == 200
    assert archive(archived=False).status_code == 403
    for mode in ("new", "full"):
        assert "session-rejoin" in operator.post(f"{path}/launch", {"mode": mode}).data["error"]


def test_an_edit_or_a_reorder_beats_a_courier_that_read_the_queue_before(admin, session):
    path = f"/api/sessions/{session.pk}/prompts"
    first, second = (admin.post(path, {"text": text}).data["id"] for text in ("a", "b"))

    stale = QueuedPrompt.objects.get(pk=first)
    assert admin.patch(f"{path}/{first}", {"text": "edited"}).data["label"] == "edited"
    assert not prompt_queue.move(stale, "sending")
    stale.refresh_from_db()
    assert admin.post(f"{path}/reorder", {"ids": [second, first]}, format="json").status_code == 204
    assert not prompt_queue.move(stale, "sending")

    assert admin.patch(f"{path}/{first}", {"text": " \u200b"}).status_code == 400
    for ids in ([first], [first, first], [first, second, 10**30]):
        assert admin.post(f"{path}/reorder", {"ids": ids}, format="json").data["code"] == "QUEUE_CHANGED"
    assert prompt_queue.move(QueuedPrompt.objects.get(pk=second), "sending")
    assert admin.patch(f"{path}/{second}", {"text": "late"}).status_code == 409
    assert [prompt["text"] for prompt in admin.get(path).data["results"]] == ["b", "edited"]


@pytest.mark.parametrize("mode", ["full", "compact", "brief", "fork", "attach"])
def test_no_resume_starts_a_fresh_chat_when_the_transcript_is_gone(admin, project, mode):
    gone = str(uuid.uuid4())
    assert admin.post(f"/api/claude-sessions/{gone}/resume", {"mode": mode}).status_code == 404
    Conversation.objects.create(pk=gone, project=project, cwd=project.path, has_messages=True)

    refused = admin.post(f"/api/claude-sessions/{gone}/resume", {"mode": mode})

    assert refused.data["code"] == ("NOT_IN_DAEMON" if mode == "attach" else "TRANSCRIPT_GONE")
    assert not Session.objects.exists()


def test_a_conversation_whose_folder_is_gone_names_it(admin, project):
    chat = Chat(accounts.default().config.path, "/no/such/folder").user("hello")
    assert "/no/such/folder" in admin.post(f"{chat.url}/resume").data["error"]


def test_a_damaged_or_stale_roster_holds_nothing(tmp_path):
    path = Path(tmp_path, "daemon/roster.json")
    path.parent.mkdir()
    odd = [None, [], "text", -1, 10**30, 1.5, {}, True, os.getpid()]
    chance = random.Random(5)
    for _ in range(200):
        entry = {name: chance.choice(odd) for name in ("pid", "procStart", "cwd", "dispatch", "replPid")}
        workers = {"abc": entry | {"sessionId": "it"}, "--flag": entry, "odd": chance.choice(odd)}
        path.write_text(json.dumps({"workers": workers}))
        assert daemon.roster(str(tmp_path)).holding("it") is None


def test_a_long_conversation_keeps_its_first_and_latest_messages_for_the_brief():
    passages = [f"message {number:03}" for number in range(100)]
    assert briefs.excerpt(iter(passages)) == ("\n\n".join(passages), False)
    log, truncated = briefs.excerpt(iter(passages), limit=35)
    assert log.split("\n\n") == ["message 000", "[97 messages left out]", "message 098", "message 099"]
    assert truncated
