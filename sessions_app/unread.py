"""Which finished turns are news, and which of those each person has yet to see.

Only a session's last turn can be unread. Whether something follows it is decided when it is asked, so a turn
becomes news after all if the prompt that was queued behind it is removed.
"""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

from common.errors import NotFound
from core import changes
from sessions_app.models import SESSIONS_TOPIC, QueuedPrompt, ReadMark, Session

State = QueuedPrompt.State

IS_RUNNING = Q(status=Session.Status.RUNNING)


def has_news() -> Q:
    """The condition for a session whose last turn is news: its agent has gone on to nothing else."""
    is_unpaused = Q(session__paused_by="", session__paused_after=None) | Q(position__lt=0)
    is_typed = Q(state=State.CONFIRMED, session__launch__typed_prompt=F("pk"))
    following = QueuedPrompt.objects.filter(
        (Q(state=State.QUEUED) & is_unpaused)
        | Q(state=State.SENDING)
        | (is_typed & ~Q(kind=QueuedPrompt.Kind.COMMAND)),
        session=OuterRef("pk"),
    )
    is_busy = Q(activity__in=[Session.Activity.WORKING, Session.Activity.WAITING]) | Q(Exists(following))
    return Q(last_turn__news_at__isnull=False, archived=False) & ~(IS_RUNNING & is_busy)


def is_unread_for(user: User) -> Q:
    """The condition for a user's unread sessions. From before they joined, only running ones count."""
    marks = ReadMark.objects.filter(user=user, session=OuterRef("pk"), read_until__gte=OuterRef("last_turn"))
    return has_news() & ~Q(Exists(marks)) & (IS_RUNNING | Q(last_turn__news_at__gte=user.date_joined))


@transaction.atomic
def mark_read(*, user: User, session: Session, turn_id: int | None = None) -> None:
    """Marks a turn as read, with those before it. Without `turn_id`, that is the last one."""
    if turn_id is not None and not session.turns.filter(pk=turn_id).exists():
        raise NotFound(f"Session {session.pk} has no turn {turn_id}.")
    if until := turn_id or session.last_turn_id:
        # A write comes first, so that two windows which mark at once cannot both insert.
        ReadMark.objects.bulk_create([ReadMark(user=user, session=session)], ignore_conflicts=True)
        if ReadMark.objects.filter(user=user, session=session, read_until__lt=until).update(read_until=until):
            changes.announce(SESSIONS_TOPIC)


def mark_read_by_name(username: str, session: Session, turn_id: int) -> None:
    """For whoever has dealt with a turn in another way. The name may be no user's, such as the system's."""
    if user := User.objects.filter(username=username).first():
        mark_read(user=user, session=session, turn_id=turn_id)
