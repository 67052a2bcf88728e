"""The one card for all the sessions that a budget has paused, and the warning that comes before it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from django.db import transaction
from django.utils import timezone

from automation.budgets import counting, limits, raising, services, shared
from automation.budgets.limits import Limit, Source, Whose
from automation.budgets.models import WARN_FROM, Budget
from automation.caps import cap_cards, verdicts
from automation.caps.verdicts import dollars
from common.errors import Conflict
from core import audit
from inbox import cards
from inbox.cards import Action, Answer
from inbox.models import Card
from sessions_app.models import Launch, Session, SharedBudget

KIND, WARNING_KIND = "budget", "budget_warning"
RAISE = Action("raise", "Raise", "primary", asks="New budget in USD")
STOP = Action("stop", "Stop its agents", "danger")
DISMISS = Action("dismiss", "Dismiss")
SEE_USAGE = Action("usage", "See usage", link="/usage")


def key_of(limit: Limit) -> str:
    """A new amount or a new period has a new card, so an answer from a stale page changes nothing."""
    return f"{limit.source}:{limit.id}:{limit.usd}:{limit.scope.since}"


def show_paused(paused: Mapping[int, Limit]) -> None:
    """Makes the cards agree with the limit at which each session is paused."""
    by_key: dict[str, list[int]] = defaultdict(list)
    asked = Session.objects.filter(pk__in=paused, status=Session.Status.RUNNING, launch__stop_wanted_by="")
    for session_id in asked.filter(is_evaluation=False).order_by("pk").values_list("pk", flat=True):
        by_key[key_of(paused[session_id])].append(session_id)
    shown = {card.key: card for card in cards.pending().filter(kind=KIND)}
    of_caps = cards.pending().filter(kind=cap_cards.KIND, launch__state=Launch.State.RUNNING)
    for card in of_caps.select_related("session"):  # such a card holds its session's descendants too
        if cap_cards.is_at_cap(card) and card.session:
            cards.address(card, held_ids=by_key.pop(key_of(limits.of_cap(card.session)), []))
    for key, session_ids in by_key.items():
        if key not in shown or shown[key].held_ids != session_ids:
            _show(paused[session_ids[0]], session_ids)
    for key in shown.keys() - by_key.keys():
        cards.close(shown[key])


def _show(limit: Limit, session_ids: list[int]) -> None:
    spent = counting.spent(limit)
    with transaction.atomic():
        stored = limits.current(limit.source, limit.id)
        held = Session.objects.filter(pk__in=session_ids, status=Session.Status.RUNNING)
        held = held.exclude(launch__in=list(cap_cards.stopping))
        owners = dict(held.order_by("pk").values_list("pk", "owner"))
        if stored is None or key_of(stored) != key_of(limit) or not owners:
            return
        card = cards.show(
            kind=KIND,
            key=key_of(limit),
            hold=cap_cards.HOLD,
            title=f"The {limit.name} is spent",
            summary=f"{dollars(spent)} of {dollars(limit.usd)}. Its agents are paused until {_until(limit)}.",
            actions=[raising.offered(RAISE, limit), STOP],
        )
        is_for_all = not all(owners.values())  # as any card of a session with no owner is
        concerned = None if is_for_all else _concerned(limit, owners.values())
        cards.address(card, user_ids=concerned, held_ids=list(owners))
        if limit.source is Source.PERIODIC:
            cards.withdraw(kind=WARNING_KIND, key=_warning_key(limit))


def _until(limit: Limit) -> str:
    if limit.resets_at is None:
        return "it is raised"
    return f"{verdicts.moment(limit.resets_at)}, or until an admin raises it"


def _concerned(limit: Limit, owners: Iterable[int | None] = ()) -> list[int]:
    """Whom a card is for, besides the admins: those whose sessions have drawn on the budget in its period."""
    if limit.scope.whose is Whose.PERSON:
        return [limit.scope.id]
    if limit.source is Source.PERIODIC:
        owners = [*owners, *counting.people(limit.scope)]
    return sorted(set(filter(None, owners)))


def check(card: Card, given: Answer) -> Answer:
    if given.decision != RAISE.id:
        return given
    with transaction.atomic():
        limit = _limit_of(card)
    return Answer(RAISE.id, str(cap_cards.amount_above(counting.spent(limit), given, "budget")))


def act(actor: audit.Actor, card: Card, given: Answer) -> None:
    limit = _limit_of(card)
    if given.decision == STOP.id:
        held = Session.objects.filter(pk__in=card.held_ids, status=Session.Status.RUNNING)
        cap_cards.stop_on_commit(actor, list(held))
    elif limit.source is Source.CAP:
        cap_cards.set_cap(actor, Session.objects.get(pk=limit.id), float(given.message))
    elif limit.source is Source.SHARED:
        shared.change(actor=actor, budget=SharedBudget.objects.get(pk=limit.id), usd=float(given.message))
    else:
        budget = Budget.objects.get(pk=limit.id)
        budget.usd = float(given.message)
        services.save(actor=actor, budget=budget)


def _limit_of(card: Card) -> Limit:
    source, row_id, *_ = card.key.split(":")
    limit = limits.current(source, int(row_id))
    if limit is None or key_of(limit) != card.key:
        raise Conflict("This budget has changed since the card was shown.", code="ALREADY_ANSWERED")
    return limit


def _warning_key(limit: Limit) -> str:
    return f"{limit.id}:{limit.scope.since}"


def warn(periodic: Collection[Limit]) -> set[str]:
    """Warns once of each budget that has reached 80%. Returns the keys of those that are there."""
    spent = counting.by_scope([limit.scope for limit in periodic])
    near = [
        limit for limit in periodic if spent[limit.scope] >= round(WARN_FROM * limit.usd, 6) and limit.usd
    ]
    for limit in near:
        unwarned = Budget.objects.filter(pk=limit.id, warned_at__lt=limit.scope.since)
        if not unwarned.exists():
            continue
        concerned, usd = _concerned(limit), spent[limit.scope]
        with transaction.atomic():
            is_first = unwarned.update(warned_at=int(timezone.now().timestamp()))
            if is_first and not cards.pending().filter(kind=KIND, key=key_of(limit)).exists():
                card = cards.show(
                    kind=WARNING_KIND,
                    key=_warning_key(limit),
                    title=f"The {limit.name} has reached {WARN_FROM:.0%}",
                    summary=f"{dollars(usd)} of {dollars(limit.usd)}. "
                    f"Once it is spent, its agents pause until {_until(limit)}.",
                    actions=[DISMISS, SEE_USAGE],
                )
                cards.address(card, user_ids=concerned)
    return set(map(_warning_key, near))


def keep_warnings_current(periodic: Collection[Limit]) -> None:
    """Also takes back a warning whose period is over, or whose budget was raised or removed."""
    shown = list(cards.pending().filter(kind=WARNING_KIND))  # first, so that a hook's new one stays
    standing = warn(periodic)
    for card in shown:
        if card.key not in standing:
            cards.close(card)
