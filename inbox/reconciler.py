"""Keeps the inbox true: a card for each failed turn and each dialog, and none that is stale."""

import time
from collections.abc import Callable, Collection
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from claude_code.hooks import approvals
from claude_code.terminal import screen
from core import changes, kept_queries, nodes
from inbox import cards, dialog_cards, held_requests, request_cards, trust_cards, turn_cards
from inbox.models import INBOX_TOPIC, Card
from sessions_app.models import SESSIONS_TOPIC, Session

DIALOG_AFTER_S = 1.0  # a session goes on waiting for a moment after an answer
REQUEST_ARRIVES_WITHIN_S = 4.0  # the CLI shows its own dialog while the request's hook starts
SOON_S = 0.25
AT_START_UP_S = 1.0  # what a dialog would trust can change while its session does not
CALM_S = 30.0
KEEP_CLOSED = timedelta(days=7)

_any_stuck = kept_queries.any_of(
    lambda: Session.objects.filter(status=Session.Status.RUNNING, activity=Session.Activity.WAITING),
    turn_cards.paused_sessions,
)


class InboxReconciler(changes.Reactor):
    topics = {SESSIONS_TOPIC, INBOX_TOPIC}

    def __init__(self, explained_elsewhere: Callable[[], Collection[int]]) -> None:
        """`explained_elsewhere` gives the waiting sessions that an account's card covers."""
        super().__init__("inbox reconciler", self._reconcile, gather_s=0.1)
        self._explained_elsewhere = explained_elsewhere
        # Since when each dialog has lacked a card, or each card its hook: in this pass, and in the last.
        self._noticed_at: dict[str, float] = {}
        self._noticed_before: dict[str, float] = {}
        self._prune_at = 0.0

    def _reconcile(self) -> float:
        self._prune()
        if not (cards.any_pending() or _any_stuck()):
            held_requests.wake_all_but(set())
            self._noticed_at = {}
            return CALM_S
        # Cards first: a card's cause began before it did, so that is not missed among the sessions.
        shown = list(cards.pending().defer("details", "actions"))
        running = Session.objects.filter(status=Session.Status.RUNNING, is_evaluation=False)
        sessions = {row.launch_id: row for row in running.only("launch_id", "activity", "waiting_for")}
        failed = {str(row.paused_after_id): row for row in turn_cards.paused_sessions()}
        held_requests.wake_all_but({card.key for card in shown})
        away = _away(running)
        held = [session_id for card in shown if card.hold for session_id in (card.session_id, *card.held_ids)]
        explained = {*away, *self._explained_elsewhere(), *held}
        waiting = [
            session
            for session in sessions.values()
            if session.activity == Session.Activity.WAITING and session.pk not in explained
        ]
        asking_trust = {key: session for session in waiting if (key := trust_cards.key_of(session.launch_id))}
        in_dialog = {
            f"{session.launch_id}:{session.waiting_for}"[:200]: session
            for session in waiting
            if session not in asking_trust.values()
        }
        lacking_cards = {
            dialog_cards.KIND: in_dialog,
            trust_cards.KIND: asking_trust,
            turn_cards.KIND: failed,
        }
        self._noticed_before, self._noticed_at = self._noticed_at, {}
        for card in shown:
            if card.session_id in away and card.kind != turn_cards.KIND:
                continue
            has_no_cause = card.kind in lacking_cards and lacking_cards[card.kind].pop(card.key, None) is None
            has_ended = card.launch_id and card.launch_id not in sessions
            if has_no_cause or has_ended or self._is_abandoned(card):
                cards.close(card)
        for session in failed.values():
            turn_cards.show(session)
        for key, session in in_dialog.items():
            self._show_dialog(key, session)
        for key, session in asking_trust.items():
            if self._has_lasted(key, DIALOG_AFTER_S) and not trust_cards.is_being_answered(key):
                trust_cards.show(session)
        if self._noticed_at:
            return SOON_S
        is_starting = any(session.waiting_for in screen.STARTUP_DIALOGS.values() for session in waiting)
        return AT_START_UP_S if is_starting else CALM_S

    def _is_abandoned(self, card: Card) -> bool:
        """Whether the card's hook ended while the server was down."""
        if card.kind not in held_requests.KINDS or held_requests.is_attended(card):
            return False
        return self._has_lasted(card.key, held_requests.RECONNECT_S - 1)

    def _show_dialog(self, key: str, session: Session) -> None:
        was_sent_there = Card.objects.filter(
            session=session,
            answer__decision=request_cards.TERMINAL,
            closed_at__gt=timezone.now() - timedelta(seconds=REQUEST_ARRIVES_WITHIN_S),
        ).exists()
        may_be_request = session.waiting_for in approvals.REASONS.values() and not was_sent_there
        if self._has_lasted(key, REQUEST_ARRIVES_WITHIN_S if may_be_request else DIALOG_AFTER_S):
            dialog_cards.show(session, key, notify=not was_sent_there)

    def _has_lasted(self, key: str, seconds: float) -> bool:
        self._noticed_at[key] = self._noticed_before.get(key, time.monotonic())
        return time.monotonic() - self._noticed_at[key] >= seconds

    def _prune(self) -> None:
        if time.monotonic() >= self._prune_at:
            self._prune_at = time.monotonic() + 3600
            Card.objects.filter(closed_at__lt=timezone.now() - KEEP_CLOSED).delete()


def _away(running: QuerySet[Session]) -> set[int]:
    """The sessions of hosts that cannot be seen. Their cards stay as they are."""
    remote = running.exclude(launch__host=None).values_list("pk", "launch__host", "launch__is_reachable")
    return {pk for pk, host_id, is_reachable in remote if not (is_reachable and nodes.is_online(host_id))}
