"""Walks the tree of sessions that agents have started. Its depth is limited, so each walk is short."""

from sessions_app.models import Session


def ancestors(session: Session) -> list[Session]:
    """Its parent first, and the session that a person started last."""
    return [session.parent, *ancestors(session.parent)] if session.parent else []


def root_of(session: Session) -> Session:
    return [session, *ancestors(session)][-1]


def descendant_ids(session_id: int) -> list[int]:
    """Its children first, then theirs."""
    found: list[int] = []
    generation = [session_id]
    while generation := list(Session.objects.filter(parent__in=generation).values_list("pk", flat=True)):
        found += generation
    return found
