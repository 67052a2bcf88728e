"""A run's agent: its session, its launch, and the end of its turn."""

import time
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from automation import facts, meters, progress
from automation.budgets import admission
from automation.models import Work
from claude_code.transcript.failures import Cause
from core.models import Account
from evaluations.models import Trial
from evaluations.options import TIME_LIMIT_S
from evaluations.running import confinement, records
from node.git.data import Cancelled
from personas import layers
from sessions_app import locks, services
from sessions_app.launch import ending
from sessions_app.launch.start import launch
from sessions_app.models import QueuedPrompt, Session, Turn
from worktrees.models import Checkout

LOOK_S = 0.5
DIALOG_S = 30.0  # a request waits for a moment too, until its hook has denied it
NO_FAULT_OF_THE_RUN = (Cause.LIMIT, Cause.LOGIN, Cause.ACCOUNT)


@dataclass(frozen=True)
class Prompted:
    prompt_id: int | None
    launch_id: UUID | None


@dataclass(frozen=True)
class Loss:
    reason: str
    uses_a_try: bool = True
    is_hopeless: bool = False


def start(trial: Trial, checkout: Checkout, account: Account) -> None:
    """Launches the variant, and leaves the live persona as it is."""
    evaluation, variant = trial.evaluation, trial.variant
    own = {"model": variant.model, "prompt_version": variant.version or 0}
    with transaction.atomic():
        session = services.create(
            actor=evaluation.actor,
            project=checkout.project,
            persona=evaluation.persona,
            account=account,
            title=f"{evaluation}: {variant.label}, case {trial.case_index + 1}"[:200],
            is_evaluation=True,
            budget_usd=None,
            shared_budget=evaluation.budget,
            persona_snapshot=evaluation.definition.role | own,
            persona_prompt=variant.prompt,
            config_snapshot=layers.below_session(account, None) | evaluation.definition.layers,
        )
        checkout.session_id = session.pk
        checkout.save(update_fields=["session_id"])
        if not records.note(trial, session_id=session.pk, claude_session_id=str(session.next_launch_id)):
            raise Cancelled("The evaluation was cancelled.")
    launch(actor=evaluation.actor, session_id=session.pk, options=confinement.options_for(trial, checkout))


def await_end(trial: Trial) -> Loss | None:
    """Returns once the agent has had its turn or its time, or the try is lost.

    Its time starts again after an outage, in which its hooks have held it up.
    """
    began_at = free_at = time.monotonic()
    while not trial.ran_out_of_time:
        if not records.current(trial).exists():
            raise Cancelled("The evaluation was cancelled.")
        with locks.holding(trial.session_id or 0) as session:
            boot = session.prompts.filter(kind=QueuedPrompt.Kind.BOOT).values_list("pk", flat=True).first()
            seen = progress.of(facts.of(Prompted(boot, session.launch_id), session))
        now = time.monotonic()
        if seen.state == Work.State.DONE:
            break
        if seen.state == Work.State.OVER_BUDGET:
            spent = admission.obstacle(
                project=session.project, owner=session.owner, shared_budget=session.shared_budget
            )
            return Loss(spent or seen.detail, uses_a_try=not spent)
        if seen.is_final:
            cause = session.last_turn.cause if session.last_turn else ""
            return Loss(seen.detail, cause not in NO_FAULT_OF_THE_RUN, is_hopeless=cause == Cause.MODEL)
        if not session.last_launch.is_reachable:
            began_at = free_at = now
        elif session.activity != Session.Activity.WAITING:
            free_at = now
        elif now - free_at > DIALOG_S:
            return Loss(f"Claude Code waited for a person: {session.waiting_for}.")
        if now - began_at > TIME_LIMIT_S.get():
            if not meters.of(session).read(session).responses:
                return Loss("The model did not answer within the time limit.")
            records.note(trial, ran_out_of_time=True)
        time.sleep(LOOK_S)
    return None


@dataclass(frozen=True)
class Effort:
    cost_usd: float | None
    seconds: float


def stop(trial: Trial) -> Effort:
    """Ends the agent with all that it has started, and says what it took."""
    session = Session.objects.get(pk=trial.session_id or 0)
    if session.is_running and not trial.ran_out_of_time:
        meters.of(session).read_after_turn(session)
    ending.stop(actor=records.ACTOR, session_id=session.pk)
    session.refresh_from_db()
    spend, turn = meters.of(session).read_at_end(session), Turn.objects.filter(session=session).first()
    if turn and not trial.ran_out_of_time:
        seconds = (turn.ended_at - turn.started_at).total_seconds()
    else:
        seconds = TIME_LIMIT_S.get()
    return Effort(None if spend.unpriced_models else round(spend.usd, 6), max(seconds, 0))
