"""Keeps the schedules' times, and screens each trigger's deliveries apart, since a forge may hang."""

import contextlib
import functools
from concurrent.futures import Future
from datetime import datetime

from django.db.models import Min, QuerySet
from django.utils import timezone

from common.errors import NotFound
from core import changes, projects
from core.lanes import Lanes
from personas.models import TOPIC as PERSONAS_TOPIC
from starters import services, starting
from starters.models import STARTERS_TOPIC, Schedule, Start, Starter, Trigger
from starters.schedules import firing
from starters.triggers import fork_cards
from workflows.models import WORKFLOWS_TOPIC

IDLE_S = 3600.0
LONGEST_S = 60.0  # the wall clock may be set, and a laptop may sleep
BUSY_S = 1.0
MAX_SCREENING = 20  # triggers at once, since each holds a connection to the database


class ScheduleClock(changes.Reactor):
    topics = {STARTERS_TOPIC, changes.ACCESS, PERSONAS_TOPIC, WORKFLOWS_TOPIC}

    def __init__(self) -> None:
        super().__init__("schedule clock", self.tick, gather_s=0.5)

    def tick(self) -> float:
        stop_unrunnable()
        firing.fire_due(timezone.now())
        waiting = Start.objects.filter(state=Start.State.WAITING, trigger=None)
        advance_due(waiting)
        return _pause(waiting, Schedule.objects.aggregate(first=Min("next_at"))["first"])


class DeliveryScreener(changes.Reactor):
    topics = {STARTERS_TOPIC, projects.TOPIC}

    def __init__(self) -> None:
        super().__init__("delivery screener", self.tick, gather_s=0.1)
        self._lanes = Lanes("screener of a trigger's deliveries")
        self._busy: dict[int, Future[None]] = {}  # by trigger

    def tick(self) -> float:
        self._busy = {trigger_id: work for trigger_id, work in self._busy.items() if not work.done()}
        waiting = Start.objects.filter(state=Start.State.WAITING, schedule=None)
        due = waiting.filter(due_at__lte=timezone.now()).exclude(trigger__in=list(self._busy))
        for trigger_id in dict.fromkeys(due.order_by("due_at").values_list("trigger", flat=True)):
            if len(self._busy) < MAX_SCREENING:
                screen = functools.partial(advance_due, waiting.filter(trigger=trigger_id))
                self._busy[trigger_id] = self._lanes.run(trigger_id, "due", screen)
        fork_cards.withdraw_needless()
        return BUSY_S if self._busy else _pause(waiting)


def stop_unrunnable() -> None:
    problems: dict[object, str] = {}  # those of one maker share an answer
    for model in (Schedule, Trigger):
        enabled: QuerySet[Starter] = model.objects.filter(enabled=True).select_related("owner")
        for starter in enabled.defer("task"):
            alike = (model, starter.owner_id, starter.persona_id is None, starter.workflow_id is None)
            if alike not in problems:
                problems[alike] = services.problem(starter)
            if problems[alike]:
                with contextlib.suppress(NotFound):
                    services.stop_if_unrunnable(starter)


def advance_due(waiting: QuerySet[Start]) -> None:
    due = waiting.filter(due_at__lte=timezone.now()).select_related("schedule", "trigger")
    for start_id in list(due.order_by("created_at", "id").values_list("pk", flat=True)):
        if start := due.filter(pk=start_id).first():
            starting.advance(start, timezone.now())


def _pause(waiting: QuerySet[Start], next_time: datetime | None = None) -> float:
    moments = [moment for moment in (waiting.aggregate(first=Min("due_at"))["first"], next_time) if moment]
    return min(max((min(moments) - timezone.now()).total_seconds(), 0), LONGEST_S) if moments else IDLE_S
