"""What an evaluation is likely to cost, and what that figure rests on."""

import math
import statistics
from dataclasses import dataclass

from django.db.models import F, Sum

from evaluations.models import Trial
from evaluations.options import MAX_RUNNING
from evaluations.plans import Plan
from sessions_app.models import Turn
from usage import reports

RECENT = 100
GUESSED_USD, GUESSED_S = 0.5, 300.0
MARGIN = 1.5


@dataclass(frozen=True)
class Sample:
    usd: float
    seconds: float


@dataclass(frozen=True)
class Estimate:
    runs: int
    cost_usd: float
    seconds: float
    basis: str
    warnings: list[str]

    @property
    def suggested_budget_usd(self) -> int:
        return max(math.ceil(self.cost_usd * MARGIN), 1)


def of(plan: Plan) -> Estimate:
    if samples := _earlier_runs(plan):
        basis = f"It rests on the mean of {_some(samples, 'run')} in this persona's earlier evaluations."
    elif samples := _sessions(plan):
        basis = f"It rests on the mean of {_some(samples, 'session')} of this persona, which did other work."
    else:
        samples = [Sample(GUESSED_USD, GUESSED_S)]
        basis = (
            "This persona has done no work to go by, so it is a guess: "
            f"${GUESSED_USD:.2f} and {GUESSED_S / 60:.0f} minutes a run."
        )
    if any(variant.model != plan.persona.model for variant in plan.variants):
        basis += " It does not allow for the price of another model."
    return Estimate(
        runs=plan.runs,
        cost_usd=round(plan.runs * statistics.fmean(sample.usd for sample in samples), 4),
        seconds=math.ceil(plan.runs / MAX_RUNNING.get()) * statistics.fmean(one.seconds for one in samples),
        basis=f"{basis} Set-up and checks take more time.",
        warnings=plan.warnings,
    )


def _some(samples: list[Sample], noun: str) -> str:
    return f"{len(samples)} {noun}{'' if len(samples) == 1 else 's'}"


def _earlier_runs(plan: Plan) -> list[Sample]:
    counted = Trial.objects.filter(evaluation__persona=plan.persona, state__in=Trial.COUNTED, cost_usd__gt=0)
    rows = counted.order_by("-id").values_list("cost_usd", "seconds")[:RECENT]
    return [Sample(usd or 0.0, seconds or 0.0) for usd, seconds in rows]


def _sessions(plan: Plan) -> list[Sample]:
    turns = Turn.objects.filter(session__persona=plan.persona, session__is_evaluation=False).exclude(
        prompt=""
    )
    spans = (
        turns.values("session").annotate(span=Sum(F("ended_at") - F("started_at"))).order_by("-session_id")
    )
    worked = {row["session"]: row["span"].total_seconds() for row in spans[:RECENT]}
    spent = reports.totals_of_sessions(list(worked))
    return [Sample(totals.cost_usd, worked[pk]) for pk, totals in spent.items() if totals.cost_usd]
