"""Starts the next runs, gives each checkout a thread, and ends the evaluations that are through."""

import functools
import logging
import threading
import time

from django.db import Error as DatabaseFailure
from django.db import connections, transaction
from django.utils import timezone

from accounts_app import limits
from automation.budgets import admission, shared
from common.errors import Refusal
from core import accounts, changes, nodes, people
from core.lanes import Lanes
from core.models import Host, Project
from evaluations.models import EVALUATIONS_TOPIC, Evaluation, Trial
from evaluations.options import MAX_RUNNING
from evaluations.running import checkouts, engine, records
from node.checkouts.data import SLOTS
from sessions_app.launch import pool_hosts
from sessions_app.models import Session
from worktrees.models import Checkout

logger = logging.getLogger(__name__)

State = Trial.State

BUSY_S, CALM_S = 2.0, 3600.0
AGAIN_S = 2.0  # between two threads for one checkout


class EvaluationMonitor(changes.Reactor):
    topics = {EVALUATIONS_TOPIC}

    def __init__(self) -> None:
        super().__init__("evaluation monitor", self._tick, gather_s=0.2)
        self._threads: dict[int, threading.Thread] = {}
        self._lanes = Lanes("evaluations on a host")

    def _tick(self) -> float:
        self._threads = {pk: thread for pk, thread in self._threads.items() if thread.is_alive()}
        held = list(Checkout.objects.select_related("project"))
        for checkout in held:
            if checkout.pk not in self._threads and (_is_online(checkout) or checkouts.is_lost(checkout)):
                self._hand_over(checkout, is_new=False)
        self._interrupt_unwanted(held)
        evaluations = list(Evaluation.objects.filter(finished_at=None).order_by("id"))
        for evaluation in evaluations:
            if not _end_if_through(evaluation):
                self._start_runs(evaluation, held)
        return BUSY_S if evaluations or held else CALM_S

    def _interrupt_unwanted(self, held: list[Checkout]) -> None:
        """Ends the set-up or the check of a run that has been cancelled."""
        wanted = set(Trial.objects.filter(checkout__in=held).values_list("checkout", flat=True))
        for checkout in held:
            if checkout.pk not in wanted and _is_online(checkout):
                self._lanes.run(
                    checkout.host_id, checkout.pk, functools.partial(checkouts.interrupt, checkout)
                )

    def _start_runs(self, evaluation: Evaluation, held: list[Checkout]) -> None:
        if evaluation.not_before and evaluation.not_before > timezone.now():
            return
        obstacles: dict[tuple[Project, str], str] = {}
        for trial in evaluation.trials.filter(state=State.QUEUED).select_related("project__host"):
            if sum(map(_is_online, held)) >= MAX_RUNNING.get():
                break
            project = trial.project
            if project is None or (project.host and project.host.state == Host.State.LOST):
                records.leave_out(Trial.objects.filter(pk=trial.pk), "Its project is gone, or its host lost.")
                continue
            # One variant that has to wait holds up the others, so that they stay side by side.
            for variant in evaluation.definition.variants:
                if (project, variant.model) not in obstacles:
                    obstacles[project, variant.model] = _obstacle(evaluation, project, variant.model)
            if any(found for (one, _), found in obstacles.items() if one == project):
                continue
            if checkout := _claim(trial, project, held):
                held.append(checkout)
                self._hand_over(checkout, is_new=True)
                obstacles.clear()
                if evaluation.pool_id:  # it counts as full only once the new host has its row
                    break
        records.say(evaluation, next(filter(None, obstacles.values()), ""))

    def _hand_over(self, checkout: Checkout, *, is_new: bool) -> None:
        thread = threading.Thread(target=_advance, args=(checkout.pk, is_new), name="evaluation", daemon=True)
        self._threads[checkout.pk] = thread
        thread.start()


def _is_online(checkout: Checkout) -> bool:
    return nodes.is_online(checkout.host_id)


def _end_if_through(evaluation: Evaluation) -> bool:
    if evaluation.has_owner and not people.may_operate(evaluation.owner):
        detail = f"{evaluation.started_by} may no longer run agents."
        return records.end_early(evaluation, Evaluation.State.CANCELLED, detail)
    states = set(evaluation.trials.values_list("state", flat=True))
    is_spent = shared.spent(evaluation.budget) >= evaluation.budget.usd
    is_refused = evaluation.failures_in_a_row >= records.MAX_FAILURES_IN_A_ROW
    if states & set(Trial.UNDER_WAY):
        return is_spent or is_refused
    if State.QUEUED not in states:
        records.finish(evaluation, Evaluation.State.DONE)
    elif is_spent:
        records.finish(evaluation, Evaluation.State.OVER_BUDGET, "The evaluation's budget was spent.")
    elif is_refused:
        records.finish(evaluation, Evaluation.State.FAILED, f"The API kept failing. {evaluation.detail}")
    else:
        return False
    return True


def _obstacle(evaluation: Evaluation, project: Project, model: str) -> str:
    """What a run in this project has to wait for. Empty if nothing."""
    if not nodes.is_online(project.host_id):
        return f"The host {project.host} is offline."
    if spent := admission.obstacle(project=project, owner=evaluation.owner):
        return spent
    account = evaluation.account or accounts.find_default_for(evaluation.owner, project.host_id)
    until = limits.limited_until(account) if account else None
    if until and limits.applies_to(Session(resolved_account=account, model_override=model)):
        return f"The account {account} is at its limit until {until:%a %H:%M} UTC."
    if evaluation.pool_id and not pool_hosts.has_room(evaluation.pool_id):
        return f"The pool {evaluation.pool} is full."
    return ""


@transaction.atomic
def _claim(trial: Trial, project: Project, held: list[Checkout]) -> Checkout | None:
    taken = {checkout.slot for checkout in held if checkout.project.host_id == project.host_id}
    queued = Trial.objects.filter(pk=trial.pk, state=State.QUEUED)
    free = set(range(SLOTS)) - taken
    if not (free and queued.update(state=State.PREPARING, detail="", session_id=None, claude_session_id="")):
        return None
    checkout = Checkout.objects.create(project=project, slot=min(free), commit=trial.case.base)
    Trial.objects.filter(pk=trial.pk).update(checkout=checkout)
    changes.announce(EVALUATIONS_TOPIC)
    return checkout


def _advance(checkout_id: int, is_new: bool) -> None:
    try:
        engine.advance(checkout_id, is_new=is_new)
    except (DatabaseFailure, Refusal) as failure:  # a later tick tries again
        logger.warning("The checkout %s of an evaluation has to wait: %s", checkout_id, failure)
    finally:
        connections.close_all()
        time.sleep(AGAIN_S)
