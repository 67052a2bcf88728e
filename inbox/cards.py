"""Puts cards in the inbox and takes them out. Any app above this one may have its own kinds."""

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from claude_code.transcript.messages import readable
from common.errors import Conflict, NotFound, Refusal
from core import audit, changes, kept_queries, roles
from inbox.models import INBOX_TOPIC, Card
from sessions_app import privacy
from sessions_app.models import SESSIONS_TOPIC, Session

State = Card.State


@dataclass(frozen=True)
class Action:
    """A button. One with a `link` opens that console path, and leaves the card where it is."""

    id: str
    label: str
    tone: Literal["primary", "plain", "danger"] = "plain"
    asks: str = ""  # the label of a text field, whose value arrives as the answer's message
    link: str = ""
    needs: str = ""  # an entitlement, without which it is not offered
    also_for: int | None = None  # a user who does not need that


@dataclass(frozen=True)
class Answer:
    decision: str  # an action's id
    message: str = ""
    answers: Mapping[str, str] = field(default_factory=dict)  # by question


@dataclass(frozen=True)
class Kind:
    """Either function may raise a Refusal, which keeps the card."""

    name: str
    # Runs once, in the transaction that closes the card.
    act: Callable[[audit.Actor, Card, Answer], None] | None = None
    # Runs first, outside any transaction, so it may wait. It returns the answer to keep.
    check: Callable[[Card, Answer], Answer] | None = None


kinds: dict[str, Kind] = {}  # set in commander_site.wiring
answer_listeners: list[Callable[[Card], None]] = []  # told of a person's answer; set there too


def pending() -> QuerySet[Card]:
    return Card.objects.filter(state=State.PENDING)


any_pending = kept_queries.any_of(pending)


def holds() -> dict[int, str]:
    """For each held session, the reason on its oldest card."""
    if not any_pending():
        return {}
    holding = pending().exclude(hold="").order_by("-id").values_list("session_id", "held_ids", "hold")
    return {session_id: reason for own, more, reason in holding for session_id in (own, *more) if session_id}


def group_of(session: Session, *asked: object) -> str:
    """The `group` of a card that asks this, in the session's project, on its host and under its confinement.

    It is keyed, since viewers get it and must not be able to test guesses at a masked secret.
    """
    launch = session.last_launch
    facts = json.dumps(
        [session.project_id, launch.host_id, launch.sandbox, launch.dangerous, *asked], sort_keys=True
    )
    return salted_hmac("inbox.card.group", facts, algorithm="sha256").hexdigest()


def show(
    *,
    kind: str,
    key: str,
    title: str,
    summary: str = "",
    actions: Sequence[Action] = (),
    session: Session | None = None,
    hold: str = "",
    outlives_launch: bool = False,
    details: Mapping[str, Any] | None = None,
    group: str = "",
    rule: str = "",
    notify: bool = True,
) -> Card:
    """Does nothing while a card of this kind and key is pending.

    `hold` makes the session `waiting`, for that reason. `title` and `summary` leave the machine in
    notifications, so secrets in them are masked. `details` has the shape of `DetailsSerializer`.
    """
    if shown := pending().filter(kind=kind, key=key).first():
        return shown
    try:
        with transaction.atomic():
            card = Card.objects.create(
                kind=kind,
                key=key,
                title=readable(title, 200),
                summary=readable(summary, 300),
                actions=[dataclasses.asdict(action) for action in actions],
                session=session,
                launch_id=session.launch_id if session and not outlives_launch else None,
                hold=hold,
                group=group,
                rule=rule,
                details=dict(details or {}),
                is_notified=not notify,
            )
    except IntegrityError:
        if shown := Card.objects.filter(kind=kind, key=key).last():
            return shown
        raise
    _announce(card)
    return card


