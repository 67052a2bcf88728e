"""The card of a paused session: raise the cap, or stop."""

from uuid import UUID

from django.db import transaction
from rest_framework.exceptions import ValidationError

from automation import meters
from automation.caps.verdicts import REACHED, Pause, dollars
from common.errors import Refusal
from core import audit, changes
from inbox import cards
from inbox.cards import Action, Answer
from inbox.models import Card
from personas.api.serializers import BudgetField
from sessions_app.launch import ending
from sessions_app.models import SESSIONS_TOPIC, Session

KIND = "cap"
HOLD = "spend cap"
RAISE = Action("raise", "Raise", "primary", asks="New cap in USD")
UNCAP = Action("uncap", "Go on without a cap")
STOP = Action("stop", "Stop", "danger")

# Launches whose card was answered with Stop. They stay paused until they end, and nobody is asked again.
_stopping: set[UUID | None] = set()


def show(session: Session, pause: Pause) -> None:
    key = f"{session.launch_id}:{pause.cause}:{session.budget_usd}"
    if cards.pending().filter(kind=KIND, key=key).exists():
        return
    with transaction.atomic():
        unchanged = Session.objects.filter(
            pk=session.pk, status=Session.Status.RUNNING, budget_usd=session.budget_usd
        )
        if not unchanged.select_for_update(no_key=True).exists() or session.launch_id in _stopping:
            return
        withdraw(session)
        is_reached = pause.cause == REACHED
        cards.show(
            kind=KIND,
            key=key,
            session=session,
            hold=HOLD,
            title="Raise the cap, or stop" if is_reached else "The cap cannot be enforced",
            summary=pause.explanation,
            actions=[RAISE if is_reached else UNCAP, STOP],
        )


def withdraw(session: Session) -> None:
    for card in cards.pending().filter(kind=KIND, session=session):
        cards.close(card)


def check(card: Card, given: Answer) -> Answer:
    if given.decision != RAISE.id or card.session is None:
        return given
    spent = meters.spend_of(card.session).usd
    try:
        amount = BudgetField().run_validation(given.message.strip().removeprefix("$"))
    except ValidationError:
        amount = None
    if amount is None or amount <= spent:
        raise Refusal(f"Give the new cap as a number of dollars, above the {dollars(spent)} already spent.")
    return Answer(RAISE.id, str(amount))


def act(actor: audit.Actor, card: Card, given: Answer) -> None:
    session = card.session
    assert session is not None
    if given.decision == STOP.id:
        _stopping.add(card.launch_id)
        transaction.on_commit(lambda: _stop(actor, card, session))
        return
    # Not through `services.change`: whoever has the session's lock may be waiting for this transaction.
    budget = float(given.message) if given.decision == RAISE.id else None
    Session.objects.filter(pk=session.pk).update(budget_usd=budget)
    audit.record(actor, "session.change", session, fields=["budget_usd"], budget_usd=budget)
    changes.announce(SESSIONS_TOPIC)


def _stop(actor: audit.Actor, card: Card, session: Session) -> None:
    try:
        ending.stop(actor=actor, session_id=session.pk)
    finally:
        _stopping.discard(card.launch_id)
