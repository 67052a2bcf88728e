"""Searches every conversation."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar

from django.db.models import Exists, OuterRef, QuerySet

from claude_code.transcript.masking import mask_all
from core.fulltext import Document, Query, Snippet
from core.fulltext.index import MAX_KEY
from core.models import Conversation
from transcripts import history, stored_secrets
from transcripts.history import Filters
from transcripts.models import Outline, Passage, TranscriptFile, Trashed
from transcripts.search import titles
from transcripts.search.indexing import INDEX, INDEXED_CHARS, OVERLAP_CHARS, PIECE_CHARS
from transcripts.storage import exclusions

TITLE = "title"  # the kind of a hit in a conversation's title
MOST_PIECES = INDEXED_CHARS // (PIECE_CHARS - OVERLAP_CHARS) + 1

Row = TypeVar("Row", Passage, TranscriptFile)


@dataclass(frozen=True)
class Hit:
    claude_session_id: str
    agent_id: str
    message_id: str
    kind: str
    tool: str
    at: datetime
    snippet: str
    marks: list[tuple[int, int]]
    title: str
    cwd: str
    project_name: str


@dataclass(frozen=True)
class Hits:
    results: list[Hit]
    below: int | None  # gives the next page, if there is one


def search(
    typed: str, filters: Filters, *, kinds: Collection[str] = (), limit: int, below: int = MAX_KEY
) -> Hits:
    """Finds titles and then messages, newest first. The dates apply to each message on its own."""
    query = Query.parse(typed)
    stored_secrets.load()
    wants_titles = not kinds or TITLE in kinds
    named = (
        titles.INDEX.search(query, among=_titled(filters), limit=limit + 1, below=below)
        if wants_titles
        else []
    )
    said = INDEX.search(query, among=_passages(filters, kinds), limit=limit + 1 - len(named), below=below)
    shown = [*named, *said][:limit]
    hits = _title_hits(named[:limit], query) + _message_hits(shown[len(named) :], query)
    return Hits(hits, _key_below(shown[-1]) if len(named) + len(said) > limit else None)


def _searched(rows: QuerySet[Row], column: str, filters: Filters) -> QuerySet[Row]:
    """The rows whose conversation, in `column`, is searched under every filter but the dates."""
    among = f"{column}__in"
    rows = rows.exclude(**{among: Trashed.objects.values("pk")}).exclude(
        **{among: exclusions.conversations()}
    )
    if replace(filters, since=None, until=None) != Filters():
        rows = rows.filter(**{among: history.conversations(filters)})
    return rows


def _passages(filters: Filters, kinds: Collection[str]) -> QuerySet[Passage]:
    among = _searched(Passage.objects.all(), "file__claude_session_id", filters)
    if filters.since:
        among = among.filter(at__gte=filters.since.timestamp())
    if filters.until:
        among = among.filter(at__lt=filters.until.timestamp())
    return among.filter(kind__in=kinds) if kinds else among


def _titled(filters: Filters) -> QuerySet[TranscriptFile]:
    outlines = Outline.objects.filter(file=OuterRef("pk"))
    if filters.since:
        outlines = outlines.filter(last_at__gte=filters.since)
    if filters.until:
        outlines = outlines.filter(started_at__lt=filters.until)
    return _searched(TranscriptFile.objects.filter(Exists(outlines)), "claude_session_id", filters)


def _key_below(last: Document) -> int:
    """Where the next page starts: past every piece of the last message, whose ids follow each other."""
    passage = None if last.rank == titles.RANK else Passage.objects.filter(pk=last.id).first()
    if passage is None:
        return last.key
    pieces = Passage.objects.filter(file=passage.file_id, offset=passage.offset, position=passage.position)
    nearby = pieces.filter(pk__range=(last.id - MOST_PIECES, last.id))
    return replace(last, id=min(nearby.values_list("pk", flat=True), default=last.id)).key


def _snippet(document: Document, query: Query) -> Snippet | None:
    """The text around a match, or None if it was found by a secret that the index has yet to lose."""
    text = mask_all(document.text)
    return query.snippet(text) if text == document.text or query.finds(text) else None


def _title_hits(documents: list[Document], query: Query) -> list[Hit]:
    """The conversations whose titles match. Each hit opens at the first message."""
    snippets = {document.id: _snippet(document, query) for document in documents}
    outlines = Outline.objects.filter(file__in=snippets).select_related("conversation__project")
    hits = []
    for outline in outlines.order_by("-last_at"):
        conversation, snippet = outline.conversation, snippets[outline.file_id]
        first = Passage.objects.filter(file=outline.file_id).order_by("pk").first()
        if first and snippet:
            hits.append(
                Hit(
                    claude_session_id=outline.pk,
                    agent_id="",
                    message_id=str(first),
                    kind=TITLE,
                    tool="",
                    at=outline.last_at,
                    snippet=snippet.text,
                    marks=snippet.marks,
                    title=mask_all(conversation.name or outline.title),
                    cwd=conversation.cwd,
                    project_name=conversation.project.name if conversation.project else "",
                )
            )
    return hits


def _message_hits(documents: list[Document], query: Query) -> list[Hit]:
    found = Passage.objects.filter(pk__in=[document.id for document in documents])
    columns = ("file__claude_session_id", "file__agent_id", "offset", "position", "kind", "tool")
    passages = {row[0]: row[1:] for row in found.values_list("pk", *columns)}
    conversations = Conversation.objects.filter(pk__in={passage[0] for passage in passages.values()})
    rows = conversations.values_list("pk", "name", "outline__title", "cwd", "project__name")
    labels = {pk: (name or title or "", cwd, project or "") for pk, name, title, cwd, project in rows}
    hits, seen = [], set()
    for document in documents:
        if document.id not in passages:  # purged a moment ago
            continue
        if passages[document.id] in seen or not (snippet := _snippet(document, query)):
            continue
        seen.add(passages[document.id])  # the pieces of a long message are one hit
        conversation_id, agent_id, offset, position, kind, tool = passages[document.id]
        title, cwd, project_name = labels.get(conversation_id, ("", "", ""))
        hits.append(
            Hit(
                claude_session_id=conversation_id,
                agent_id=agent_id,
                message_id=f"{offset}-{position}",
                kind=kind,
                tool=tool,
                at=datetime.fromtimestamp(document.rank, UTC),
                snippet=snippet.text,
                marks=snippet.marks,
                title=mask_all(title),
                cwd=cwd,
                project_name=project_name,
            )
        )
    return hits
