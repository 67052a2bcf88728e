"""Feeds the full-text index from the scanner."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet

from claude_code.transcript import messages
from claude_code.transcript.records import Chunk
from core import bulk, changes
from core.fulltext import FullTextIndex, segments
from core.fulltext.query import MAX_QUERY_CHARS
from transcripts import stored_secrets
from transcripts.models import MaskingPass, Outline, Passage, TranscriptFile
from transcripts.reading.transcript import Transcript
from transcripts.scanning.readers import UNFINISHED, Extractor, Found, Source, Sweep
from transcripts.storage import exclusions

TOPIC = "search"
INDEX = FullTextIndex("transcript_text")
INDEXED_CHARS = 20_000_000  # of one message, tool call or output
PIECE_CHARS = 200_000  # PostgreSQL indexes a megabyte of a text's words, so a longer one is split
OVERLAP_CHARS = 2 * MAX_QUERY_CHARS
DROPPED_AT_ONCE = 200
MERGING_EVERY_S = 60.0
MERGING_SLICE_S = 0.3  # live turns wait while a sweep runs
CHARS_A_ROW = 1000  # a longer text counts as several rows of a batch


class Text(NamedTuple):
    offset: int
    position: int
    kind: str
    tool: str
    at: int
    prepared: tuple[str, ...]


class SearchExtractor(Extractor[Text]):
    name = "search"
    version = 2
    most_rows = 50_000  # about 30 MB of text

    def wanted(self) -> Callable[[Source], bool]:
        fingerprint = stored_secrets.load()
        if not (MaskingPass.objects.exists() or Outline.objects.exists() or Passage.objects.exists()):
            MaskingPass.objects.create(fingerprint=fingerprint)  # no earlier text needs masking
        is_allowed = exclusions.allowed()
        # A hit in any other file could not be opened.
        return lambda source: (
            (source.kind == TranscriptFile.Kind.PRIMARY or bool(source.agent_id))
            and bool(source.claude_session_id)
            and is_allowed(source)
        )

    def weight(self, rows: Sequence[Text]) -> int:
        return len(rows) + sum(len(part) for text in rows for part in text.prepared) // CHARS_A_ROW

    def parse(self, source: Source, chunk: Chunk, memo: dict[str, Any]) -> Sequence[Text]:
        transcript = Transcript(Path(source.path), source.claude_session_id)
        chunk.count_nuls()
        texts = []
        for offset, record, said in messages.decoded(chunk):
            for position, message in enumerate(said):
                if text := messages.readable(transcript.text_of(message, INDEXED_CHARS), INDEXED_CHARS):
                    moment = messages.written_at(record)
                    at = int(moment.timestamp()) if moment else max(source.mtime_ns // 10**9, 0)
                    tool = messages.readable(message.tool, 100) if message.tool else ""
                    texts += [
                        Text(offset, position, message.kind.value, tool, at, INDEX.prepare(piece))
                        for piece in _pieces(text)
                    ]
        return texts

    def store(self, batch: Sequence[Found[Text]]) -> None:
        texts = [(found.source.id, text) for found in batch for text in found.rows]
        # The scan lock admits one writer, so the next ids are known.
        last_id = Passage.objects.aggregate(last=Max("pk", default=0))["last"]
        numbered = list(enumerate(texts, start=last_id + 1))
        bulk.insert_missing(
            Passage,
            ["id", "file_id", "offset", "position", "kind", "tool", "at"],
            [
                (row_id, file_id, text.offset, text.position, text.kind, text.tool, text.at)
                for row_id, (file_id, text) in numbered
            ],
        )
        INDEX.add_prepared((row_id, text.at, text.prepared) for row_id, (_, text) in numbered)
        changes.announce(TOPIC)

    def reset(self, source: Source) -> None:
        drop(TranscriptFile.objects.filter(pk=source.id))


def _pieces(text: str) -> list[str]:
    """Splits a long text into pieces that overlap, so that every phrase is whole in one of them."""
    starts = range(0, max(len(text) - OVERLAP_CHARS, 1), PIECE_CHARS - OVERLAP_CHARS)
    return [text[start : start + PIECE_CHARS] for start in starts]


def drop(files: QuerySet[TranscriptFile]) -> None:
    """Takes files out of the index, in short transactions so that other writers get their turn."""
    passages = Passage.objects.filter(file__in=files)
    while some := dict(passages.values_list("pk", "at")[:DROPPED_AT_ONCE]):
        with transaction.atomic():
            INDEX.remove(some.items())
            Passage.objects.filter(pk__in=some).delete()
            changes.announce(TOPIC)


def _merge_segments() -> object:
    deadline = time.monotonic() + MERGING_SLICE_S
    while segments.merge_some(INDEX.table):
        time.sleep(segments.PAUSE_S)
        if time.monotonic() > deadline:
            return UNFINISHED
    return None


MERGING_SWEEP = Sweep("merging", _merge_segments, lambda: MERGING_EVERY_S)
