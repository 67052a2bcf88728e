"""Stores what becomes of a run and of its evaluation. Each write names the try, so none counts twice."""

import dataclasses
import logging
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from claude_code.transcript.failures import ApiFailure, Cause
from claude_code.transcript.messages import readable
from core import audit, changes
from evaluations import verdicts
from evaluations.models import EVALUATIONS_TOPIC, Evaluation, Trial
from sessions_app.models import Session, Turn

logger = logging.getLogger(__name__)

State = Trial.State

ACTOR = "(evaluation)"
MAX_TRIES = 3
MAX_NAMED_FILES = 10
MAX_FAILURES_IN_A_ROW = 10
FIRST_REST_S, LONGEST_REST_S = 5, 900
AFRESH: dict[str, Any] = {
    "ran_out_of_time": False,
    "edited_check": False,
    "denied": [],
    "patch": "",
    "cost_usd": None,
    "seconds": None,
}


def current(trial: Trial) -> QuerySet[Trial]:
    """The run's row, for as long as this try goes on."""
    return Trial.objects.filter(pk=trial.pk, checkout=trial.checkout_id or 0, state__in=Trial.UNDER_WAY)


def note(trial: Trial, **fields: Any) -> bool:
    """False if the try has ended meanwhile."""
    if not current(trial).update(**fields):
        return False
    for name, value in fields.items():
        setattr(trial, name, value)
    changes.announce(EVALUATIONS_TOPIC)
    return True


def note_put_back(trial: Trial, paths: list[str]) -> None:
    """It is stored at once, since a check that is taken up after a restart finds nothing to put back."""
    if paths and not trial.put_back_note:
        named = ", ".join(" ".join(readable(path, 200).split()) for path in paths[:MAX_NAMED_FILES])
        more = f" and {len(paths) - MAX_NAMED_FILES} more" if len(paths) > MAX_NAMED_FILES else ""
        note(trial, detail=f"{Trial.PUT_BACK}{named}{more}.")


def conclude(trial: Trial, *, passed: bool, detail: str, output: str) -> None:
    detail = f"{trial.put_back_note}\n{detail}".strip()
    note(trial, state=State.PASSED if passed else State.FAILED, detail=detail, output=output, checkout=None)


def lose(trial: Trial, reason: str, *, uses_a_try: bool = True, is_hopeless: bool = False) -> None:
    """Ends a try that says nothing of its variant. The run is tried again, or else left out."""
    if uses_a_try:  # the row keeps only its latest reason
        logger.warning("A try of %s was lost: %r", trial, reason[:500])
    lost = trial.lost_tries + uses_a_try
    state = State.LEFT_OUT if is_hopeless or lost >= MAX_TRIES else State.QUEUED
    note(trial, state=state, detail=readable(reason, 2000), lost_tries=lost, checkout=None, **AFRESH)


def leave_out(trials: QuerySet[Trial], reason: str) -> None:
    if trials.filter(state__in=Trial.UNFINISHED).update(state=State.LEFT_OUT, detail=reason, checkout=None):
        changes.announce(EVALUATIONS_TOPIC)


def on_turn_ended(session: Session, turn: Turn, failure: ApiFailure | None) -> None:
    """Rests an evaluation whose model's API fails, so that an outage does not run through its queue."""
    if not session.is_evaluation:
        return
    own, now = Evaluation.objects.filter(trials__session_id=session.pk, finished_at=None), timezone.now()
    if turn.outcome == Turn.Outcome.DONE:
        own.update(failures_in_a_row=0)
    evaluation = own.first()
    if not (evaluation and failure) or failure.cause == Cause.MODEL:
        return
    is_resting = evaluation.not_before is not None and evaluation.not_before > now
    count = evaluation.failures_in_a_row + (not is_resting)
    rest = timedelta(seconds=min(FIRST_REST_S * 2**count, LONGEST_REST_S))
    moments = [now + rest, evaluation.not_before or now, datetime.fromtimestamp(failure.resets_at or 0, UTC)]
    detail = f"The model's API refused a run. {readable(failure.message, 300)}"
    own.update(failures_in_a_row=count, not_before=max(moments), detail=detail)
    changes.announce(EVALUATIONS_TOPIC)


def say(evaluation: Evaluation, detail: str) -> None:
    if (
        Evaluation.objects.filter(pk=evaluation.pk, finished_at=None)
        .exclude(detail=detail)
        .update(detail=detail)
    ):
        changes.announce(EVALUATIONS_TOPIC)


def end_early(evaluation: Evaluation, state: str, detail: str) -> bool:
    """It gets no verdict, since stopping at a moment of one's choice would bias it. False if it had ended."""
    with transaction.atomic():
        if has_ended := _end(evaluation, state=state, detail=detail):
            leave_out(evaluation.trials.all(), "The evaluation ended before this run did.")
    return has_ended


def finish(evaluation: Evaluation, state: str, detail: str = "") -> None:
    """Judges the runs that count, and leaves out any that is still queued."""
    rows = evaluation.trials.filter(state__in=Trial.COUNTED)
    outcomes = {
        verdicts.Run(variant, case, repeat): outcome == State.PASSED
        for variant, case, repeat, outcome in rows.values_list(
            "variant_index", "case_index", "repeat", "state"
        )
    }
    if not outcomes and state == Evaluation.State.DONE:
        state, detail = Evaluation.State.FAILED, "Every run was lost. Open one to see why."
    judged = verdicts.judge(outcomes, len(evaluation.definition.variants))
    with transaction.atomic():
        if _end(evaluation, state=state, detail=detail, **dataclasses.asdict(judged)):
            leave_out(evaluation.trials.all(), detail)
            audit.record(audit.SYSTEM, "evaluation.finish", evaluation, state=state, verdict=judged.verdict)


def _end(evaluation: Evaluation, **fields: Any) -> bool:
    unfinished = Evaluation.objects.filter(pk=evaluation.pk, finished_at=None)
    has_ended = bool(unfinished.update(finished_at=timezone.now(), **fields))
    changes.announce(EVALUATIONS_TOPIC)
    return has_ended
