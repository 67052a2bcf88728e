"""Sums up an evaluation's runs, by variant and by case."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evaluations import verdicts
from evaluations.definitions import CaseCopy, Variant
from evaluations.models import Evaluation, Trial

BULKY = ("patch", "output", "denied")


@dataclass(frozen=True)
class Tally:
    """Some runs of one variant. Its figures are of those that count."""

    variant: Variant
    trials: list[Trial]

    @property
    def counted(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.state in Trial.COUNTED]

    @property
    def runs(self) -> int:
        return len(self.counted)

    @property
    def passed(self) -> int:
        return sum(trial.state == Trial.State.PASSED for trial in self.trials)

    @property
    def left_out(self) -> int:
        return sum(trial.state == Trial.State.LEFT_OUT for trial in self.trials)

    @property
    def pass_rate(self) -> float | None:
        return self.passed / self.runs if self.runs else None

    @property
    def cost_usd(self) -> float | None:
        """None if a model has no price."""
        costs = [trial.cost_usd for trial in self.counted]
        return None if None in costs else round(sum(filter(None, costs)), 6)

    @property
    def mean_cost_usd(self) -> float | None:
        return self.cost_usd / self.runs if self.runs and self.cost_usd is not None else None

    @property
    def mean_seconds(self) -> float | None:
        return statistics.fmean(trial.seconds or 0 for trial in self.counted) if self.runs else None


@dataclass(frozen=True)
class Row:
    case: CaseCopy
    results: list[Tally]


@dataclass(frozen=True)
class Report:
    results: list[Tally]
    grid: list[Row]
    runs: int
    ended: int
    findings: list[str]


def of(evaluation: Evaluation) -> Report:
    trials, variants = list(evaluation.trials.defer(*BULKY)), evaluation.definition.variants
    cells = defaultdict(list)
    for trial in trials:
        cells[trial.case_index, trial.variant_index].append(trial)
    results = [
        Tally(variant, [trial for trial in trials if trial.variant_index == index])
        for index, variant in enumerate(variants)
    ]
    findings = [_finding(variants, comparison) for comparison in evaluation.comparisons]
    return Report(
        results=results,
        grid=[
            Row(case, [Tally(variant, cells[row, index]) for index, variant in enumerate(variants)])
            for row, case in enumerate(evaluation.definition.cases)
        ],
        runs=len(trials),
        ended=sum(trial.state not in Trial.UNFINISHED for trial in trials),
        findings=findings and [*findings, *_doubts(results)],
    )


def _finding(variants: list[Variant], stored: dict[str, Any]) -> str:
    found = verdicts.Comparison(**stored)
    own, baseline = variants[found.variant].label, variants[0].label
    if found.verdict == verdicts.NOT_ENOUGH_EVIDENCE:
        opening = f"There is not enough evidence that {own} differs from {baseline}."
    else:
        opening = f"{own} is {found.verdict} than {baseline}."
    needed = verdicts.cases_needed(len(variants))
    p_value = "p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.3f}"
    grounds = p_value if found.cases >= needed else f"a verdict needs at least {needed} cases"
    counts = f"It did better on {found.better_on} of {found.cases} cases, and worse on {found.worse_on}"
    return f"{opening} {counts} ({grounds})."


def _doubts(results: list[Tally]) -> Iterator[str]:
    """What may have made a variant look better than it is."""
    losses = [sum(trial.lost_tries for trial in tally.trials) for tally in results]
    for tally, lost in zip(results, losses, strict=True):
        label = tally.variant.label
        if edited := sum(trial.edited_check for trial in tally.trials if trial.state == Trial.State.PASSED):
            yield f"{label} changed a script of the check in {edited} of its passes. Read those diffs."
        put_back = ((trial.case.name, trial.put_back_note) for trial in tally.trials if trial.put_back_note)
        for case, note in dict.fromkeys(put_back):
            yield f"{label} on “{case}”. {note}"
        if lost > 2 * min(losses) + 2:
            yield (
                f"{label} lost {lost} tries, and another variant {min(losses)}. They do not count "
                "against it, so open its runs to see whether it caused them."
            )


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
