"""Searches every conversation."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from core.fulltext import Document, Query
from core.fulltext.index import MAX_KEY
from core.models import Conversation
from transcripts import history
from transcripts.history import Filters
from transcripts.keeping import exclusions
from transcripts.models import Passage, Trashed
from transcripts.search.indexing import INDEX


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
    """Newest first. The dates apply to each message, not to its conversation."""
    query = Query.parse(typed)
    among = Passage.objects.exclude(file__claude_session_id__in=Trashed.objects.values("pk")).exclude(
        file__claude_session_id__in=exclusions.conversations()
    )
    if replace(filters, since=None, until=None) != Filters():
        among = among.filter(file__claude_session_id__in=history.conversations(filters))
    if filters.since:
        among = among.filter(at__gte=filters.since.timestamp())
    if filters.until:
        among = among.filter(at__lt=filters.until.timestamp())
    if kinds:
        among = among.filter(kind__in=kinds)
    documents = INDEX.search(query, among=among, limit=limit + 1, below=below)
    return Hits(_described(documents[:limit], query), documents[-2].key if documents[limit:] else None)


def _described(documents: list[Document], query: Query) -> list[Hit]:
    found = Passage.objects.filter(pk__in=[document.id for document in documents])
    columns = ("file__claude_session_id", "file__agent_id", "offset", "position", "kind", "tool")
    passages = {row[0]: row[1:] for row in found.values_list("pk", *columns)}
    conversations = Conversation.objects.filter(pk__in={passage[0] for passage in passages.values()})
    rows = conversations.values_list("pk", "name", "outline__title", "cwd", "project__name")
    labels = {pk: (name or title or "", cwd, project or "") for pk, name, title, cwd, project in rows}
    hits = []
    for document in documents:
        if document.id not in passages:  # purged a moment ago
            continue
        conversation_id, agent_id, offset, position, kind, tool = passages[document.id]
        title, cwd, project_name = labels.get(conversation_id, ("", "", ""))
        snippet = query.snippet(document.text)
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
                title=title,
                cwd=cwd,
                project_name=project_name,
            )
        )
    return hits
