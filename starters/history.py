"""Writes a schedule's history, and a trigger's log of deliveries."""

from typing import Any

from django.db.models import Q
from django.utils import timezone

from core import changes
from starters.models import STARTERS_TOPIC, Start

KEPT = 500

State = Start.State


class NotStarted(Exception):
    """A start is decided, and starts nothing. The message says why."""

    def __init__(self, detail: str, state: Start.State = State.IGNORED) -> None:
        super().__init__(detail)
        self.state = state


def add(start: Start) -> Start:
    """Saves a start, and drops the oldest. A delivery that began work stays, so that a replay is known."""
    start.save()
    needed = Q(state__in=Start.UNDECIDED) | Start.working_after(timezone.now())
    spare = start.starter.starts.exclude(state=State.STARTED) if start.trigger else start.starter.starts.all()
    if old := list(spare.values_list("pk", flat=True)[KEPT:]):
        Start.objects.filter(pk__in=old).exclude(needed).delete()
    changes.announce(STARTERS_TOPIC)
    return start


def decide(start: Start, state: Start.State, detail: str = "", **fields: Any) -> bool:
    """Ends an undecided start. It gives False if something else has done that first."""
    if state != State.STARTED:
        fields["admitted_at"] = None
    undecided = Start.objects.filter(pk=start.pk, state__in=Start.UNDECIDED)
    changes.announce(STARTERS_TOPIC)
    return bool(undecided.update(state=state, detail=detail, payload={}, **fields))


def update(start: Start, **fields: Any) -> None:
    """Changes an undecided start."""
    Start.objects.filter(pk=start.pk, state__in=Start.UNDECIDED).update(**fields)
    changes.announce(STARTERS_TOPIC)
