"""Logs a request to a trigger's address. It asks no forge and no host, so its sender is answered at once."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q

from common.errors import NotFound, Refusal, TooLarge
from core import changes, sealing
from forges.forge import name_of
from starters import history, services
from starters.models import STARTERS_TOPIC, Start, Trigger
from starters.triggers import events, signatures
from starters.triggers.filters import Filter

MAX_BODY_BYTES = 2 << 20
MAX_UNDECIDED = 200
HOUR = timedelta(hours=1)
SAME_POST_WITHIN = timedelta(minutes=10)
ID_HEADERS = ("X-GitHub-Delivery", "X-Gitea-Delivery", "Idempotency-Key")

State = Start.State


class WrongSecret(Refusal):
    status = 401
    code = "WRONG_SECRET"


@dataclass(frozen=True)
class Receipt:
    start: Start
    is_repeat: bool = False
    retry_after_s: int = 0  # if the rate limit has refused it


def check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise TooLarge(f"A delivery is larger than the limit of {MAX_BODY_BYTES >> 20} MB.")


def receive(*, address: str, headers: Mapping[str, str], body: bytes, now: datetime) -> Receipt:
    trigger = Trigger.objects.filter(address=address).first()
    if trigger is None:
        raise NotFound("No trigger has this address.")
    proof = signatures.prove(sealing.unseal(trigger, "secret_enc"), headers, body)
    if proof is None:
        _note_wrong_secret(trigger, now)
        raise WrongSecret(
            "The request does not prove the trigger's secret. Sign its body in X-Hub-Signature-256, "
            "or send `Authorization: Bearer <secret>`."
        )
    event = events.parse(headers, proof.payload, is_signed=proof.is_signed)
    delivery_id = name_of(next(filter(None, map(headers.get, ID_HEADERS)), ""))[:255]
    start = Start(event=str(event), sender=event.sender, number=event.number, url=event.url)
    start.digest, start.delivery_id, start.created_at, start.due_at = proof.digest, delivery_id, now, now
    with transaction.atomic():
        start.trigger = trigger = services.locked(trigger)
        if earlier := _earlier(trigger, start, can_be_replayed=proof.is_signed or event.is_from_forge):
            if earlier.state not in Start.REPEATABLE:
                trigger.starts.filter(pk=earlier.pk).update(repeats=F("repeats") + 1)
                changes.announce(STARTERS_TOPIC)
                return Receipt(earlier, is_repeat=True)
            start.pk, start.repeats = earlier.pk, earlier.repeats + 1
        retry_after_s = _judge(trigger, start, event)
        return Receipt(history.add(start), retry_after_s=retry_after_s)


def full_for_s(trigger: Trigger, now: datetime) -> int:
    """How long its rate limit lets nothing more start."""
    recent = trigger.starts.filter(admitted_at__gt=now - HOUR).order_by("-admitted_at")
    decisive = recent.values_list("admitted_at", flat=True)[trigger.max_per_hour - 1 :].first()
    return math.ceil((decisive + HOUR - now).total_seconds()) if decisive else 0


def limit_reached(trigger: Trigger) -> str:
    return f"The trigger has reached its limit of {trigger.max_per_hour} an hour. Deliver it again later."


def _note_wrong_secret(trigger: Trigger, now: datetime) -> None:
    """A stranger can cause one write a minute, and no line of the log."""
    if trigger.wrong_secret_at is None or now - trigger.wrong_secret_at > timedelta(minutes=1):
        Trigger.objects.filter(pk=trigger.pk).update(wrong_secret_at=now)
        changes.announce(STARTERS_TOPIC)


def _earlier(trigger: Trigger, start: Start, *, can_be_replayed: bool) -> Start | None:
    """The same delivery. No signature covers a delivery's id, so a signed one is known by its body."""
    same = Q(delivery_id=start.delivery_id) if start.delivery_id else Q(pk__in=[])
    if can_be_replayed:
        same |= Q(digest=start.digest)
    elif not start.delivery_id:
        same |= Q(digest=start.digest, created_at__gt=start.created_at - SAME_POST_WITHIN)
    found = trigger.starts.filter(same)
    return found.exclude(state__in=Start.REPEATABLE).first() or found.first()


def _judge(trigger: Trigger, start: Start, event: events.Event) -> int:
    """Decides what can be decided at once. Gives the seconds to wait, if a limit has refused it."""
    if objection := Filter.of(trigger.filter).objection(event):
        start.state, start.detail = State.IGNORED, objection
    elif (problem := services.problem(trigger)) or not trigger.enabled:
        start.state, start.detail = State.REFUSED, problem or "The trigger is switched off."
    elif wait_s := full_for_s(trigger, start.created_at):
        start.state, start.detail = State.REFUSED, limit_reached(trigger)
        return wait_s
    elif trigger.starts.filter(state=State.WAITING).count() >= MAX_UNDECIDED:
        start.state, start.detail = State.REFUSED, f"{MAX_UNDECIDED} deliveries wait, which is the limit."
        return 60
    else:
        start.payload, start.commit = event.stored(), event.commit
        # A forge's counts only once its sender is known, so that strangers cannot use the limit up.
        start.admitted_at = None if event.is_from_forge else start.created_at
    return 0
