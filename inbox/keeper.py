"""Keeps the inbox true: a card for each dialog that only a terminal can answer, and none that is stale."""

import contextlib
import time
from collections.abc import Callable, Collection
from datetime import timedelta

from django.utils import timezone

from claude_code.terminal import screen
from common.errors import Unavailable
from core import changes, nodes
from inbox import cards, held_requests, request_cards
from inbox.cards import Action
from inbox.models import INBOX_TOPIC, Card
from sessions_app.models import SESSIONS_TOPIC, Session
from sessions_app.monitoring import slow_start

DIALOG = "dialog"
# A session is waiting for a moment before its request arrives, and after it is answered.
DIALOG_AFTER_S = 1.5
SOON_S = 0.25
CALM_S = 30.0
KEEP_CLOSED = timedelta(days=7)
SCREEN_LINES = 14
TITLES = {
    "permission prompt": "Answer a permission prompt",
    "input needed": "Answer a question",
    "sandbox request": "Allow or refuse network access",
    "folder trust": "Trust the folder",
    "directory trust": "Trust the folder",
    "theme choice": "Choose a theme",
    "project MCP server": "Review the project's MCP server",
    "settings error": "Mend the settings",
    screen.LOGIN: "Log in",
    slow_start.PREFIX: "Look at a start that has stalled",
}

_speakers: list[Callable[[], Collection[int]]] = []


def register_speaker(source: Callable[[], Collection[int]]) -> None:
    """`source` gives the waiting sessions that a card about something wider, such as an account, explains."""
    _speakers.append(source)


class Keeper(changes.Reactor):
    topics = {SESSIONS_TOPIC, INBOX_TOPIC}

    def __init__(self) -> None:
        super().__init__("inbox keeper", self._tick, gather_s=0.1)
        self._odd_since: dict[str, float] = {}
        self._prune_at = 0.0

    def _tick(self) -> float:
        # Cards first: a card's launch began before it did, so it is not missed among the sessions.
        shown = list(cards.pending().defer("details", "actions"))
        running = Session.objects.filter(status=Session.Status.RUNNING)
        sessions = {row.launch_id: row for row in running.only("launch_id", "activity", "waiting_for")}
        held_requests.wake_all_but({card.key for card in shown})
        explained = {card.launch_id for card in shown if card.hold}
        spoken_for = {session_id for source in _speakers for session_id in source()}
        explained |= {launch_id for launch_id, session in sessions.items() if session.pk in spoken_for}
        in_dialog = {
            f"{launch_id}:{session.waiting_for}"[:200]: session
            for launch_id, session in sessions.items()
            if session.activity == Session.Activity.WAITING and launch_id not in explained
        }
        before, self._odd_since = self._odd_since, {}
        for card in shown:
            if card.launch_id and card.launch_id not in sessions:
                cards.close(card)
            elif card.kind == DIALOG:
                if in_dialog.pop(card.key, None) is None:
                    cards.close(card)
            elif self._is_abandoned(card, before):
                cards.close(card)
        for key, session in in_dialog.items():
            if self._has_lasted(key, DIALOG_AFTER_S, before):
                _show_dialog(key, session)
        self._prune()
        return SOON_S if self._odd_since else CALM_S

    def _is_abandoned(self, card: Card, before: dict[str, float]) -> bool:
        """Its hook ended while the server was down."""
        if card.kind not in held_requests.KINDS or held_requests.is_attended(card):
            return False
        return self._has_lasted(card.key, held_requests.RECONNECT_S - 1, before)

    def _has_lasted(self, key: str, seconds: float, before: dict[str, float]) -> bool:
        self._odd_since[key] = before.get(key, time.monotonic())
        return time.monotonic() - self._odd_since[key] >= seconds

    def _prune(self) -> None:
        if time.monotonic() >= self._prune_at:
            self._prune_at = time.monotonic() + 3600
            Card.objects.filter(closed_at__lt=timezone.now() - KEEP_CLOSED).delete()


def _show_dialog(key: str, session: Session) -> None:
    lines: list[str] = []
    with contextlib.suppress(Unavailable):
        lines = [
            line.rstrip()
            for line in nodes.local().launches.screen_text(str(session.launch_id)).splitlines()
            if line.strip(" ─╌")
        ]
    just_sent_there = Card.objects.filter(
        launch_id=session.launch_id,
        answer__decision=request_cards.TERMINAL,
        closed_at__gt=timezone.now() - timedelta(seconds=3 * DIALOG_AFTER_S),
    )
    cards.show(
        kind=DIALOG,
        key=key,
        session=session,
        title=TITLES.get(session.waiting_for.partition(" (")[0], "Answer a dialog"),
        summary="Only the terminal can answer this.",
        details={"screen": request_cards.visible("\n".join(lines[-SCREEN_LINES:]))},
        actions=[Action("open", "Open the terminal", "primary", link=f"/sessions/{session.pk}")],
        notify=not just_sent_there.exists(),
    )
