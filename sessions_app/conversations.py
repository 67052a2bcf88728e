"""Links a session to its conversations, and reads the end of the current one."""

import time
from datetime import datetime
from pathlib import Path

from django.utils import timezone

from claude_code.transcript.layout import find_transcript
from claude_code.transcript.transcript_tail import TranscriptTail
from core import changes
from core.models import Conversation
from sessions_app import naming
from sessions_app.models import SESSIONS_TOPIC, ConversationSpan, Session
from sessions_app.queue import prompt_queue


def link(session: Session, conversation_id: str, *, since: datetime | None = None) -> None:
    """Notes that the session holds this conversation, from now on or from `since`."""
    Conversation.objects.update_or_create(
        pk=conversation_id,
        defaults={
            "project_id": session.project_id,
            "account_id": session.resolved_account_id,
            "persona_id": session.persona_id or (session.persona_snapshot or {}).get("id", ""),
            "session_id": session.pk,
            "cwd": session.last_launch.cwd,
        },
    )
    latest = ConversationSpan.objects.filter(session_id=session.pk).last()
    previous_id = latest.claude_session_id if latest else ""
    if previous_id != conversation_id:
        ConversationSpan.objects.create(
            session_id=session.pk, claude_session_id=conversation_id, since=since or timezone.now()
        )
    naming.share_name(session, conversation_id, previous_id=previous_id)


class Follower:
    """Follows one launch's transcript, through /clear and forks."""

    def __init__(self) -> None:
        self._tail: TranscriptTail | None = None
        self.failed_at = 0.0  # when a turn was last seen to end in an API error

    def switch(self, session: Session, conversation_id: str) -> None:
        self.read(session)
        link(session, conversation_id)
        _update(session, claude_session_id=conversation_id)
        self._tail = None

    def read(self, session: Session) -> None:
        if self._tail is None:
            path = find_transcript(Path(session.last_launch.config_dir), session.claude_session_id)
            if path is None:
                return
            Conversation.objects.filter(pk=session.claude_session_id).update(has_messages=True)
            self._tail = TranscriptTail(path)
        is_past = self._tail.offset == 0 and session.activity == Session.Activity.STARTING
        news = self._tail.read()
        if news.has_failed and not is_past:
            self.failed_at = time.time()
        for message in news.messages:
            prompt_queue.confirm(session.pk, message.text, at=message.written_at)
        if news.model and news.model[:200] != session.model:
            _update(session, model=news.model[:200])


def _update(session: Session, **fields: str) -> None:
    Session.objects.filter(pk=session.pk, launch_id=session.launch_id).update(**fields)
    for name, value in fields.items():
        setattr(session, name, value)
    changes.announce(SESSIONS_TOPIC)
