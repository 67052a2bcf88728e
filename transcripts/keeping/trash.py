"""Trash and restore. They act on a conversation's files, never on a session or on token counts."""

import contextlib
import errno
import filecmp
import json
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from claude_code.transcript import side_files
from common.errors import Conflict
from common.files import create_whole, writing
from core import audit, changes, deletion
from core.models import Conversation
from transcripts import conversations
from transcripts.keeping import archive, places
from transcripts.models import HISTORY_TOPIC, Trashed
from transcripts.scanning import lock

ACTIVE_S = 300
SIDECAR = ".trashmeta.json"
SIDECAR_FORMAT = 1


def trash(*, actor: audit.Actor, conversation_id: str, force: bool = False) -> None:
    conversation = conversations.counted(conversation_id)
    with changing_files():
        if is_trashed(conversation_id):
            raise Conflict("This conversation is already in the trash.", code="ALREADY_TRASHED")
        files = live_files(conversation_id)
        if not force:
            require_quiet(conversation, files)
        now = timezone.now()
        folder = places.trash_folder(conversation_id)
        folder.mkdir(parents=True, exist_ok=True)
        sidecar = {
            "format": SIDECAR_FORMAT,
            "claude_session_id": conversation_id,
            "trashed_at": now.isoformat(),
            "trashed_by": str(actor),
            "files": [str(path) for path in files],
        }
        (folder / SIDECAR).write_text(json.dumps(sidecar, indent=2))
        # The row comes first: after a crash, both restore and purge can finish with half the files moved.
        with transaction.atomic():
            Trashed.objects.create(
                pk=conversation_id, at=now, size=sum(path.stat().st_size for path in files)
            )
            audit.record(actor, "conversation.trash", conversation, force=force)
        try:
            for path in files:
                _move(path, places.in_trash(path, conversation_id))
        except OSError:
            _empty_into_place(conversation_id)
            raise
        remove_side_folders(conversation_id)


def restore(*, actor: audit.Actor, conversation_id: str) -> None:
    """Out of the trash, and out of the archive for whatever the CLI has deleted."""
    conversation = conversations.get(conversation_id)
    with changing_files():
        was_trashed = is_trashed(conversation_id)
        if was_trashed:
            _empty_into_place(conversation_id)
        if not archive.put_back(conversation_id) and not was_trashed:
            raise Conflict("This conversation is not in the trash, and lacks no file.", code="NOT_TRASHED")
        audit.record(actor, "conversation.restore", conversation)


def is_trashed(conversation_id: str) -> bool:
    return Trashed.objects.filter(pk=conversation_id).exists()


def originals(conversation_id: str) -> list[Path]:
    """Where each of its files in the trash belongs."""
    folder = places.trash_folder(conversation_id)
    return [
        "/" / path.relative_to(folder) for path in side_files.plain_files(folder) if path.parent != folder
    ]


@contextlib.contextmanager
def changing_files() -> Iterator[None]:
    with lock.exclusive(), writing():
        try:
            yield
        finally:
            changes.announce(HISTORY_TOPIC)


def live_files(conversation_id: str) -> list[Path]:
    files: set[Path] = set()
    for path in conversations.transcript_paths(conversation_id):
        files.update(file for file in (path, side_files.agent_notes(path)) if file.is_file())
        files.update(side_files.plain_files(side_files.side_folder(path, conversation_id)))
    return sorted(files)


def require_quiet(conversation: Conversation, files: list[Path]) -> None:
    deletion.check(conversation)
    if any(time.time() - path.stat().st_mtime < ACTIVE_S for path in files):
        raise Conflict(
            f"This conversation was written in the last {ACTIVE_S // 60} minutes, so an agent may still be "
            "using it. Wait, or pass force.",
            code="ACTIVE",
        )


def _empty_into_place(conversation_id: str) -> None:
    moves = [(places.in_trash(path, conversation_id), path) for path in originals(conversation_id)]
    for path, original in moves:
        if original.exists() and not filecmp.cmp(path, original, shallow=False):
            raise Conflict(
                f"{original} has been written again since it was trashed. Move it away, then restore.",
                code="EXISTS",
            )
    for path, original in moves:
        _move(path, original)
    leave_trash(conversation_id)


def leave_trash(conversation_id: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(places.trash_folder(conversation_id))
    Trashed.objects.filter(pk=conversation_id).delete()


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not source.is_symlink():  # a link might lead nowhere from its new place
        try:
            source.rename(target)
            return
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
    target.unlink(missing_ok=True)
    with source.open("rb") as content:
        create_whole(target, content)
    shutil.copystat(source, target)
    source.unlink()


def remove_side_folders(conversation_id: str) -> None:
    """Only what is empty by now."""
    for path in conversations.transcript_paths(conversation_id):
        for folder, _, _ in os.walk(side_files.side_folder(path, conversation_id), topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
