"""Holds the CLI's PermissionRequest hook until its card is answered, here or in the terminal.

Only a stored answer or a project's rule ever allows anything. After a restart the hook asks again with the
same id, and finds its card.
"""

import contextlib
import dataclasses
import threading
import time
from collections.abc import Iterator

from django.db import connection, transaction

from claude_code.hooks import approvals
from claude_code.hooks.approvals import Output, Request, objects_at
from claude_code.launching.launch import LaunchPart
from claude_code.transcript.messages import text_at
from common.errors import Refusal, Unavailable
from core import audit, nodes
from inbox import cards, request_cards, rule_answers, rule_offers, rules
from inbox.cards import Answer
from inbox.models import Card
from inbox.request_cards import ALLOW, ALLOW_PROJECT, ALLOW_SESSION, DENY, TERMINAL
from node.wire.data import HostUnreachable
from sessions_app.hook_server import HookCall
from sessions_app.launch.context import LaunchContext
from sessions_app.monitoring import observations
from sessions_app.terminal import typists

KINDS = (approvals.PERMISSION, approvals.QUESTION, approvals.PLAN)
WALK_S = 1.0  # nothing tells of a hook that has been killed
RECONNECT_S = 3.0  # a waiting hook calls four times a second
UNKNOWN_TYPIST = "(terminal)"

_held: dict[str, "HeldRequest"] = {}
_arrivals = threading.Condition()


def launch_part(context: LaunchContext) -> LaunchPart:
    return approvals.launch_part(context.scripts)


class HeldRequest:
    """One hook call that waits for its answer."""

    def __init__(self, call: HookCall) -> None:
        self.call = call
        self.key = f"{call.session.launch_id}:{call.id}"[:200]
        self.request = Request.parse(call.payload)
        self.card_changed = False
        self.woken = threading.Event()
        self._target = observations.target_of(call.session)
        self._arrived_at = time.monotonic()

    def is_over(self) -> bool:
        """Whether the CLI has stopped asking. Esc ends the hook, and a "Yes" shows in the CLI's files."""
        call = self.call
        observing = call.session.last_launch.node.observing
        return call.is_cancelled() or observing.is_answered(
            self._target, self.key, call.payload, call.asked_at
        )

    def note_card_change(self) -> None:
        self.card_changed = True
        self.woken.set()

    def await_change(self, card: Card) -> None:
        """Returns when the card has changed, which it does itself once the CLI stops asking."""
        while not self.card_changed:
            self.woken.wait(WALK_S)
            self.woken.clear()
            if not self.card_changed and self.is_over():
                self.close_as_over(card)
                break
        self.card_changed = False

    @transaction.atomic
    def close_as_over(self, card: Card) -> None:
        typist = typists.since(self.call.session.pk, self._arrived_at)
        if typist is None and self.call.is_cancelled():  # stopped, or dropped by the CLI
            cards.close(card)
        elif cards.close(card, by=typist or UNKNOWN_TYPIST, answer=Answer(TERMINAL)):
            cards.record_answer(typist or UNKNOWN_TYPIST, card, Answer(TERMINAL))
            if self.call.is_cancelled():  # a "Yes" leaves the hook running
                rule_offers.count(card, is_allowed=False)

    def show(self) -> Card:
        request, session = self.request, self.call.session
        offered_rule = rule_answers.candidate_for(session, request)
        details = request_cards.details(request, session.last_launch.host_id) | {"rule": offered_rule}
        if request.yields_to_a_rule and not offered_rule:
            details["why_no_rule"] = rule_answers.obstacle(session, request)
        return cards.show(
            kind=request.kind,
            key=self.key,
            session=session,
            hold=approvals.REASONS[request.kind],
            title=request_cards.title(request),
            summary=request_cards.summary(request),
            details=details,
            group=request_cards.group(request, session, details),
            actions=request_cards.actions(request, offered_rule),
            rule=request_cards.rule(request),
        )

    def output(self, given: Answer) -> Output | None:
        """Without one, the CLI shows its own dialog."""
        if given.decision == DENY:
            return approvals.denied(given.message)
        if given.decision not in (ALLOW, ALLOW_SESSION, ALLOW_PROJECT):
            return None
        answers = {
            question: given.answers[shown]
            for question in (text_at(one, "question") for one in objects_at(self.request.inputs, "questions"))
            if (shown := request_cards.visible(question)) in given.answers
        }
        return self.request.allowed(for_session=given.decision == ALLOW_SESSION, answers=answers)