def keep_current(*, kind: str, key: str, title: str, summary: str, actions: Sequence[Action]) -> None:
    """Like `show`, but a pending card takes the new words and actions. Nobody is notified again."""
    card = show(kind=kind, key=key, title=title, summary=summary, actions=actions)
    offered = [dataclasses.asdict(action) for action in actions]
    current = {"title": readable(title, 200), "summary": readable(summary, 300), "actions": offered}
    if any(getattr(card, name) != value for name, value in current.items()):
        pending().filter(pk=card.pk).update(**current)
        _announce(card)


def address(card: Card, *, user_ids: list[int] | None = None, held_ids: Sequence[int] = ()) -> None:
    """Says whom a card is for, and which more sessions it holds. For a new card, do so in its transaction."""
    if (card.user_ids, card.held_ids) != (user_ids, list(held_ids)):
        pending().filter(pk=card.pk).update(user_ids=user_ids, held_ids=list(held_ids))
        _announce(card)


def withdraw(*, kind: str, key: str) -> None:
    """For a card whose cause has passed."""
    for card in pending().filter(kind=kind, key=key):
        close(card)


def close(card: Card, *, by: audit.Actor = "", answer: Answer | None = None) -> bool:
    """False if something else closed it first. Its details go, since they may hold a file's content."""
    is_first = (
        pending()
        .filter(pk=card.pk)
        .update(
            state=State.ANSWERED if answer else State.WITHDRAWN,
            answer=dataclasses.asdict(answer) if answer else {},
            answered_by=audit.name_of(by),
            closed_at=timezone.now(),
            details={},
        )
    )
    if is_first:
        _announce(card)
    return bool(is_first)


def entitlement_for(action: Mapping[str, Any], someone: object) -> str:
    """What this person needs for a card's stored action, beyond the right to answer cards."""
    is_excused = isinstance(someone, User) and someone.pk == action.get("also_for")
    return "" if is_excused else action.get("needs", "")


def answer(*, actor: audit.Actor, card_id: int, given: Answer) -> Card:
    card = Card.objects.select_related("session").filter(pk=card_id).first()
    if card is None:
        raise NotFound("There is no such card. Its session may have been deleted.")
    if card.state != State.PENDING:
        raise too_late(card)
    if card.session:
        privacy.require_may_steer(actor, card.session)
    offered = [action["id"] for action in card.actions if not action["link"]]
    if given.decision not in offered:
        advice = f"Choose one of: {', '.join(offered)}." if offered else "It cannot be answered from here."
        raise Refusal(f"This card does not offer {given.decision!r}. {advice}", code="NOT_OFFERED")
    for action in card.actions:
        if action["id"] == given.decision and (needs := entitlement_for(action, actor)):
            roles.require(actor, needs, f"answer this with {action['label']}")
    kind = kinds.get(card.kind, Kind(card.kind))
    if kind.check:
        given = kind.check(card, given)
    with transaction.atomic():
        if not close(card, by=actor, answer=given):
            raise too_late(card)
        if kind.act:
            kind.act(actor, card, given)
        record_answer(actor, card, given)
    return Card.objects.get(pk=card.pk)


def record_answer(actor: audit.Actor, card: Card, given: Answer) -> None:
    for listener in answer_listeners:
        listener(card)
    said = given.message or "; ".join(given.answers.values())
    audit.record(
        actor,
        "approval.answer",
        card,
        decision=given.decision,
        session=card.session_id,
        summary=card.summary,
        message=readable(said, 1000),
    )


def too_late(card: Card) -> Conflict:
    now = Card.objects.filter(pk=card.pk).first()
    if now and now.state == State.ANSWERED:
        decision = now.answer["decision"]
        return Conflict(
            f"This was already answered by {now.answered_by} ({decision.replace('_', ' ')}).",
            code="ALREADY_ANSWERED",
            answered_by=now.answered_by,
            decision=decision,
        )
    return Conflict("This no longer needs an answer.", code="ALREADY_ANSWERED")


def _announce(card: Card) -> None:
    changes.announce(*([INBOX_TOPIC, SESSIONS_TOPIC] if card.hold else [INBOX_TOPIC]))
