"""The queries behind lists of sessions. Each reads only the rows that it shows."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Case, Exists, F, Func, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from core.fulltext.parts import has_part
from sessions_app import family, unread
from sessions_app.models import Launch, QueuedPrompt, Session

State = QueuedPrompt.State

MAX_UNREAD_AT_HAND = 100


def _prompts(condition: Q) -> Subquery:
    own = QueuedPrompt.objects.filter(condition, session=OuterRef("pk")).order_by()
    return Subquery(own.annotate(total=Func("pk", function="COUNT")).values("total"))


def listed_sessions(reader: User) -> QuerySet[Session]:
    """Sessions with all that SessionSerializer shows to this user, in one query."""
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
        unread=Case(When(unread.is_unread_for(reader), then=True), default=False),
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


def _at_hand(recent: int) -> list[int]:
    ids = Session.objects.filter(is_evaluation=False).values_list("pk", flat=True)
    stays = Q(status=Session.Status.RUNNING) | Q(pinned=True, archived=False) | Q(interrupted=True)
    latest = (
        ids.exclude(stays).filter(archived=False).order_by(Coalesce("launch__ended_at", "created_at").desc())
    )
    preparing = Launch.objects.filter(Launch.UNSTARTED).values_list("session", flat=True)
    return [*ids.filter(stays), *preparing, *latest[:recent]]
