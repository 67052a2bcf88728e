"""Decides whether one variant did better than another. It reads no row.

A case's repeats are alike, so the case is the unit. Each gives one difference of pass rates, and a
permutation test asks how often chance alone would make their sum so lopsided.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

ALPHA = 0.05
RESAMPLES = 9999  # the test is exact up to 13 cases that differ
WHOLE = 2520  # divisible by any number of repeats
BETTER, WORSE, NOT_ENOUGH_EVIDENCE = "better", "worse", "not_enough_evidence"


class Run(NamedTuple):
    variant: int
    case: int
    repeat: int


Outcomes = Mapping[Run, bool]  # whether each run passed. One that was left out is missing.


@dataclass(frozen=True)
class Comparison:
    """One variant against another, on the cases that both have run."""

    variant: int
    cases: int
    better_on: int
    worse_on: int
    difference: float  # of the pass rates
    p_value: float  # corrected for the number of variants
    verdict: str


@dataclass(frozen=True)
class Judgement:
    verdict: str  # worse if any later variant is, else better if any is
    comparisons: list[Comparison]  # of each later variant with the first
    winner: int | None  # it beat each of the others


def cases_needed(variants: int) -> int:
    """With fewer, even a win on every case could be chance."""
    return math.ceil(math.log2(2 * (variants - 1) / ALPHA))


def judge(outcomes: Outcomes, variants: int) -> Judgement:
    def beats(one: int, other: int) -> bool:
        return compare(outcomes, one, other, variants).verdict == BETTER

    comparisons = [compare(outcomes, variant, 0, variants) for variant in range(1, variants)]
    found = {comparison.verdict for comparison in comparisons}
    verdict = next((one for one in (WORSE, BETTER) if one in found), NOT_ENOUGH_EVIDENCE)
    everyone = set(range(variants))
    winners = (one for one in everyone if all(beats(one, other) for other in everyone - {one}))
    return Judgement(verdict, comparisons, next(winners, None))


def compare(outcomes: Outcomes, variant: int, against: int, variants: int) -> Comparison:
    """A run counts only with its twin, so that lost runs favour neither side."""
    by_case = defaultdict(list)
    for run, passed in outcomes.items():
        if run.variant == variant and (twin := run._replace(variant=against)) in outcomes:
            by_case[run.case].append(passed - outcomes[twin])
    differences = [sum(each) / len(each) for each in by_case.values()]
    unequal = tuple(sorted(filter(None, differences)))
    p_value = min(_p_value(unequal) * (variants - 1), 1.0)  # Bonferroni's correction
    verdict = NOT_ENOUGH_EVIDENCE if p_value > ALPHA else BETTER if sum(differences) > 0 else WORSE
    return Comparison(
        variant=variant,
        cases=len(differences),
        better_on=sum(one > 0 for one in differences),
        worse_on=sum(one < 0 for one in differences),
        difference=sum(differences) / max(len(differences), 1),
        p_value=p_value,
        verdict=verdict,
    )


@functools.lru_cache(maxsize=4096)
def _p_value(differences: tuple[float, ...]) -> float:
    if len(differences) < 2:
        return 1.0
    from scipy import stats  # it takes a second, and 70 MB

    # With one sample, "samples" flips the signs. The statistic is a whole number, so that ties are exact.
    result = stats.permutation_test(
        ([round(one * WHOLE) for one in differences],),
        lambda sample, axis: abs(sample.sum(axis=axis)),
        permutation_type="samples",
        alternative="greater",
        vectorized=True,
        n_resamples=RESAMPLES,
        rng=0,
    )
    return float(result.pvalue)
