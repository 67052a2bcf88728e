"""Which artifacts a list shows."""

from django.db.models import Exists, OuterRef, QuerySet

from artifacts import upkeep
from artifacts.models import Artifact
from core.fulltext.parts import has_part
from sessions_app.models import Session
from transcripts.storage import exclusions


def visible() -> QuerySet[Artifact]:
    return (
        upkeep.present().exclude(conversation__in=exclusions.conversations()).select_related("conversation")
    )


def matching(
    *,
    session: int | None = None,
    project: int | None = None,
    claude_session_id: str = "",
    kind: str = "",
    include_images: bool = False,
    q: str = "",
) -> QuerySet[Artifact]:
    """The artifacts that match, newest first. A session's are those of all its conversations.

    An evaluation's are listed only for their own session or conversation.
    """
    artifacts = visible()
    if session is None and not claude_session_id:
        runs = Session.objects.filter(pk=OuterRef("conversation__session_id"), is_evaluation=True)
        artifacts = artifacts.exclude(Exists(runs))
    if session is not None:
        artifacts = artifacts.filter(conversation__session_id=session)
    if project is not None:
        artifacts = artifacts.filter(conversation__project_id=project)
    if claude_session_id:
        artifacts = artifacts.filter(conversation=claude_session_id)
    if kind:
        artifacts = artifacts.filter(kind=kind)
    elif not include_images:
        artifacts = artifacts.exclude(kind="image")
    if q:
        artifacts = artifacts.filter(
            has_part("title", q) | has_part("local_path", q) | has_part("published_url", q)
        )
    return artifacts
