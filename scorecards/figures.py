"""Adds sessions' outcomes up to a scorecard's figures. docs/guides/personas/scorecards.md defines each."""

import functools
import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scorecards import costs
from scorecards.outcomes import SessionOutcome

ENOUGH = 10  # sessions behind a figure
CONFIDENCE = 0.95
CAUTION = (
    "Different versions did different work, at different times and for different people. "
    "A difference here does not show that an edit caused it."
)


@dataclass(frozen=True)
class Rate:
    """A share of some sessions, with Wilson's interval."""

    count: int
    of: int
    share: float | None
    low: float | None
    high: float | None
    too_few: bool


@dataclass(frozen=True)
class Average:
    value: float | None
    of: int
    too_few: bool


@dataclass(frozen=True)
class Figures:
    sessions: int
    landed: int
    open: int
    landed_changes: int
    landed_rate: Rate
    first_check_rate: Rate
    review_rounds: Average
    step_ins: Average
    cost_usd: float | None
    cost_per_landed_usd: Average
    unpriced_models: list[str]
    working_s: Average
    seconds_to_land: Average


@dataclass(frozen=True)
class ScorecardRow(Figures):
    version: int
    model: str


@functools.lru_cache(maxsize=4096)
def _wilson(count: int, of: int) -> tuple[float, float]:
    from scipy.stats import binomtest  # slow to import, and large

    interval = binomtest(count, of).proportion_ci(CONFIDENCE, method="wilson")
    return float(interval.low), float(interval.high)


def _rate(count: int, among: Sequence[SessionOutcome]) -> Rate:
    """Sessions that share a worktree share its outcome, so they are one piece of evidence."""
    if not among:
        return Rate(0, 0, None, None, None, too_few=True)
    worktrees = len({one.record.worktree_id for one in among})
    scaled = count * worktrees / len(among)
    low, high = _wilson(math.floor(scaled), worktrees)[0], _wilson(math.ceil(scaled), worktrees)[1]
    return Rate(count, len(among), count / len(among), low, high, too_few=worktrees < ENOUGH)


def _mean(values: Iterable[float | None]) -> Average:
    known = [value for value in values if value is not None]
    return Average(statistics.fmean(known) if known else None, len(known), len(known) < ENOUGH)


def _median(values: Iterable[float | None]) -> Average:
    known = [value for value in values if value is not None]
    return Average(statistics.median(known) if known else None, len(known), len(known) < ENOUGH)


def of(outcomes: Sequence[SessionOutcome]) -> Figures:
    landable = [one for one in outcomes if one.could_land]
    landed = [one for one in landable if one.landed_at]
    checked = [one for one in landable if one.first_check_passed is not None]
    changes = len({one.record.worktree_id for one in landed})
    cost = costs.total(one.cost for one in outcomes)
    of_work = costs.total(one.cost_with_children for one in landable)
    each = round(of_work.usd / changes, 6) if changes and of_work.usd is not None else None
    return Figures(
        sessions=len(outcomes),
        landed=len(landed),
        open=sum(one.is_open for one in landable),
        landed_changes=changes,
        landed_rate=_rate(len(landed), landable),
        first_check_rate=_rate(sum(bool(one.first_check_passed) for one in checked), checked),
        review_rounds=_mean(one.review_rounds for one in outcomes),
        step_ins=_mean(one.step_ins for one in outcomes),
        cost_usd=cost.usd,
        cost_per_landed_usd=Average(each, changes, changes < ENOUGH),
        unpriced_models=sorted(cost.unpriced_models | of_work.unpriced_models),
        working_s=_median(one.working_s for one in outcomes),
        seconds_to_land=_median(one.seconds_to_land for one in landed),
    )


def rows(outcomes: Iterable[SessionOutcome]) -> list[ScorecardRow]:
    """One for each prompt version and model: the newest version first, and in it the model most used."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.record.prompt_version, outcome.model].append(outcome)
    found = [
        ScorecardRow(**vars(of(own)), version=version, model=model)
        for (version, model), own in groups.items()
    ]
    return sorted(found, key=lambda row: (-row.version, -row.sessions, row.model))
