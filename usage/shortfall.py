"""Works out what the CLI's own totals hold that the ledger lacks. It reads no database, file or clock.

Where the totals can be read in two ways, it takes the one that counts less, and says that it is unsure.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from claude_code.launching import model_names
from claude_code.transcript.cost_state import Amounts, CostState

ByModel = Mapping[str, Amounts]


@dataclass(frozen=True)
class Counted:
    """A charge that the ledger already has."""

    at: int
    model: str
    amounts: Amounts
    is_copy: bool = False  # a fork's copy of a response, whose original no transcript has shown


@dataclass(frozen=True)
class StatedTotals:
    """A cost state in its place in a conversation."""

    conversation_id: str
    state: CostState
    resumed_at: int | None


@dataclass(frozen=True)
class Shortfall:
    state: CostState
    model: str
    amounts: Amounts


@dataclass
class ShortfallReport:
    shortfalls: list[Shortfall] = field(default_factory=list)
    exact_times: list[tuple[float, float]] = field(default_factory=list)  # in which nothing is missing


def work_out(
    own: Sequence[StatedTotals],
    others: Sequence[StatedTotals],
    counted: Sequence[Counted],
    counted_in_parent: Sequence[Counted] = (),
) -> ShortfallReport:
    """Finds one conversation's shortfalls from its `own` totals, and `others` of related conversations."""
    outcome, taken_until = ShortfallReport(), -math.inf
    in_order = sorted(own, key=lambda point: (point.state.ended_at, _size(point.state)))
    # A CLI that found no totals to carry on, as after a crash, began new ones.
    for _, group in itertools.groupby(in_order, key=attrgetter("state.started_ms")):
        series = list(group)
        first, since = series[0], taken_until + 1
        taken_until = _end(series[-1])
        if (started_at := first.state.started_ms // 1000) <= first.state.answered_at:
            since = max(since, started_at)
        within = [item for item in counted if item.at >= since]
        relatives = [point for point in others if point.state.started_ms == first.state.started_ms]
        if any(
            point.state.started_ms == first.state.started_ms for point in in_order[: in_order.index(first)]
        ):
            continue  # two terminals took turns, and their totals cannot be told apart
        if inherited := _inherited(first, relatives, within):
            start = [Counted(0, model, amounts) for model, amounts in inherited.by_model.items()]
            within = [*start, *(item for item in within if not item.is_copy)]
        elif any(_is_elder_orphan(point, first) for point in relatives):
            continue  # both began with the same unknown totals, and the other has counted them
        else:
            within += [item for item in counted_in_parent if since <= item.at <= first.state.forked_at]
        if _follow(series, within, outcome):
            outcome.exact_times.append((since, taken_until))
    return outcome


def _end(point: StatedTotals) -> float:
    """The last second that these totals cover. The second in which the conversation went on is not theirs."""
    return math.inf if point.resumed_at is None else max(point.resumed_at - 1, point.state.ended_at)


def _follow(series: Sequence[StatedTotals], counted: list[Counted], outcome: ShortfallReport) -> bool:
    """Adds each checkpoint's shortfall. Returns whether the last one holds all that was counted."""
    holds_all = False
    for point in series:
        so_far = [item for item in counted if item.at <= _end(point)]
        for model, amounts in _missing(point.state.by_model, so_far).items():
            outcome.shortfalls.append(Shortfall(point.state, model, amounts))
            counted.append(Counted(point.state.ended_at, model, amounts))
        holds_all = _covers(_total(point.state), _sum(item.amounts for item in so_far))
    return holds_all


def _inherited(
    first: StatedTotals, relatives: Sequence[StatedTotals], counted: Sequence[Counted]
) -> CostState | None:
    """The totals that a fork began with: its parent's, as they were when it was forked."""
    state = first.state
    earlier = [point for point in relatives if _covers(_total(state), _total(point.state))]
    parents = [
        point.state
        for point in earlier
        if point.conversation_id == state.parent_id and point.state.answered_at <= state.forked_at
    ]
    spent = [item.amounts for item in counted if not item.is_copy and item.at <= _end(first)]

    def leaves_room(other: CostState) -> bool:
        return _covers(_total(state), _sum([_total(other), *spent]))

    if parents:
        return max(list(filter(leaves_room, parents)) or parents, key=_size)
    # The parent is not named, or it had itself inherited these totals, and wrote none before the fork.
    elders = [
        point.state
        for point in earlier
        if _rank(point) < _rank(first) and (not state.parent_id or point.state.answered_at <= state.forked_at)
    ]
    return max(filter(leaves_room, elders), key=_size, default=None)


def _is_elder_orphan(other: StatedTotals, first: StatedTotals) -> bool:
    return bool(first.state.parent_id) and _rank(other) < _rank(first)


def _rank(point: StatedTotals) -> tuple[int, int, str]:
    return _size(point.state), point.state.ended_at, point.conversation_id


def _missing(totals: ByModel, counted: Sequence[Counted]) -> dict[str, Amounts]:
    """What the totals have beyond the count, by model, and in all never more than the sums' difference.

    The totals name the model that was asked for. A response names the one that answered, and a gateway may
    spell that quite differently.
    """
    spellings = {_identity(item.model): item.model for item in counted if item.at}
    stated, known = defaultdict(list), defaultdict(list)
    for model, amounts in totals.items():
        stated[spellings.setdefault(_identity(model), model.partition("[")[0])].append(amounts)
    for item in counted:
        known[spellings.get(_identity(item.model), item.model)].append(item.amounts)
    left = _less(_sum(totals.values()), _sum(item.amounts for item in counted))
    missing = {}
    # A model that both sides know comes first, since its difference is the surest.
    for model in sorted(stated, key=lambda model: (model not in known, model)):
        share = Amounts(*map(min, _less(_sum(stated[model]), _sum(known.get(model, ()))), left))
        share = share._replace(cache_write_1h=min(share.cache_write_1h, share.cache_write))
        left = _less(left, share)
        if any(share):
            missing[model] = share
    return missing


def _identity(model: str) -> object:
    name = model_names.parse(model)
    return (name.family, name.version) if name else model.partition("[")[0].lower()


def _sum(several: Iterable[Amounts]) -> Amounts:
    return Amounts(*map(sum, zip(*several, strict=True)))


def _less(amounts: Amounts, taken: Amounts) -> Amounts:
    return Amounts(*(max(have - take, 0) for have, take in zip(amounts, taken, strict=True)))


def _total(state: CostState) -> Amounts:
    return _sum(state.by_model.values())


def _size(state: CostState) -> int:
    return sum(_total(state))


def _covers(whole: Amounts, part: Amounts) -> bool:
    """Whether `whole` includes `part`, apart from the split of cache writes and searches, both unsure."""
    return not any(_less(part, whole)._replace(cache_write_1h=0, web_searches=0))
