"""Keeps one name for a session and its conversation, so that the sidebar, History and Search agree.

A title that somebody chose names the conversation too. Any other session takes its conversation's title.
"""

import re
from collections.abc import Sequence

from core import changes
from core.models import Conversation
from personas.models import Persona
from sessions_app.models import SESSIONS_TOPIC, Session
from transcripts.models import HISTORY_TOPIC, Outline
from transcripts.outlines import NewTitle
from transcripts.search import titles

PLAIN_AGENT, SHELL = "Claude Code", "Shell"


def default_title(session: Session) -> str:
    """The persona's name, with a number if the project has a session of that name."""
    name = session.persona.name if session.persona else SHELL if session.is_shell else PLAIN_AGENT
    taken = set(session.project.sessions.filter(title__startswith=name).values_list("title", flat=True))
    numbered = (f"{name} {number}" for number in range(2, len(taken) + 2))
    return next(title for title in (name, *numbered) if title not in taken)


def is_default(title: str) -> bool:
    names = {title, re.sub(r" \d+$", "", title)}
    return bool(names & {PLAIN_AGENT, SHELL}) or Persona.objects.filter(name__in=names).exists()


def name_conversation(conversation_id: str, name: str) -> None:
    """Names a conversation. With an empty name, it goes by the title in its transcript again."""
    if Conversation.objects.filter(pk=conversation_id).exclude(name=name).update(name=name):
        titles.index([conversation_id])
        changes.announce(HISTORY_TOPIC)


def title_of(conversation_id: str) -> str:
    """The conversation's name as History shows it. It is empty if it has none yet."""
    found = Conversation.objects.filter(pk=conversation_id).values_list("name", "outline__title").first()
    return (found[0] or found[1] or "") if found else ""


def share_name(session: Session, conversation_id: str, *, previous_id: str) -> None:
    """Gives a session and its conversation one name.

    For a session that has just taken up a conversation. `previous_id` is the one that it held before.
    """
    session.refresh_from_db(fields=["title"])  # the scanner may have changed it
    is_chosen = _is_chosen(session, [conversation_id, previous_id])
    has_name = Conversation.objects.filter(pk=conversation_id).exclude(name="").exists()
    if is_chosen and not (has_name and previous_id not in ("", conversation_id)):
        name_conversation(conversation_id, session.title)
    elif known := title_of(conversation_id):
        _retitle(session, known)
    else:
        if not is_default(session.title):
            _retitle(session, default_title(session))
        # Otherwise Claude Code would name the conversation after the persona's prompt.
        if session.persona_id and not session.last_launch.task:
            name_conversation(conversation_id, session.title)


def follow_titles(news: Sequence[NewTitle]) -> None:
    """Gives sessions the titles that the scanner has found for their conversations."""
    by_conversation = {new.conversation_id: new for new in news}
    for session in Session.objects.filter(claude_session_id__in=by_conversation):
        new = by_conversation[session.claude_session_id]
        if new.is_renamed:
            name_conversation(new.conversation_id, "")
        elif session.title != new.before and not is_default(session.title):
            continue
        _retitle(session, title_of(new.conversation_id) or session.title)


def forget_title(session: Session) -> None:
    _retitle(session, title_of(session.claude_session_id) or default_title(session))


def _is_chosen(session: Session, conversation_ids: Sequence[str]) -> bool:
    """Whether its title is neither a default nor taken from one of these conversations' transcripts."""
    is_taken = Outline.objects.filter(pk__in=conversation_ids, title=session.title).exists()
    return not (is_taken or is_default(session.title))


def _retitle(session: Session, title: str) -> None:
    # A person may be renaming it at this moment.
    if title != session.title and Session.objects.filter(pk=session.pk, title=session.title).update(
        title=title
    ):
        session.title = title
        changes.announce(SESSIONS_TOPIC)
