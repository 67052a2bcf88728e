"""Days and calendar months."""

from datetime import datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from automation.budgets.models import Budget


class Bounds(NamedTuple):
    """A period's first moment, and that of the next."""

    start: datetime
    end: datetime


def around(moment: datetime, period: str, zone: ZoneInfo) -> Bounds:
    first = moment.astimezone(zone).date()
    following = first + timedelta(days=1)
    if period == Budget.Period.MONTHLY:
        first = first.replace(day=1)
        following = (first + timedelta(days=31)).replace(day=1)
    return Bounds(datetime.combine(first, time(), zone), datetime.combine(following, time(), zone))
