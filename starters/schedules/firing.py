"""Adds a schedule's starts to its history: when its time has come, and when a person asks."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from common.errors import Conflict
from core import audit
from starters import history, services
from starters.models import Schedule, Start
from starters.schedules import times

LATE_AFTER = timedelta(minutes=2)
LATE_ONES_APART = timedelta(seconds=30)
STILL_GOING = "The work of an earlier time was still going."


def fire_due(now: datetime) -> None:
    """Gives each schedule whose time has come one start, however many of its times have passed."""
    late_ones = 0
    for schedule_id in list(Schedule.objects.filter(next_at__lte=now).values_list("pk", flat=True)):
        with transaction.atomic():
            schedule = Schedule.objects.select_for_update().filter(pk=schedule_id, next_at__lte=now).first()
            if schedule is None or schedule.next_at is None:
                continue
            start = Start(schedule=schedule, event="time", created_at=now, due_at=now)
            if _is_going(schedule, now):
                start.state, start.detail = Start.State.SKIPPED, STILL_GOING
            elif now - schedule.next_at > LATE_AFTER:
                start.event, start.due_at = "late", now + late_ones * LATE_ONES_APART
                late_ones += 1
            schedule.next_at = times.next_time(schedule.cron, schedule.timezone, now)
            schedule.save(update_fields=["next_at"])
            history.add(start)


@transaction.atomic
def run_now(*, actor: User, schedule: Schedule, now: datetime) -> Start:
    """Starts its work once, even while it is off. Its next time stays."""
    schedule = services.locked(schedule)
    services.require_maker(actor, schedule)
    services.require_runnable(schedule)
    if _is_going(schedule, now):
        raise Conflict("Its last work is still going. Wait for that, or stop it.", code="STILL_GOING")
    audit.record(actor, "schedule.run", schedule)
    return history.add(Start(schedule=schedule, event="manual", sender=audit.name_of(actor)))


def _is_going(schedule: Schedule, now: datetime) -> bool:
    return schedule.starts.filter(Q(state__in=Start.UNDECIDED) | Start.working_after(now)).exists()
