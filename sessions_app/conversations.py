"""Links a session to its conversations."""

from datetime import datetime

from django.utils import timezone

from core.models import Conversation
from sessions_app import naming
from sessions_app.models import ConversationSpan, Session
from usage import attribution


def link(session: Session, conversation_id: str, *, since: datetime | None = None) -> None:
    """Notes that the session holds this conversation, from now on or from `since`."""
    Conversation.objects.update_or_create(
        pk=conversation_id,
        defaults={
            "project_id": session.project_id,
            "account_id": session.resolved_account_id,
            "persona_id": session.persona_id or (session.persona_snapshot or {}).get("id", ""),
            "session_id": session.pk,
            "host_id": session.last_launch.host_id,
            "cwd": session.last_launch.cwd,
        },
    )
    now = since or timezone.now()
    attribution.note(
        conversation_id,
        session.payer,
        username=session.owner.get_username() if session.owner else "",
        now=now,
        launched_at=session.last_launch.started_at or now,
    )
    latest = ConversationSpan.objects.filter(session_id=session.pk).last()
    previous_id = latest.claude_session_id if latest else ""
    if previous_id != conversation_id:
        ConversationSpan.objects.create(session_id=session.pk, claude_session_id=conversation_id, since=now)
    naming.share_name(session, conversation_id, previous_id=previous_id)
