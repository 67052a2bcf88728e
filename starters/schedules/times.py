"""The times of a cron expression in a time zone. Nothing here reads a clock."""

import functools
import itertools
import zoneinfo
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from cronsim import CronSim, CronSimError
from django.core.exceptions import ValidationError

SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
FIELDS = "Give a minute, an hour, a day of the month, a month and a day of the week, such as 0 3 * * 1-5."
SOME_TIME = datetime(2025, 1, 1, tzinfo=UTC)

_zones = functools.cache(zoneinfo.available_timezones)


def check_zone(name: str) -> None:
    if name not in _zones():
        raise ValidationError("This is not a time zone's name. Give one such as Europe/Berlin or UTC.")


def check_cron(cron: str) -> None:
    if len(_expanded(cron).split()) != 5 or not cron.isascii():
        raise ValidationError(f"A cron expression has five fields. {FIELDS}")
    try:
        first = next_time(cron, "UTC", SOME_TIME)
    except CronSimError as error:
        raise ValidationError(f"{error}. {FIELDS}") from None
    if first is None:
        raise ValidationError("No date fits this cron expression. Check its days and its month.")


def in_words(cron: str) -> str:
    return _simulated(cron, SOME_TIME).explain()


def next_time(cron: str, zone: str, after: datetime) -> datetime | None:
    return next(times(cron, zone, after), None)


def next_times(cron: str, zone: str, after: datetime, count: int) -> list[datetime]:
    return list(itertools.islice(times(cron, zone, after), count))


def times(cron: str, zone: str, after: datetime) -> Iterator[datetime]:
    """Each later time, in UTC.

    An expression for every hour keeps its pace through a clock change. Of any other, a time that the
    clocks skip comes when they jump, and one that they repeat comes the first time only.
    """
    local = after.astimezone(zoneinfo.ZoneInfo(zone))
    on_the_wall = _simulated(cron, local.replace(tzinfo=None))
    if len(on_the_wall.hours) == 24:
        # Given one minute, cronsim jumps to it, and loses one where the clocks change by half an hour.
        minutes = CronSim(f"* * {_expanded(cron).split(maxsplit=2)[2]}", local)
        moments = (moment.astimezone(UTC) for moment in minutes if moment.minute in on_the_wall.minutes)
    else:
        moments = (_first_reached(wall.replace(tzinfo=local.tzinfo)) for wall in on_the_wall)
    for moment in moments:
        if moment > after:  # in a repeated hour, a later time on the wall may have passed already
            yield (after := moment)


def _first_reached(local: datetime) -> datetime:
    """The first moment at which the clocks show this time, or a later one."""
    while local.astimezone(UTC).astimezone(local.tzinfo) != local:
        local += timedelta(minutes=1)
    return local.astimezone(UTC)


def _simulated(cron: str, start: datetime) -> CronSim:
    return CronSim(_expanded(cron), start)


def _expanded(cron: str) -> str:
    return SHORTHANDS.get(cron.lower(), cron)
