"""Moves a conversation's files to another account's folder, with all that Commander knows of them."""

import contextlib
import os
import shutil
from pathlib import Path

from django.db import transaction

from claude_code.transcript import side_files
from claude_code.transcript.transcript_layout import find_transcript
from common.errors import Conflict
from common.files import FileError, create_whole
from core import changes
from core.models import Account, Conversation
from transcripts.keeping import archive
from transcripts.models import HISTORY_TOPIC, TRANSCRIPTS_TOPIC, TranscriptFile
from transcripts.scanning import lock, scanner, survey
from transcripts.search import indexing


def _root(account: Account) -> Path:
    return Path(os.path.realpath(account.config.path / "projects"))


def require_room(conversation_id: str, source: Account, target: Account) -> None:
    twin = find_transcript(target.config.path, conversation_id)
    if twin and _root(source) != _root(target):
        raise Conflict(
            f"{target} already has a copy of this conversation, at {twin}. Move that file away first.",
            code="EXISTS",
        )


def relocate(conversation_id: str, *, source: Account, target: Account) -> None:
    """Call it outside a transaction, while no program has the conversation open.

    The originals go last, so a failure leaves the conversation whole where it was.
    """
    # Its last turns are credited to the account that paid.
    scanner.scan(first_only=True, conversations={conversation_id})
    with lock.exclusive():
        require_room(conversation_id, source, target)
        old, new = _root(source), _root(target)
        copies: dict[Path, Path] = {}
        try:
            if old != new:
                _copy(conversation_id, source, new, copies)
            with transaction.atomic():
                _repoint(copies, survey.roots()[str(new)][0])
                Conversation.objects.filter(pk=conversation_id).update(account=target)
                changes.announce(TRANSCRIPTS_TOPIC, HISTORY_TOPIC)
        except BaseException:
            for copy in copies.values():
                copy.unlink(missing_ok=True)
            raise
        for original, copy in copies.items():
            with contextlib.suppress(OSError):
                archive.rename(original, copy)
                original.unlink()


def _copy(conversation_id: str, source: Account, new: Path, copies: dict[Path, Path]) -> None:
    try:
        archive.put_back(conversation_id)
        if (found := find_transcript(source.config.path, conversation_id)) is None:
            return
        old = _root(source)
        transcript = old / found.parent.name / found.name
        for path in (
            *side_files.plain_files(side_files.side_folder(transcript, conversation_id)),
            transcript,
        ):
            copy = new / path.relative_to(old)
            copy.unlink(missing_ok=True)  # without its transcript, it is left over from a crash
            with path.open("rb") as content:
                create_whole(copy, content)
            copies[path] = copy
            shutil.copystat(path, copy)
    except OSError as error:
        raise FileError("The transcript could not be copied", error) from error


def _repoint(copies: dict[Path, Path], owner: Account) -> None:
    """The rows keep their cursors, so nothing is read, indexed or counted again."""
    for original, copy in copies.items():
        if TranscriptFile.objects.filter(path=original).exists():
            indexing.drop(TranscriptFile.objects.filter(path=copy))
            TranscriptFile.objects.filter(path=copy).delete()
            TranscriptFile.objects.filter(path=original).update(path=str(copy), account=owner)
