"""Lays out a small chart of each figure over time. Positions are percentages of the plot."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from personas.models import PromptVersion
from scorecards import figures
from scorecards.columns import COLUMNS, Cell, Column, percent
from scorecards.outcomes import SessionOutcome

HOUR_S, DAY_S = 3600, 86_400
MONDAY_S = 4 * DAY_S  # the epoch was a Thursday
PERIODS = {"hour": HOUR_S, "day": DAY_S, "week": 7 * DAY_S, "four weeks": 28 * DAY_S, "13 weeks": 91 * DAY_S}
MAX_PERIODS = 16
MARGIN = 4
LABEL_WIDTH = 9


@dataclass(frozen=True)
class Point:
    """The sessions of one version that started in one period."""

    x: float
    y: float
    cell: Cell
    version: int
    since: int
    until: int
    top: float | None = None  # of a rate's interval
    bottom: float | None = None

    @property
    def day(self) -> datetime:
        return datetime.fromtimestamp(self.since, UTC)


@dataclass(frozen=True)
class EditMark:
    x: float
    version: PromptVersion
    is_labelled: bool  # the next one is far enough away


@dataclass(frozen=True)
class Plot:
    column: Column
    top: str
    points: list[Point]
    links: list[tuple[Point, Point]]


@dataclass(frozen=True)
class Chart:
    since: datetime
    until: datetime
    period: str
    edits: list[EditMark]
    plots: list[Plot]


@dataclass(frozen=True)
class Group:
    version: int
    since: int
    until: int
    x: float
    figures: figures.Figures


def of(outcomes: Sequence[SessionOutcome], versions: Sequence[PromptVersion]) -> Chart:
    """`versions` are oldest first. The chart runs from the first session to the last session or edit."""
    starts = [outcome.record.started_at for outcome in outcomes]
    since, until = min(starts), max([*starts, *(version.created_at for version in versions[-1:])])
    span_s = (until - since).total_seconds()
    period = next((name for name, size in PERIODS.items() if span_s <= size * MAX_PERIODS), "13 weeks")
    size = PERIODS[period]

    def x_of(moment: float) -> float:
        share = (moment - since.timestamp()) / span_s if span_s else 0.5
        return round(MARGIN + share * (100 - 2 * MARGIN), 2)

    members = defaultdict(list)
    for outcome in outcomes:
        moment = int(outcome.record.started_at.timestamp())
        members[outcome.record.prompt_version, moment - (moment - MONDAY_S) % size].append(outcome)
    groups = [
        Group(
            version,
            start,
            start + size,
            x_of(sum(one.record.started_at.timestamp() for one in own) / len(own)),
            figures.of(own),
        )
        for (version, start), own in sorted(members.items())
    ]
    shown = [(x_of(one.created_at.timestamp()), one) for one in versions if one.created_at >= since]
    following = [*(x for x, _ in shown[1:]), float("inf")]
    edits = [
        EditMark(x, one, after - x >= LABEL_WIDTH) for (x, one), after in zip(shown, following, strict=False)
    ]
    return Chart(since, until, period, edits, [_plot(column, groups) for column in COLUMNS])


def _plot(column: Column, groups: list[Group]) -> Plot:
    cells = [(group, column.cell(group.figures)) for group in groups]
    top = 1.0 if column.spelled is percent else max((cell.value or 0 for _, cell in cells), default=0) or 1.0

    def y_of(value: float) -> float:
        return round(100 - 100 * value / top, 2)

    points = [
        Point(
            group.x,
            y_of(cell.value),
            cell,
            group.version,
            group.since,
            group.until,
            *map(y_of, reversed(cell.interval or ())),
        )
        for group, cell in cells
        if cell.value is not None
    ]
    links = [(one, after) for one, after in itertools.pairwise(points) if one.version == after.version]
    return Plot(column, column.spelled(top), points, links)
