"""The ways into a purge. tests/operations/test_purge.py looks at every byte afterwards."""

import time
import uuid
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from artifacts.models import Artifact
from automation.models import Task
from core import audit, nodes
from core.models import AuditEvent, Conversation, Project
from inbox.models import Card
from node.launches.places import Places
from operations.purge import purging
from review.models import HandOff
from sessions_app import conversations, services
from sessions_app.models import Baseline, ConversationSpan, QueuedPrompt, Session
from tests.support.launches import launched
from transcripts.models import ArchivedFile, Outline, PendingPurge, Trashed
from transcripts.scanning.scanner import Scanner
from transcripts.storage import archive
from worktrees.models import Worktree


@pytest.fixture
def session(chat, tmp_path):
    """A stopped session that has typed one prompt into `chat`."""
    project = Project.objects.create(path=tmp_path)
    session = Session.objects.create(project=project, title="walrus", claude_session_id=chat.sid)
    conversations.link(session, chat.sid)
    session.prompts.create(text="walrus", state="confirmed", sent_at=timezone.now())
    chat.user("walrus").aged()
    return session


def test_the_timed_purge_erases_rows_and_keeps_artifacts(chat, session, scan, admin):
    now = timezone.now()
    Artifact.objects.create(conversation_id=chat.sid, local_path="/a.md", created_at=now, updated_at=now)
    task = Task.objects.create(
        project=session.project, text="walrus", state="failed", claude_session_id=chat.sid
    )
    HandOff.objects.create(receiver_id=session.pk, sender_id=0, chain_id=0, task="walrus")
    removed = Worktree.objects.create(
        project=session.project, branch="commander/walrus-0123abcd", removed_at=now
    )
    Baseline.objects.create(session=session, worktree=removed)
    card = Card.objects.create(kind="account_limit", summary="One session runs on it: walrus.")
    audit.record("admin", "approval.answer", card, session=None, summary=card.summary)
    audit.record(f"(session {session.pk}: The walrus)", "vault.reveal")  # as the first release named an agent
    admin.post(f"{chat.url}/trash")
    Trashed.objects.update(at=now - timedelta(days=8))

    scan()

    erased = (Session, QueuedPrompt, Task, HandOff, Worktree, Card, AuditEvent, Conversation)
    assert "walrus" not in str([list(model.objects.values()) for model in erased])
    assert Artifact.objects.count() == 1
    assert "purged" in admin.post(f"/api/tasks/{task.pk}/retry").json()["error"]


def test_a_purge_that_fails_halfway_is_finished_by_a_sweep(chat, session, scan, admin, monkeypatch, search):
    def fail(rows):
        raise PermissionError("The archive is read-only")

    scan()
    with monkeypatch.context() as patched:
        patched.setattr(archive, "remove", fail)
        assert admin.delete(chat.url).json()["code"] == "FILE_ERROR"

    scan()

    assert (search("walrus"), session.prompts.count(), PendingPurge.objects.count()) == ([], 0, 0)


def test_the_upgrade_finishes_an_earlier_releases_purge(chat, session, scan):
    chat.vanish()
    ConversationSpan.objects.all().delete()
    Conversation.objects.update(session_id=None)
    audit.record("admin", "session.launch", session, command=f"exec claude --session-id {chat.sid}")
    audit.record("admin", "conversation.purge", Conversation.objects.get())
    later = session.prompts.create(text="Queued since")

    import_module("sessions_app.migrations.0006_conversation_spans").recall_spans(apps, None)
    import_module("transcripts.migrations.0004_purges_and_titles").repeat_earlier_purges(apps, None)
    scan()

    assert ConversationSpan.objects.get().session_id == session.pk
    assert list(session.prompts.all()) == [later]


@pytest.mark.parametrize("purge", ["by the trash", "by the archive", "by the upgrade"])
def test_a_later_purge_spares_what_the_session_was_given_since(
    chat, session, scan, admin, configure, monkeypatch, purge
):
    scan()
    if purge == "by the trash":
        admin.post(f"{chat.url}/trash")
    elif purge == "by the archive":
        chat.vanish()
        ArchivedFile.objects.update(mtime_ns=time.time_ns())
    else:
        chat.vanish()
        PendingPurge.objects.create(pk=chat.sid, asked_at=timezone.now())
    services.change(actor="admin", session_id=session.pk, title="The next job")
    queued = session.prompts.create(text="For the next job")
    shell = Places(nodes.local().home, str(uuid.uuid4()))
    shell.terminal.mkdir(parents=True)
    launched(session, id=shell.launch_id, mode="shell")
    configure("transcript_archive_retention_days", 7)
    real_now, real_ns = timezone.now, time.time_ns
    monkeypatch.setattr(timezone, "now", lambda: real_now() + timedelta(days=8))
    monkeypatch.setattr(time, "time_ns", lambda: real_ns() + 8 * 86_400 * 10**9)

    scan()

    assert "walrus" not in str([list(model.objects.values()) for model in (QueuedPrompt, Outline)])
    assert (Session.objects.get().title, list(session.prompts.all())) == ("The next job", [queued])
    assert shell.terminal.exists()


def test_many_pending_purges_leave_rounds_for_live_turns(monkeypatch, db):
    monkeypatch.setattr(purging, "SLICE_S", 0, raising=False)
    for _ in range(3):
        PendingPurge.objects.create(pk=str(uuid.uuid4()), asked_at=timezone.now())
    indexer, left = Scanner(watcher=lambda progress: None), set()

    while not indexer.round():
        left.add(PendingPurge.objects.count())

    assert ({1, 2} <= left, PendingPurge.objects.count()) == (True, 0)
