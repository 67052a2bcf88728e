"""The card of a paused session: raise the cap, or stop."""

import contextlib
from uuid import UUID

from django.db import transaction
from rest_framework.exceptions import ValidationError

from automation.budgets import counting, limits, raising
from automation.caps.verdicts import REACHED, Pause, dollars
from common.errors import NotFound, Refusal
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
stopping: set[UUID | None] = set()


def show(session: Session, pause: Pause) -> None:
    if session.is_evaluation:  # its report says why the run was lost
        return
    key = f"{session.launch_id}:{pause.cause}:{session.budget_usd}" + (
        "" if pause.has_only_cap else ":budget"
    )
    if cards.pending().filter(kind=KIND, key=key).exists():
        return
    with transaction.atomic():
        unchanged = Session.objects.filter(
            pk=session.pk, status=Session.Status.RUNNING, budget_usd=session.budget_usd
        )
        if not unchanged.select_for_update(no_key=True).exists() or session.launch_id in stopping:
            return
        withdraw(session)
        is_reached = pause.cause == REACHED
        limit = "cap" if pause.has_only_cap else "budget"
        ways_on = [RAISE] if is_reached else [UNCAP] if pause.has_only_cap else []
        if session.budget_usd is not None:
            ways_on = [raising.offered(action, limits.of_cap(session)) for action in ways_on]
        cards.show(
            kind=KIND,
            key=key,
            session=session,
            hold=HOLD,
            title="Raise the cap, or stop" if is_reached else f"The {limit} cannot be enforced",
            summary=pause.explanation,
            actions=[*ways_on, STOP],
        )


def withdraw(session: Session) -> None:
    for card in cards.pending().filter(kind=KIND, session=session):
        cards.close(card)


def is_at_cap(card: Card) -> bool:
    """Whether the card says that its session's present cap is reached."""
    return bool(card.session and card.key.endswith(f":{REACHED}:{card.session.budget_usd}"))


def check(card: Card, given: Answer) -> Answer:
    if given.decision != RAISE.id or card.session is None:
        return given
    spent = 0.0 if card.session.budget_usd is None else counting.spent(limits.of_cap(card.session))
    return Answer(RAISE.id, str(amount_above(spent, given, "cap")))


def amount_above(spent: float, given: Answer, limit: str) -> float:
    try:
        amount: float | None = BudgetField().run_validation(given.message.strip().removeprefix("$"))
    except ValidationError:
        amount = None
    if amount is None or amount <= spent:
        raise Refusal(
            f"Give the new {limit} as a number of dollars, above the {dollars(spent)} already spent."
        )
    return amount


def act(actor: audit.Actor, card: Card, given: Answer) -> None:
    session = card.session
    assert session is not None
    if given.decision == STOP.id:
        stop_on_commit(actor, [session, *Session.objects.filter(pk__in=card.held_ids)])
    else:
        set_cap(actor, session, float(given.message) if given.decision == RAISE.id else None)


def set_cap(actor: audit.Actor, session: Session, usd: float | None) -> None:
    """Not through `services.change`: whoever has the session's lock may be waiting for this transaction."""
    Session.objects.filter(pk=session.pk).update(budget_usd=usd)
    audit.record(actor, "session.change", session, fields=["budget_usd"], budget_usd=usd)
    changes.announce(SESSIONS_TOPIC)


def stop_on_commit(actor: audit.Actor, sessions: list[Session]) -> None:
    stopping.update(session.launch_id for session in sessions)
    transaction.on_commit(lambda: _stop(actor, sessions))


def _stop(actor: audit.Actor, sessions: list[Session]) -> None:
    """One that cannot be stopped yet does not keep the others from it."""
    refusals = []
    try:
        for session in sessions:
            try:
                with contextlib.suppress(NotFound):
                    ending.stop(actor=actor, session_id=session.pk)
            except Refusal as refusal:
                refusals.append(refusal)
    finally:
        stopping.difference_update(session.launch_id for session in sessions)
    if refusals:
        raise refusals[0]
