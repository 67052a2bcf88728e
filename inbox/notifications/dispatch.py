"""Sends each new card once, to those who want it and are not looking at its session."""

import contextlib
import logging
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from django.db import connections
from django.db.models import Q

from core import changes, roles
from core.errors import Refusal
from inbox import cards
from inbox.models import INBOX_TOPIC, Card, Channel
from inbox.notifications import channels, presence

logger = logging.getLogger(__name__)

CALM_S = 60.0
RETRY_AFTER_S = (2, 15, 60)


def audience(card: Card) -> list[Channel]:
    wanted = Channel.objects.select_related("user").exclude(user__in=presence.watchers(card.session_id))
    if card.session and card.session.owner_id:
        wanted = wanted.filter(Q(only_mine=False) | Q(user=card.session.owner_id))
    return [channel for channel in wanted if channel.user.has_perm(roles.OPERATE)]


class Dispatcher(changes.Reactor):
    topics = {INBOX_TOPIC}

    def __init__(self) -> None:
        super().__init__("notifier", self._tick)
        self._senders = ThreadPoolExecutor(max_workers=4, thread_name_prefix="notify")
        self._retries: list[tuple[float, int, int, int]] = []  # when, card, channel, failures

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        try:
            with super().running():
                yield
        finally:
            self._senders.shutdown(wait=False, cancel_futures=True)

    def _tick(self) -> float:
        for card in cards.pending().filter(is_notified=False).select_related("session").defer("details"):
            recipients = audience(card)
            if Card.objects.filter(pk=card.pk, is_notified=False).update(is_notified=True):
                for channel in recipients:
                    self._senders.submit(self._send, card.pk, channel.pk, 0)
        for retry in [retry for retry in self._retries if retry[0] <= time.monotonic()]:
            self._retries.remove(retry)
            self._senders.submit(self._send, *retry[1:])
        return min([CALM_S, *(max(retry[0] - time.monotonic(), 0) for retry in self._retries)])

    def _send(self, card_id: int, channel_id: int, failures: int) -> None:
        try:
            card = cards.pending().select_related("session__project").filter(pk=card_id).first()
            channel = Channel.objects.filter(pk=channel_id).first()
            if card and channel:
                title = f"{card.session.title}: {card.title}" if card.session else card.title
                where = card.session.project.name if card.session else ""
                text = " · ".join(filter(None, [where, card.summary]))
                channels.send(channel, title=title, text=text, path=f"/inbox?card={card.pk}")
        except Refusal:
            if failures < len(RETRY_AFTER_S):
                due_at = time.monotonic() + RETRY_AFTER_S[failures]
                self._retries.append((due_at, card_id, channel_id, failures + 1))
                self.wake()
        except Exception:
            logger.exception("Could not notify channel %s", channel_id)
        finally:
            connections.close_all()
