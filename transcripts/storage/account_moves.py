"""Moves a conversation's files to another account's folder, with all that Commander knows of them."""

import contextlib
from pathlib import Path

from django.db import transaction

from core import changes, nodes
from core.models import Account, Conversation
from transcripts.models import HISTORY_TOPIC, TRANSCRIPTS_TOPIC, TranscriptFile
from transcripts.scanning import jobs, lock, moves, scanner, survey
from transcripts.storage import archive


def relocate(conversation_id: str, *, source: Account, target: Account) -> None:
    """Moves a conversation. Call it outside a transaction, while no program has the conversation open."""
    nodes.local().transcripts.require_room(conversation_id, source.config_dir, target.config_dir)
    _relocate(conversation_id, source.pk, target.pk)


@jobs.in_indexer()
def _relocate(conversation_id: str, source_id: int, target_id: int) -> None:
    """Copies the files and removes the originals last, so a failure leaves the conversation where it was."""
    source, target = Account.objects.get(pk=source_id), Account.objects.get(pk=target_id)
    live = nodes.local().transcripts
    # Its last turns are credited to the account that paid.
    scanner.scan(first_only=True, conversations={conversation_id})
    with lock.exclusive():
        root = live.root(target.config_dir)
        if root != live.root(source.config_dir):
            archive.put_back(conversation_id)
        copies = live.copy_to_account(conversation_id, source.config_dir, target.config_dir)
        try:
            with transaction.atomic():
                for original, copy in copies.items():
                    moves.rename_row(original, copy)
                TranscriptFile.objects.filter(path__in=copies.values()).update(
                    account=survey.roots()[root][0]
                )
                Conversation.objects.filter(pk=conversation_id).update(account=target)
                changes.announce(TRANSCRIPTS_TOPIC, HISTORY_TOPIC)
                jobs.require_asker()  # or the session may have been resumed where it was
        except BaseException:
            live.remove(list(copies.values()))
            raise
        for original, copy in copies.items():
            with contextlib.suppress(OSError):
                archive.rename(Path(original), Path(copy))
        live.remove(list(copies))
