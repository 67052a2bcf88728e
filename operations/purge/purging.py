"""Purges a conversation: its files go, and so do its words wherever Commander keeps them.

`places` lists those places. Erasing them runs under the scan lock, and again after a crash.
"""

import contextlib
import os
import time
from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from common.errors import Conflict, Refusal
from core import audit, changes, deletion, nodes, scrubbing
from core.models import Account, Conversation
from node.wire.data import HostUnreachable
from operations.purge import places, scope
from sessions_app.launch import ending
from sessions_app.models import LaunchMode, Session
from transcripts import conversations
from transcripts.mirror import copying, originals, unwanted
from transcripts.models import HISTORY_TOPIC, PendingPurge
from transcripts.scanning import jobs
from transcripts.scanning.readers import UNFINISHED
from transcripts.storage import trash

PURGE_LIMIT_S = 300
SLICE_S = 0.3  # live turns wait while a sweep runs


def purge(
    *, actor: audit.Actor, conversation_id: str, force: bool = False, with_artifacts: bool = False
) -> None:
    """Purges a conversation. With `force`, a running session that has it open is stopped first."""
    conversations.require_anywhere(conversation_id)
    if force:
        _stop_sessions(actor, conversation_id)
    _purge(audit.name_of(actor), conversation_id, force=force, with_artifacts=with_artifacts)


@jobs.in_indexer(PURGE_LIMIT_S)
def _purge(actor: str, conversation_id: str, *, force: bool, with_artifacts: bool) -> None:
    conversation = conversations.counted(conversation_id)
    with trash.changing_files():
        paths = conversations.transcript_paths(conversation_id)
        if not force:
            trash.require_quiet(conversation, nodes.local().transcripts.files(conversation_id, paths))
        with transaction.atomic():
            pending = _begin(conversation_id, timezone.now(), with_artifacts=with_artifacts)
            audit.record(actor, "conversation.purge", conversation, force=force, artifacts=with_artifacts)
        _finish(pending, paths)
    scrubbing.scrub()
    changes.announce(HISTORY_TOPIC)  # History says whether a scrub is due


def purge_if_unused(conversation_id: str, *, action: str, ended_at: datetime) -> None:
    """Purges for a sweep, whose audit entry is `action`. The sweep that follows scrubs the database.

    A title or a queued prompt that its session was given after `ended_at` is for other work, and stays.
    """
    if not _is_current(conversation_id) or _is_in_use(conversation_id):
        return
    with contextlib.suppress(HostUnreachable), trash.changing_files():
        with transaction.atomic():
            pending = _begin(conversation_id, ended_at, with_artifacts=False)
            audit.record(audit.SYSTEM, action, f"conversation {conversation_id}")
        _finish(pending)


def finish_pending() -> object:
    """Finishes the purges that were cut short. One whose conversation has gone on since is dropped."""
    deadline = time.monotonic() + SLICE_S
    for pending in list(PendingPurge.objects.all()):
        if not _is_current(pending.pk):
            continue
        if _has_transcript(pending.pk):
            pending.delete()
        elif not _is_in_use(pending.pk):
            with trash.changing_files():
                _finish(pending)
            if time.monotonic() > deadline:  # an upgrade may bring thousands
                return UNFINISHED
    return None


def _stop_sessions(actor: audit.Actor, conversation_id: str) -> None:
    """Stops the sessions that have the conversation open, or are preparing to.

    An agent that ran on would keep the words on its screen, and write them to its transcript again.
    """
    agents = Session.in_use().exclude(status=Session.Status.RUNNING, launch__mode=LaunchMode.SHELL)
    for session_id in list(agents.filter(claude_session_id=conversation_id).values_list("pk", flat=True)):
        ending.stop(actor=actor, session_id=session_id)


def _begin(conversation_id: str, asked_at: datetime, *, with_artifacts: bool) -> PendingPurge:
    pending = PendingPurge(conversation_id, asked_at, with_artifacts)
    pending.save()
    return pending


def _finish(pending: PendingPurge, transcripts: Sequence[str] = ()) -> None:
    config_dirs = list(Account.objects.filter(host=None).values_list("config_dir", flat=True))
    with originals.changing(pending.pk) as hosts:
        for host in hosts:
            unwanted.delete_conversation(host.node, pending.pk, host.paths(transcripts), host.folders)
        for host_id in originals.hosts_of(pending.pk):
            copying.of(host_id).files.remove_drafts()
            if all(host.host_id != host_id for host in hosts):
                unwanted.add_conversation(host_id, pending.pk)
        nodes.local().transcripts.delete(pending.pk, list(transcripts), config_dirs)
    found = scope.of(pending)
    for place in places.WITH_WORDS:
        place.erase(found)
    scrubbing.mark_due()
    pending.delete()


def _is_current(conversation_id: str) -> bool:
    """Whether the server knows what files a conversation has now. A sweep waits for an offline host."""
    try:
        originals.fetch(conversation_id)
    except Refusal:
        return False
    return True


def _has_transcript(conversation_id: str) -> bool:
    return any(map(os.path.exists, conversations.transcript_paths(conversation_id)))


def _is_in_use(conversation_id: str) -> bool:
    """Whether the CLI has written its transcript again, or a running session has it open."""
    try:
        deletion.check(Conversation(pk=conversation_id))
    except Conflict:
        return True
    return _has_transcript(conversation_id)
