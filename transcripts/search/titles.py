"""The full-text index of conversations' titles. Each is kept under the id of its outline's file."""

from collections.abc import Collection
from dataclasses import replace

from claude_code.transcript.masking import mask_all
from core import changes
from core.fulltext import Document, FullTextIndex
from transcripts.models import Outline
from transcripts.search.indexing import TOPIC

INDEX = FullTextIndex("title_text")
RANK = 2**33 - 2  # above every message's time, so that titles are found first


def searchable(title: str, first_prompt: str) -> str:
    """The text to index for a title: none if it only repeats the first prompt, which is found anyway."""
    return "" if first_prompt.startswith(title.removesuffix("…")) else title


def index(conversation_ids: Collection[str]) -> None:
    outlines = Outline.objects.filter(pk__in=conversation_ids)
    rows = outlines.values_list("file_id", "conversation__name", "title", "first_prompt")
    INDEX.add(
        Document(file_id, searchable(mask_all(name) or title, first_prompt), RANK)
        for file_id, name, title, first_prompt in rows
    )
    changes.announce(TOPIC)


def mask_again() -> bool:
    """Masks the indexed titles by the present rules. Returns whether any changed."""
    masked = [
        replace(old, text=text) for old in INDEX.documents() if (text := mask_all(old.text)) != old.text
    ]
    if masked:
        INDEX.add(masked)
        changes.announce(TOPIC)
    return bool(masked)


def drop_unused() -> None:
    """Removes the titles of files that no longer stand for a conversation."""
    used = set(Outline.objects.values_list("file_id", flat=True))
    INDEX.remove([(title.id, RANK) for title in INDEX.documents() if title.id not in used])