def on_request(call: HookCall) -> Output | None:
    held = HeldRequest(call)
    with _attending(held):
        card = Card.objects.filter(key=held.key).exclude(state=Card.State.WITHDRAWN).last()
        if card is None and held.is_over():
            return None
        if card is None and (allowed := rule_answers.answer(call.session, held.request)):
            return allowed
        card = card or held.show()
        # A rule may have been made while the card was being drawn up.
        if rule_answers.exists(call.session, card.rule):
            rule_answers.answer_card(card)
            card = Card.objects.filter(pk=card.pk).first()
        while card and card.state == Card.State.PENDING:
            connection.close()  # a wait can last days, and a database has few connections
            held.await_change(card)
            card = Card.objects.filter(pk=card.pk).first()
    return held.output(Answer(**card.answer)) if card and card.answer else None


@contextlib.contextmanager
def _attending(held: HeldRequest) -> Iterator[None]:
    launch_id = str(held.call.session.launch_id)
    with _arrivals:
        _held[held.key] = held
        _arrivals.notify_all()
    try:
        with observations.listening(held.woken.set, lambda seen: seen.launch_id == launch_id and seen):
            yield
    finally:
        if _held.get(held.key) is held:
            del _held[held.key]
            with contextlib.suppress(HostUnreachable):
                held.call.session.last_launch.node.observing.forget_request(held.key)


def is_attended(card: Card) -> bool:
    return card.key in _held


def wake_all_but(pending_keys: set[str]) -> None:
    """Lets go of the hooks whose cards were closed by other means, or deleted."""
    for key, held in _held.copy().items():
        if key not in pending_keys:
            held.note_card_change()


def check(card: Card, given: Answer) -> Answer:
    """An answer that the CLI would ignore is refused, so that the audit log tells the truth."""
    if card.kind == approvals.QUESTION and given.decision == ALLOW:
        given = _with_every_answer(card, given)
    if card.session and not nodes.is_online(card.session.last_launch.host_id):
        raise HostUnreachable(
            "The agent's host is offline. The request waits, and can be answered when it is back."
        )
    with _arrivals:
        held = _arrivals.wait_for(lambda: _held.get(card.key), RECONNECT_S)
    if held and held.is_over():
        held.close_as_over(card)
    if not cards.pending().filter(pk=card.pk).exists():
        raise cards.too_late(card)
    if held is None:
        raise Unavailable("The agent has not asked again since Commander restarted. Try again in a moment.")
    return given


def act(actor: audit.Actor, card: Card, given: Answer) -> None:
    if given.decision == ALLOW_PROJECT and card.session:
        confined_only = rule_answers.is_confined(card.session, card.rule)
        rules.make(
            actor=actor, project_id=card.session.project_id, text=card.rule, confined_only=confined_only
        )
    elif given.decision != TERMINAL:
        rule_offers.count(card, is_allowed=given.decision != DENY)
    if held := _held.get(card.key):
        transaction.on_commit(held.note_card_change)


def _with_every_answer(card: Card, given: Answer) -> Answer:
    questions = [one["question"] for one in card.details["questions"]]
    answers = dict(given.answers) or ({questions[0]: given.message} if len(questions) == 1 else {})
    if missing := [question for question in questions if not answers.get(question, "").strip()]:
        raise Refusal(
            f"“{missing[0][:200]}” has no answer. Give `answers`, with a text for each question.",
            code="UNANSWERED",
        )
    return dataclasses.replace(given, answers={question: answers[question] for question in questions})
