"""Trash and restore. They act on a conversation's files, never on a session or on token counts."""

import contextlib
from collections.abc import Iterator

from django.db import transaction
from django.utils import timezone

from common.errors import Conflict, Refusal
from common.files import writing
from core import audit, changes, deletion, nodes
from core.models import Conversation
from node.transcripts.data import LiveFile
from transcripts import conversations
from transcripts.mirror import originals
from transcripts.models import HISTORY_TOPIC, Trashed
from transcripts.scanning import jobs, lock
from transcripts.storage import archive

ACTIVE_S = 300


def trash(*, actor: audit.Actor, conversation_id: str, force: bool = False) -> None:
    conversations.require_anywhere(conversation_id)
    if is_trashed(conversation_id):
        raise Conflict("This conversation is already in the trash.", code="ALREADY_TRASHED")
    _trash(audit.name_of(actor), conversation_id, force=force)


@jobs.in_indexer()
def _trash(actor: str, conversation_id: str, *, force: bool) -> None:
    conversation = conversations.counted(conversation_id)
    live = nodes.local().transcripts
    with changing_files(), originals.changing(conversation_id) as hosts:
        paths = conversations.transcript_paths(conversation_id)
        # The row comes first: after a crash, both restore and purge can finish with half the files moved.
        if (row := Trashed.objects.filter(pk=conversation_id).first()) is None:
            files = live.files(conversation_id, paths)
            if not force:
                require_quiet(conversation, files)
            with transaction.atomic():
                size = sum(file.size for file in files)
                row = Trashed.objects.create(pk=conversation_id, at=timezone.now(), size=size)
                audit.record(actor, "conversation.trash", conversation, force=force)
        try:
            for host in hosts:
                host.node.transcripts.trash(
                    conversation_id, host.paths(paths), by=actor, at=row.at.isoformat()
                )
            live.trash(conversation_id, paths, by=actor, at=row.at.isoformat())
        except Refusal:
            # If a host cannot say what it did, the row stays, and a restore puts it right.
            everywhere = [live, *(host.node.transcripts for host in hosts)]
            if not any(transcripts.trashed(conversation_id) for transcripts in everywhere):
                row.delete()
            raise


def restore(*, actor: audit.Actor, conversation_id: str) -> None:
    """Brings a conversation's files back from the trash, and those that the CLI deleted from the archive."""
    conversation = conversations.get(conversation_id)
    is_refilled = bool(originals.hosts_of(conversation_id)) and originals.refill(conversation_id)
    if not (is_refilled or is_trashed(conversation_id) or archive.missing_files(conversation_id)):
        raise Conflict("This conversation is not in the trash, and lacks no file.", code="NOT_TRASHED")
    _restore(conversation_id)
    audit.record(actor, "conversation.restore", conversation)


@jobs.in_indexer()
def _restore(conversation_id: str) -> None:
    conversations.counted(conversation_id)  # or a file that has just moved would look missing
    with changing_files():
        if is_trashed(conversation_id):
            with originals.changing(conversation_id) as hosts:
                for node in (*(host.node for host in hosts), nodes.local()):
                    node.transcripts.restore(conversation_id)
            Trashed.objects.filter(pk=conversation_id).delete()
        archive.put_back(conversation_id)


def is_trashed(conversation_id: str) -> bool:
    return Trashed.objects.filter(pk=conversation_id).exists()


@contextlib.contextmanager
def changing_files() -> Iterator[None]:
    with lock.exclusive(), writing():
        try:
            yield
        finally:
            changes.announce(HISTORY_TOPIC)


def require_quiet(conversation: Conversation, files: list[LiveFile]) -> None:
    deletion.check(conversation)
    if any(file.idle_s < ACTIVE_S for file in files):
        raise Conflict(
            f"This conversation was written in the last {ACTIVE_S // 60} minutes, so an agent may still be "
            "using it. Wait, or pass force.",
            code="ACTIVE",
        )


def leave_trash(conversation_id: str) -> None:
    """Deletes what the trash has of a conversation."""
    nodes.local().transcripts.empty_trash(conversation_id)
    Trashed.objects.filter(pk=conversation_id).delete()
