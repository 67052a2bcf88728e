"""Sends each new card to those who want it and are not looking at its session.

What is unsent is kept in the database, so it is sent after a restart. One that was on its way at a crash
may arrive twice.
"""

import contextlib
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import connections, transaction
from django.db.models import Q
from django.utils import timezone

from common.errors import Refusal
from core import changes, roles
from inbox import cards
from inbox.models import INBOX_TOPIC, Card, Channel, Notification
from inbox.notifications import channels, presence

logger = logging.getLogger(__name__)

CALM_S = 60.0
RETRY_AFTER_S = (2, 15, 60)


def audience(card: Card) -> list[Channel]:
    wanted = Channel.objects.select_related("user").exclude(user__in=presence.watchers(card.session_id))
    if card.session and card.session.owner_id:
        wanted = wanted.filter(Q(only_mine=False) | Q(user=card.session.owner_id))
    return [channel for channel in wanted if channel.user.has_perm(roles.OPERATE)]


def _queue_new_cards() -> None:
    for card in cards.pending().filter(is_notified=False).select_related("session").defer("details"):
        with transaction.atomic():
            if Card.objects.filter(pk=card.pk, is_notified=False).update(is_notified=True):
                Notification.objects.bulk_create(
                    Notification(card=card, channel=channel) for channel in audience(card)
                )


def _attempt(notification_id: int) -> None:
    """Sends it, unless it is no longer needed or allowed. After a failure it is due again later."""
    row = Notification.objects.filter(pk=notification_id)
    notification = row.select_related("card__session__project", "channel__user").first()
    if notification is None:
        return
    card, channel = notification.card, notification.channel
    try:
        if card.state == Card.State.PENDING and channel.user.has_perm(roles.OPERATE):
            title = f"{card.session.title}: {card.title}" if card.session else card.title
            where = card.session.project.name if card.session else ""
            text = " · ".join(filter(None, [where, card.summary]))
            channels.send(channel, title=title, text=text, path=f"/inbox?card={card.pk}")
    except Exception as error:
        if not isinstance(error, Refusal):
            logger.exception("Could not notify channel %s", channel.pk)
        if notification.failures < len(RETRY_AFTER_S):
            wait = timedelta(seconds=RETRY_AFTER_S[notification.failures])
            row.update(failures=notification.failures + 1, due_at=timezone.now() + wait)
            return
    row.delete()


class Dispatcher(changes.Reactor):
    """Hands each notification that is due to a pool of sending threads."""

    topics = {INBOX_TOPIC}

    def __init__(self) -> None:
        super().__init__("notifier", self._tick)
        self._senders = ThreadPoolExecutor(max_workers=4, thread_name_prefix="notify")
        self._sending: set[int] = set()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        try:
            with super().running():
                yield
        finally:
            self._senders.shutdown(wait=False, cancel_futures=True)

    def _tick(self) -> float:
        _queue_new_cards()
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
