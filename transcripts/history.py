"""Lists conversations, whoever launched them."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.db.models import Count, F, Max, QuerySet

from claude_code.config_folder import daemon
from claude_code.transcript.masking import mask_all
from common.errors import Unavailable
from core import nodes
from core.models import Account, Conversation
from transcripts.conversations import place
from transcripts.models import Outline, Trashed
from transcripts.storage import places


@dataclass(frozen=True)
class Filters:
    project: int | None = None
    folder: str = ""
    account: int | None = None
    persona: str = ""
    conversation: str = ""
    since: datetime | None = None
    until: datetime | None = None


@dataclass(frozen=True)
class ConversationSummary:
    claude_session_id: str
    title: str
    first_prompt: str
    cwd: str
    git_branch: str
    model: str
    message_count: int
    started_at: datetime | None
    last_at: datetime | None
    project_id: int | None
    project_name: str
    account_id: int | None
    account_name: str
    persona_id: str
    session_id: int | None
    trashed_at: datetime | None
    place: places.StoragePlace | None
    daemon: daemon.Worker | None


@dataclass(frozen=True)
class ConversationFolder:
    path: str
    conversations: int


def conversations(filters: Filters) -> QuerySet[Conversation]:
    """The conversations that pass every filter but the dates."""
    columns = {
        "project": filters.project,
        "cwd": filters.folder,
        "account": filters.account,
        "persona_id": filters.persona,
        "pk": filters.conversation,
    }
    return Conversation.objects.filter(**{name: value for name, value in columns.items() if value})


def listing(filters: Filters, *, trashed: bool) -> QuerySet[Conversation]:
    """The conversations with messages, newest first. One is within the dates if any part of it is."""
    rows = conversations(filters).filter(trashed__isnull=not trashed)
    if not trashed:
        rows = rows.filter(outline__isnull=False)
    if filters.since:
        rows = rows.filter(outline__last_at__gte=filters.since)
    if filters.until:
        rows = rows.filter(outline__started_at__lt=filters.until)
    rows = rows.select_related("outline__file", "project", "account", "trashed")
    return rows.order_by("-outline__last_at", "pk")


def daemon_workers(shown: Sequence[Conversation]) -> dict[str, daemon.Worker]:
    """The daemons' workers by conversation, a live one before a dead one. An offline host's are unknown."""
    found: list[daemon.Worker] = []
    for account in Account.objects.all():
        own = {conversation.pk for conversation in shown if conversation.host_id == account.host_id}
        if own:
            with contextlib.suppress(Unavailable):
                roster = nodes.of(account.host_id).accounts.roster(account.config_dir)
                found += [worker for worker in roster.workers if worker.conversation_id in own]
    return {worker.conversation_id: worker for worker in sorted(found, key=lambda worker: worker.live)}


def summary(
    conversation: Conversation, workers: dict[str, daemon.Worker] | None = None
) -> ConversationSummary:
    outline: Outline | None = getattr(conversation, "outline", None)
    trashed: Trashed | None = getattr(conversation, "trashed", None)
    told = outline or Outline()
    return ConversationSummary(
        claude_session_id=conversation.pk,
        title=mask_all(conversation.name) or told.title,
        first_prompt=told.first_prompt,
        cwd=conversation.cwd,
        git_branch=told.git_branch,
        model=told.model,
        message_count=told.message_count,
        started_at=told.started_at,
        last_at=told.last_at,
        project_id=conversation.project_id,
        project_name=conversation.project.name if conversation.project else "",
        account_id=conversation.account_id,
        account_name=conversation.account.name if conversation.account else "",
        persona_id=conversation.persona_id,
        session_id=conversation.session_id,
        daemon=(daemon_workers([conversation]) if workers is None else workers).get(conversation.pk),
        trashed_at=trashed.at if trashed else None,
        place=(outline and places.place_of(Path(outline.file.path), conversation.pk))
        or place(conversation.pk),
    )


def folders() -> list[ConversationFolder]:
    """The folders in which conversations were held, the most recent first."""
    rows = (
        Outline.objects.exclude(conversation__cwd="")
        .values(path=F("conversation__cwd"))
        .annotate(count=Count("pk"), latest=Max("last_at"))
        .order_by("-latest")
    )
    return [ConversationFolder(row["path"], row["count"]) for row in rows]
