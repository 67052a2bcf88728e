"""How the scorecard's page names, defines and shows each figure, and which sessions it opens."""

from collections.abc import Callable
from dataclasses import dataclass

from scorecards.figures import Average, Figures, Rate
from scorecards.outcomes import SessionOutcome

NOTHING = "–"


def percent(share: float) -> str:
    return f"{share:.0%}"


def decimal(number: float) -> str:
    return f"{number:.1f}"


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.3f}"


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.{0 if seconds >= 10 * size else 1}f} {unit}"
    return f"{seconds:.0f} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True)
class Cell:
    """One figure, as it is shown."""

    value: float | None
    text: str
    notes: list[str]
    too_few: bool = False
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    definition: str
    cell: Callable[[Figures], Cell]
    has: Callable[[SessionOutcome], bool]  # whether the figure rests on this session
    spelled: Callable[[float], str] = decimal


def _rate(rate: Rate, *notes: str) -> Cell:
    if rate.share is None or rate.low is None or rate.high is None:
        return Cell(None, NOTHING, [])
    facts = [
        f"{rate.count:,} of {rate.of:,} · {rate.low * 100:.0f}–{percent(rate.high)}",
        *filter(None, notes),
    ]
    return Cell(rate.share, percent(rate.share), facts, rate.too_few, (rate.low, rate.high))


def _average(average: Average, spelled: Callable[[float], str], noun: str, *notes: str) -> Cell:
    if average.value is None:
        return Cell(None, NOTHING, [])
    return Cell(average.value, spelled(average.value), [counted(average.of, noun), *notes], average.too_few)


def _sessions(figures: Figures) -> Cell:
    cost = "no price" if figures.cost_usd is None else f"{dollars(figures.cost_usd)} in all"
    return Cell(figures.sessions, f"{figures.sessions:,}", [cost])


def _cost(figures: Figures) -> Cell:
    if figures.cost_per_landed_usd.value is None and figures.landed:
        return Cell(None, NOTHING, ["a model has no price"])
    return _average(figures.cost_per_landed_usd, dollars, "change")


def _time(figures: Figures) -> Cell:
    to_land = figures.seconds_to_land.value
    notes = [] if to_land is None else [f"{duration(to_land)} to land"]
    return _average(figures.working_s, duration, "session", *notes)


COLUMNS = [
    Column(
        "sessions",
        "Sessions",
        "Those that have ended a turn, whether or not they were archived or deleted since. Each counts for "
        "the version that its conversation began with, and for the models that answered it. Evaluations are "
        "left out.",
        _sessions,
        lambda outcome: True,
        lambda count: f"{count:,.0f}",
    ),
    Column(
        "landed",
        "Landed",
        "Of the sessions that could land, those whose work reached its base. A session could land if it was "
        "given a task in a worktree, or joined another's and changed files there. Sessions that share a "
        "worktree share its outcome. Work that is still open counts as not landed yet.",
        lambda figures: _rate(figures.landed_rate, f"{figures.open:,} still open" if figures.open else ""),
        lambda outcome: outcome.could_land,
        percent,
    ),
    Column(
        "checked",
        "First check passed",
        "Of the sessions that could land and were checked, those whose first check passed. That is the "
        "first run of the project's check after the session's first turn of work, in the worktree or at its "
        "landing.",
        lambda figures: _rate(figures.first_check_rate),
        lambda outcome: outcome.first_check_passed is not None,
        percent,
    ),
    Column(
        "rounds",
        "Review rounds",
        "The mean number of turns that began with a review: comments on the diff, a hand-off's answer, a "
        "pull request's comments, or a workflow's request for changes. A failed check is no round.",
        lambda figures: _average(figures.review_rounds, decimal, "session"),
        lambda outcome: outcome.review_rounds is not None,
    ),
    Column(
        "step-ins",
        "A person stepped in",
        "The mean number of times that a person sent a message after the first task, interrupted a turn, or "
        "answered a permission, a question or a plan. A review counts as a round instead.",
        lambda figures: _average(figures.step_ins, decimal, "session"),
        lambda outcome: outcome.step_ins is not None,
    ),
    Column(
        "cost",
        "Cost per landed change",
        "All that the sessions that could land have spent, with their children and whether or not they "
        "landed, divided by the worktrees that landed. It is at API prices, and is left out if a model has "
        "none.",
        _cost,
        lambda outcome: outcome.could_land,
        dollars,
    ),
    Column(
        "time",
        "Time",
        "The median time that a session spent in its turns, waits for a permission included. Below it is "
        "the median time from launch to landing.",
        _time,
        lambda outcome: True,
        duration,
    ),
]
