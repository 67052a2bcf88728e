"""A schedule's times, held against a walk through every minute around a change of the clocks."""

import contextlib
import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.core.exceptions import ValidationError

from starters.schedules import times

MINUTE = timedelta(minutes=1)
# By an hour, at midnight, by half an hour, by two hours, and by a whole day.
CHANGES = [
    ("Europe/Berlin", "2026-03-29"),
    ("Europe/Berlin", "2026-10-25"),
    ("America/New_York", "2026-03-08"),
    ("America/New_York", "2026-11-01"),
    ("America/Santiago", "2025-09-07"),
    ("America/Santiago", "2025-04-06"),
    ("America/Havana", "2025-11-02"),
    ("Australia/Lord_Howe", "2025-10-05"),
    ("Australia/Lord_Howe", "2025-04-06"),
    ("Antarctica/Troll", "2026-03-29"),
    ("Antarctica/Troll", "2026-10-25"),
    ("Pacific/Apia", "2011-12-30"),
]


def walked(clock, minutes, hours):
    """The stated rule. `clock` is each minute, in UTC and on the wall."""
    if len(hours) == 24:
        return [moment for moment, wall in clock[1:] if wall.minute in minutes]
    found, latest = [], clock[0][1]
    for moment, wall in clock[1:]:
        is_due = False
        while latest < wall:
            latest += MINUTE
            is_due |= latest.minute in minutes and latest.hour in hours
        found += [moment] if is_due else []
    return found


@pytest.mark.parametrize(("zone", "day"), CHANGES)
def test_a_change_of_the_clocks_loses_no_time_and_repeats_none(zone, day):
    chance = random.Random(f"{zone} {day}")
    first = datetime.fromisoformat(day).replace(tzinfo=UTC) - timedelta(days=1)
    moments = [first + count * MINUTE for count in range(3 * 24 * 60)]
    clock = [(moment, moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None)) for moment in moments]
    for _ in range(15):
        minutes = chance.sample([0, 1, 15, 30, 45, 59], chance.randint(1, 3))
        hours = chance.choice([range(24), *[chance.sample([23, 0, 1, 2, 3, 12], n) for n in (1, 2, 4)]])
        cron = f"{','.join(map(str, minutes))} {','.join(map(str, hours))} * * *"
        expected = walked(clock, minutes, hours)
        assert times.next_times(cron, zone, first, len(expected)) == expected, cron
        # A server may come back at any moment, even in the second half of a repeated hour.
        for moment in moments[:: chance.randint(25, 45)]:
            later = [one for one in expected if one > moment]
            assert not later or times.next_time(cron, zone, moment + MINUTE / 7) == later[0], (cron, moment)


@pytest.mark.parametrize(
    "cron", ["", "* * * *", "* * * * * *", "61 * * * *", "0 0 30 2 *", "0 0 * * ٣", "@reboot"]
)
def test_what_is_no_cron_expression_is_refused(cron):
    with pytest.raises(ValidationError):
        times.check_cron(cron)


def test_any_expression_is_refused_or_has_times_and_words():
    chance = random.Random(18)
    terms = [
        *["*", "1", "2"] * 6,
        "0",
        "31",
        "*/2",
        "1-5",
        "5-1",
        "L",
        "LW",
        "5L",
        "1#5",
        "L/2",
        "1,L",
        "mon",
    ]
    terms += ["feb", "1/0", "-", ",", "1-1/3", "L,LW/2", "7", "1#2,5L", "*/99"]
    accepted = 0
    for _ in range(1500):
        cron = " ".join(chance.choices(terms, k=5))
        with contextlib.suppress(ValidationError):
            times.check_cron(cron)
            accepted += 1
            assert times.in_words(cron)
            assert times.next_time(cron, "Europe/Berlin", times.SOME_TIME) > times.SOME_TIME
    assert accepted > 100
