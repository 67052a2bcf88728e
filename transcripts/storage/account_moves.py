"""Moves a conversation's files to another account's folder, with all that Commander knows of them."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from django.db import transaction

from common.errors import Conflict
from core import accounts, changes, nodes
from core.models import Account, Conversation
from transcripts.mirror import originals, places
from transcripts.models import HISTORY_TOPIC, TRANSCRIPTS_TOPIC, TranscriptFile
from transcripts.scanning import jobs, lock, moves, scanner, survey
from transcripts.storage import archive


def relocate(conversation_id: str, *, source: Account, target: Account) -> None:
    """Moves a conversation. Call it outside a transaction, while no program has the conversation open."""
    require_room(conversation_id, source=source, target=target)
    _relocate(conversation_id, source.pk, target.pk, source.host_id)


def require_room(conversation_id: str, *, source: Account, target: Account) -> None:
    if source.host_id != target.host_id:
        raise Conflict(
            f"The account {target} is on another machine, and a conversation cannot move there. "
            "Choose an account on its own host.",
            code="OTHER_HOST",
        )
    nodes.of(source.host_id).transcripts.require_room(conversation_id, source.config_dir, target.config_dir)


@jobs.in_indexer()
def _relocate(conversation_id: str, source_id: int, target_id: int, host_id: int | None = None) -> None:
    """Copies the files and removes the originals last, so a failure leaves the conversation where it was."""
    there = {account.pk: account for account in accounts.folders() if account.host_id == host_id}
    source, target = there[source_id], there[target_id]
    originals.fetch(conversation_id)
    # Its last turns are credited to the account that paid.
    scanner.scan(first_only=True, conversations={conversation_id})
    with lock.exclusive():
        if survey.root_of(target) != survey.root_of(source):
            archive.put_back(conversation_id)
        with originals.changing(conversation_id) as hosts, contextlib.ExitStack() as on_host:
            for host in hosts:
                if host.host_id == host_id:
                    on_host.enter_context(
                        _moving(host.node, conversation_id, source.config_dir, target.config_dir)
                    )
            folders = map(places.readable_config_dir, (source, target))
            with _moving(nodes.local(), conversation_id, *folders) as copies:
                _record(conversation_id, copies, target)
                for original, copy in copies.items():
                    with contextlib.suppress(OSError):
                        archive.rename(Path(original), Path(copy))


@contextlib.contextmanager
def _moving(
    node: "nodes.Node", conversation_id: str, source_dir: str, target_dir: str
) -> Iterator[dict[str, str]]:
    """Gives each file's copy. The originals go after the block, or the copies if it fails."""
    copies = node.transcripts.copy_to_account(conversation_id, source_dir, target_dir)
    try:
        yield copies
    except BaseException:
        node.transcripts.remove(list(copies.values()))
        raise
    node.transcripts.remove(list(copies))


@transaction.atomic
def _record(conversation_id: str, copies: dict[str, str], target: Account) -> None:
    for original, copy in copies.items():
        moves.rename_row(original, copy)
    owner = survey.roots()[survey.root_of(target)][0]
    TranscriptFile.objects.filter(path__in=copies.values()).update(account=owner)
    Conversation.objects.filter(pk=conversation_id).update(account=target)
    changes.announce(TRANSCRIPTS_TOPIC, HISTORY_TOPIC)
    jobs.require_asker()  # or the session may have been resumed where it was
