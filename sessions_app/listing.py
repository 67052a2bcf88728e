"""The queries behind lists of sessions. Each reads only the rows that it shows."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Case, Exists, F, Func, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from core import kept_queries
from core.fulltext.parts import has_part
from core.live_lists import Reader
from sessions_app import family, unread
from sessions_app.models import Launch, QueuedPrompt, Session

State = QueuedPrompt.State

MAX_UNREAD_AT_HAND = 100
RECENT_SESSIONS = 50  # as many as the console lists
STAYS = Q(status=Session.Status.RUNNING) | Q(pinned=True, archived=False) | Q(interrupted=True)


@dataclass(frozen=True)
class AtHand:
    """The sessions that one reader's console lists, and which of their last turns are unread."""

    session_ids: set[int]
    unread_turn_ids: set[int]


def _prompts(condition: Q) -> Subquery:
    own = QueuedPrompt.objects.filter(condition, session=OuterRef("pk")).order_by()
    return Subquery(own.annotate(total=Func("pk", function="COUNT")).values("total"))


def listed_sessions(reader: User) -> QuerySet[Session]:
    """Sessions with all that SessionSerializer shows to this user, in one query."""
    is_unread = Case(When(unread.is_unread_for(reader), then=True), default=False)
    listed: QuerySet[Session] = described_sessions().annotate(unread=is_unread)
    return listed


def described_sessions() -> QuerySet[Session]:
    """Sessions with all that SessionSerializer shows to everyone alike."""
    return _describing().all()


@functools.cache
def _describing() -> QuerySet[Session]:
    queued = Q(state=State.QUEUED)
    stranded = queued & Q(session__status__in=[Session.Status.STOPPED, Session.Status.PARKED])
    live = Launch.objects.filter(session=OuterRef("pk")).exclude(state=Launch.State.ENDED).order_by()
    sessions = Session.objects.select_related(
        "project", "persona", "account", "resolved_account", "owner", "launch", "last_turn", "paused_after"
    )
    counted: QuerySet[Session] = sessions.defer(
        "persona__current_prompt",
        "persona_prompt",
        "launch__task",
        "last_turn__prompt",
        "last_turn__answer",
        "paused_after__prompt",
        "paused_after__answer",
    ).annotate(
        preparing=Exists(Launch.objects.filter(Launch.UNSTARTED, session=OuterRef("pk"))),
        engine_says=Subquery(live.values("host__engine_says")),
        has_children=Exists(Session.objects.filter(parent=OuterRef("pk"))),
        private_to=F("resolved_account__owner__username"),
        worktree_id=F("baseline__worktree"),
        queued_prompts=_prompts(queued),
        undelivered_prompts=_prompts(stranded | Q(state=State.UNKNOWN)),
    )
    return counted.order_by("-id")


def narrowed(
    sessions: QuerySet[Session],
    *,
    recent: int | None = None,
    include: int | None = None,
    dismissed: bool | None = None,
    under: int | None = None,
    q: str = "",
    **exact: Any,
) -> QuerySet[Session]:
    sessions = sessions.filter(Q(is_evaluation=False) | Q(pk=include or 0), **exact)
    if under is not None:
        sessions = sessions.filter(pk__in=family.descendant_ids(under))
    if q:
        sessions = sessions.filter(has_part("title", q))
    if dismissed is not None:
        sessions = sessions.filter(dismissed_at__isnull=not dismissed)
    if recent is not None:
        unseen = sessions.filter(Q(unread=True)).order_by("-last_turn").values("pk")[:MAX_UNREAD_AT_HAND]
        sessions = sessions.filter(Q(pk__in=[*_at_hand(recent), include or 0]) | Q(pk__in=unseen))
    return sessions.order_by("-archived_at", "-id") if exact.get("archived") else sessions


def at_hand_for(readers: Sequence[Reader]) -> list[AtHand]:
    """For each reader, the sessions that `narrowed` keeps with `recent`, including the reader's session."""
    common = set(_at_hand(RECENT_SESSIONS))
    views: dict[Reader, AtHand] = {}
    for reader in set(readers):
        unseen: dict[int, int] = dict(_newest_unread(reader.user.pk, reader.user.date_joined))
        listed = {*common, *unseen, *([reader.session_id] if reader.session_id else [])}
        if len(unseen) == MAX_UNREAD_AT_HAND or listed - common - unseen.keys():  # these may be unread too
            others = Session.objects.filter(unread.is_unread_for(reader.user), pk__in=listed - unseen.keys())
            unseen |= dict(others.values_list("pk", "last_turn"))
        views[reader] = AtHand(listed, set(unseen.values()))
    return [views[reader] for reader in readers]


def raw_rows(session_ids: frozenset[int]) -> dict[int, tuple[Any, ...]]:
    """The values behind `described_sessions`, unparsed. It is a cheap way to see which have changed."""
    return {row[0]: row for row in _described(session_ids)}


@kept_queries.rows_of
def _described(session_ids: frozenset[int]) -> QuerySet[Session]:
    return described_sessions().filter(pk__in=session_ids)


@kept_queries.rows_of
def _newest_unread(user_id: int, joined: datetime) -> QuerySet[Session, Any]:
    """Gives a user's newest unread sessions, each with its last turn."""
    is_unread = unread.is_unread_for(User(pk=user_id, date_joined=joined))
    sessions = Session.objects.filter(is_unread, is_evaluation=False).order_by("-last_turn")
    return sessions.values_list("pk", "last_turn")[:MAX_UNREAD_AT_HAND]


def _at_hand(recent: int) -> list[int]:
    return [session_id for (session_id,) in (*_staying(), *_preparing(), *_latest(recent))]


def _ids() -> QuerySet[Session, Any]:
    return Session.objects.filter(is_evaluation=False).values_list("pk")


@kept_queries.rows_of
def _staying() -> QuerySet[Session, Any]:
    return _ids().filter(STAYS)


@kept_queries.rows_of
def _preparing() -> QuerySet[Session, Any]:
    return _ids().filter(pk__in=Launch.objects.filter(Launch.UNSTARTED).values("session"))


@kept_queries.rows_of
def _latest(count: int) -> QuerySet[Session, Any]:
    others = _ids().exclude(STAYS).filter(archived=False)
    return others.order_by(Coalesce("launch__ended_at", "created_at").desc())[:count]
