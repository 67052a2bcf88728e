"""Sums up each conversation for the history page, as the scanner reads it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.db import transaction

from claude_code.transcript import messages
from claude_code.transcript.messages import Message, MessageKind, Record, readable
from claude_code.transcript.records import Chunk
from core import changes
from transcripts import stored_secrets
from transcripts.models import HISTORY_TOPIC, Outline, ScanCursor, TranscriptFile
from transcripts.scanning import lock
from transcripts.scanning.readers import Extractor, Found, Source
from transcripts.search import titles

LINE_CHARS = 200
CLEAR = "/clear"  # opens the conversation that follows it, and says nothing about that
COUNTED = (MessageKind.USER, MessageKind.COMMAND, MessageKind.ASSISTANT, MessageKind.TOOL_CALL)

Notes = dict[str, Any]


@dataclass(frozen=True)
class NewTitle:
    """Says that the title in a conversation's transcript has changed."""

    conversation_id: str
    before: str
    is_renamed: bool  # by a person, with /rename


TitleFollower = Callable[[Sequence[NewTitle]], None]


class OutlineExtractor(Extractor[Notes]):
    """Parses outlines. Its memo is the summary so far, and each chunk's one row is a copy of that."""

    name = "outline"

    def wanted(self) -> Callable[[Source], bool]:
        stored_secrets.load()
        return lambda source: source.kind == TranscriptFile.Kind.PRIMARY

    def parse(self, source: Source, chunk: Chunk, memo: Notes) -> Sequence[Notes]:
        before = dict(memo)
        for _, record, said in messages.decoded(chunk):
            _note(record, said, memo)
        return [dict(memo)] if memo != before and memo.get("count") else []

    def reset(self, source: Source) -> None:
        Outline.objects.filter(file_id=source.id).delete()


def store(batch: Sequence[Found[Notes]]) -> list[NewTitle]:
    """Stores what the extractor has parsed, and returns the titles that changed."""
    latest = {found.source: found.rows[-1] for found in batch if found.rows}
    known = Outline.objects.in_bulk([source.claude_session_id for source in latest])
    changed, retitled = {}, []
    for source, notes in latest.items():
        outline, other = _outline(source, notes), known.get(source.claude_session_id)
        # Of two accounts' copies of one conversation, the one that went on longest stands for it.
        if other is None or other.file_id == source.id or other.last_at < outline.last_at:
            known[outline.pk] = changed[outline.pk] = outline
            if other is None or (other.title, other.file_id) != (outline.title, source.id):
                is_renamed = other is not None and notes.get("title_weight") == messages.CHOSEN_TITLE
                before = other.title if other else ""
                retitled.append(NewTitle(outline.pk, before, is_renamed and before != outline.title))
    if changed:
        fields = [field.name for field in Outline._meta.fields if not field.primary_key]
        Outline.objects.bulk_create(
            changed.values(), update_conflicts=True, update_fields=fields, unique_fields=["conversation"]
        )
        changes.announce(HISTORY_TOPIC)
    if retitled:
        titles.index([new.conversation_id for new in retitled])
    return retitled


def mask_again(follow: TitleFollower) -> bool:
    """Masks the stored outlines by the present rules, under the scan lock. Returns whether any changed."""
    has_changed = False
    for pk, title, first_prompt in list(Outline.objects.values_list("pk", "title", "first_prompt")):
        masked = {"title": _line(title), "first_prompt": _line(first_prompt)}
        if masked != {"title": title, "first_prompt": first_prompt}:
            # Together, since only the old title tells which sessions have taken it.
            with transaction.atomic():
                Outline.objects.filter(pk=pk).update(**masked)
                titles.index([pk])
                follow([NewTitle(pk, title, is_renamed=False)])
                changes.announce(HISTORY_TOPIC)
            has_changed = True
    cursors = ScanCursor.objects.filter(reader=OutlineExtractor.name).exclude(memo="")
    for cursor_id, memo in list(cursors.values_list("pk", "memo")):
        notes = json.loads(memo)
        masked = {name: _line(note) if isinstance(note, str) else note for name, note in notes.items()}
        if masked != notes:
            with lock.exclusive():  # tells the scanner that the cursors in its memory are out of date
                cursors.filter(pk=cursor_id).update(memo=json.dumps(masked))
    return has_changed


def _note(record: Record, said: list[Message], notes: Notes) -> None:
    weight, title = messages.title_of(record)
    if title and weight >= notes.get("title_weight", 0):
        notes.update(title=_line(title), title_weight=weight)
    if not said or messages.is_sub_agents(record):
        return
    for message in said:
        notes["count"] = notes.get("count", 0) + (message.kind in COUNTED and not message.attached)
        if (
            message.kind in (MessageKind.USER, MessageKind.COMMAND)
            and not notes.get(message.kind)
            and message.text != CLEAR
        ):
            notes[message.kind.value] = _line(message.text)
    if moment := messages.written_at(record):
        notes["first"] = min(notes.get("first", moment.timestamp()), moment.timestamp())
        notes["last"] = max(notes.get("last", 0), moment.timestamp())
    if branch := messages.branch_of(record):
        notes["branch"] = branch[:LINE_CHARS]
    if model := messages.model_of(record):
        notes["model"] = model[:LINE_CHARS]


def _line(text: str) -> str:
    return " ".join(readable(text, LINE_CHARS).split())


def _outline(source: Source, notes: Notes) -> Outline:
    modified = source.mtime_ns / 1e9
    first_prompt = notes.get(MessageKind.USER) or notes.get(MessageKind.COMMAND, "")
    return Outline(
        conversation_id=source.claude_session_id,
        file_id=source.id,
        title=notes.get("title") or first_prompt,
        first_prompt=first_prompt,
        git_branch=_line(notes.get("branch", "")),
        model=_line(notes.get("model", "")),
        message_count=notes["count"],
        started_at=datetime.fromtimestamp(notes.get("first", modified), UTC),
        last_at=datetime.fromtimestamp(notes.get("last", modified), UTC),
    )
