"""Sends each new card and finished turn to those who want it and are not looking at its session.

What is unsent is kept in the database, so it is sent after a restart. One that was on its way at a crash
may arrive twice.
"""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from django.db import connections, transaction
from django.db.models import F, Q
from django.utils import timezone

from common.errors import Refusal
from core import changes, kept_queries, roles
from inbox import cards, turn_cards
from inbox.models import INBOX_TOPIC, Card, Channel, Notification
from inbox.notifications import channels, presence
from sessions_app import unread
from sessions_app.models import SESSIONS_TOPIC, Session, Turn

logger = logging.getLogger(__name__)

CALM_S = 60.0
RETRY_AFTER_S = (2, 15, 60)
GRACE = timedelta(seconds=2)  # for a page that shows the session to mark its turn as read
NOTICE_WITHIN = timedelta(seconds=60)
ENDINGS: dict[str, str] = {
    Turn.Outcome.DONE: "Finished",
    Turn.Outcome.FAILED: "Failed",
    Turn.Outcome.INTERRUPTED: "Interrupted",
}

_any_awaiting = kept_queries.any_of(lambda: Turn.objects.filter(awaits_notifying=True))
_any_unsent = kept_queries.any_of(lambda: Notification.objects.all())

# Each says whether a notice of how some work ended may be about to take this one's place.
precede_notices: list[Callable[[Card | Turn], bool]] = []  # set in commander_site.wiring


def audience(about: Card | Turn) -> list[Channel]:
    wanted = Channel.objects.select_related("user").exclude(user__in=presence.watchers(about.session_id))
    if isinstance(about, Turn):
        wanted = wanted.filter(finished_turns=True)
    if about.session and about.session.owner_id:
        wanted = wanted.filter(Q(only_mine=False) | Q(user=about.session.owner_id))
    allowed = [channel for channel in wanted if channel.user.has_perm(roles.OPERATE)]
    if isinstance(about, Turn):
        return allowed
    return [channel for channel in allowed if not channel.only_mine or about.is_for(channel.user)]


def _due_at(about: Card | Turn, wait: timedelta = timedelta()) -> datetime:
    """One that a notice may replace is held back, so it is still sent if none comes."""
    return timezone.now() + (NOTICE_WITHIN if any(precedes(about) for precedes in precede_notices) else wait)


def _queue_new_cards() -> None:
    for card in cards.pending().filter(is_notified=False).select_related("session").defer("details"):
        with transaction.atomic():
            if Card.objects.filter(pk=card.pk, is_notified=False).update(is_notified=True):
                Notification.objects.bulk_create(
                    Notification(card=card, channel=channel, due_at=_due_at(card))
                    for channel in audience(card)
                )


def _queue_new_turns() -> None:
    """Takes each turn once. One that a queued prompt follows waits, since that prompt may be removed."""
    awaiting = Turn.objects.filter(awaits_notifying=True)
    is_past = ~Q(session__last_turn=F("pk")) | Q(session__archived=True)
    # A failure that holds its session gets a card: its own, or its account's.
    is_held = Q(session__in=turn_cards.paused_sessions()) | Q(session__activity=Session.Activity.WAITING)
    if silent := list(
        awaiting.filter(is_past | (is_held & Q(outcome=Turn.Outcome.FAILED))).values_list("pk", flat=True)
    ):
        awaiting.filter(pk__in=silent).update(awaits_notifying=False)
    news = Session.objects.filter(unread.has_news()).exclude(pk__in=turn_cards.paused_sessions())
    for turn in (
        awaiting.filter(pk__in=news.values("last_turn")).select_related("session").defer("prompt", "answer")
    ):
        had_card = Card.objects.filter(kind=turn_cards.KIND, key=turn.pk).exists()
        with transaction.atomic():
            if awaiting.filter(pk=turn.pk).update(awaits_notifying=False) and not had_card:
                Notification.objects.bulk_create(
                    Notification(turn=turn, channel=channel, due_at=_due_at(turn, GRACE))
                    for channel in audience(turn)
                )


def _send_card(card: Card, channel: Channel) -> None:
    if card.state == Card.State.PENDING:
        title = f"{card.session.title}: {card.title}" if card.session else card.title
        where = card.session.project.name if card.session else ""
        text = " · ".join(filter(None, [where, card.summary]))
        channels.send(channel, title=title, text=text, path=f"/inbox?card={card.pk}")


def _send_turn(turn: Turn, channel: Channel) -> None:
    session = turn.session
    if Session.objects.filter(unread.is_unread_for(channel.user), last_turn=turn).exists():
        text = " · ".join(filter(None, [session.project.name, turn.error_summary or turn.summary]))
        title = f"{session.title}: {ENDINGS[turn.outcome]}"
        channels.send(channel, title=title, text=text, path=f"/sessions/{session.pk}")


def _attempt(notification_id: int) -> None:
    """Sends it, unless it is no longer needed or allowed. After a failure it is due again later."""
    row = Notification.objects.filter(pk=notification_id)
    notification = row.select_related(
        "card__session__project", "turn__session__project", "channel__user"
    ).first()
    if notification is None:
        return
    channel = notification.channel
    try:
        is_allowed = channel.user.has_perm(roles.OPERATE)
        if is_allowed and notification.card:
            _send_card(notification.card, channel)
        elif is_allowed and notification.turn:
            _send_turn(notification.turn, channel)
    except Exception as error:
        if not isinstance(error, Refusal):
            logger.exception("Could not notify channel %s", channel.pk)
        if notification.failures < len(RETRY_AFTER_S):
            wait = timedelta(seconds=RETRY_AFTER_S[notification.failures])
            row.update(failures=notification.failures + 1, due_at=timezone.now() + wait)
            return
    row.delete()


class NotificationSender(changes.Reactor):
    """Hands each notification that is due to a pool of sending threads."""

    topics = {INBOX_TOPIC, SESSIONS_TOPIC}

    def __init__(self) -> None:
        super().__init__("notifier", self._tick, gather_s=0.1)
        self._senders = ThreadPoolExecutor(max_workers=4, thread_name_prefix="notify")
        self._sending: set[int] = set()

    def close(self) -> None:
        self._senders.shutdown(wait=False, cancel_futures=True)

    def _tick(self) -> float:
        if cards.any_pending():
            _queue_new_cards()
        if _any_awaiting():
            _queue_new_turns()
        if not _any_unsent():
            return CALM_S
        for notification in Notification.objects.exclude(pk__in=self._sending.copy()):
            if (wait_s := (notification.due_at - timezone.now()).total_seconds()) > 0:
                return min(wait_s, CALM_S)
            self._sending.add(notification.pk)
            self._senders.submit(self._send, notification.pk)
        return CALM_S

    def _send(self, notification_id: int) -> None:
        try:
            _attempt(notification_id)
        except Exception:
            # It stays marked as being sent, or a full disk would have it sent over and over.
            logger.exception("A notification waits for the next start, because the database failed")
        else:
            self._sending.discard(notification_id)
            self.wake()
        finally:
            connections.close_all()
