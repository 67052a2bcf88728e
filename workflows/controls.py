"""What people do to a run: pause it, take it over, resume it, retry it, cancel it and delete it."""

import contextlib
import uuid

from django.contrib.auth.models import User
from django.db import transaction

from common.errors import Conflict, NotFound, Refusal
from core import accounts, audit, changes, deletion, nodes, people
from core.models import Account, Project
from inbox import cards, notices
from landing.models import Landing
from node.wire.data import HOST_FAILURES
from sessions_app import privacy, spent_budgets
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.start import launch
from sessions_app.models import LaunchMode, Session
from transcripts.models.history import PURGED
from workflows import decisions, records
from workflows.models import WORKFLOWS_TOPIC, WorkflowRun, notice_key
from worktrees.models import Worktree

State = WorkflowRun.State


def require_may_steer(actor: audit.Actor, run: WorkflowRun) -> None:
    """Refuses to let one person set work going on another's private account."""
    if account := run.account or accounts.find_default_for(run.owner, run.project.host_id):
        accounts.require_usable(account, actor if isinstance(actor, User) else run.owner)
    for session in Session.objects.filter(pk__in=run.attempts.values("session_id")):
        privacy.require_may_steer(actor, session)


def _locked(run: WorkflowRun) -> WorkflowRun:
    if current := WorkflowRun.objects.select_for_update(no_key=True).filter(pk=run.pk).first():
        return current
    raise NotFound("This run has been deleted.")


def _locked_under_way(run: WorkflowRun) -> WorkflowRun:
    current = _locked(run)
    if not current.is_under_way:
        raise Conflict(f"This run has ended: it is {current.state}.", code="ENDED")
    return current


def _save(actor: audit.Actor, run: WorkflowRun, action: str) -> None:
    run.save()
    audit.record(actor, f"workflow_run.{action}", run)
    changes.announce(WORKFLOWS_TOPIC)


@transaction.atomic
def pause(*, actor: audit.Actor, run: WorkflowRun) -> None:
    """The step under way finishes, and no other begins."""
    run = _locked_under_way(run)
    if not run.paused_by:
        run.paused_by = audit.name_of(actor)
        if run.state == State.QUEUED:
            run.state, run.detail = State.WAITING, records.pause_note(run)
        _save(actor, run, "pause")


def take_over(*, actor: audit.Actor, run: WorkflowRun) -> None:
    """Pauses the run, and leaves its agent to a person: it is neither denied anything nor stopped."""
    require_may_steer(actor, run)
    with transaction.atomic():
        run = _locked_under_way(run)
        run.paused_by, run.is_taken_over = audit.name_of(actor), True
        run.attempts.filter(outcome="", is_launched=True).exclude(session_id=None).update(was_taken_over=True)
        if not run.question:
            run.state, run.detail = State.WAITING, records.pause_note(run)
        _save(actor, run, "take_over")
    session = records.session_to_lead(run)
    if session and session.last_turn_id and not session.is_running:
        with contextlib.suppress(Refusal):  # its page offers to resume it, and says why that fails
            launch(actor=actor, session_id=session.pk, options=LaunchOptions(mode=LaunchMode.FULL))


@transaction.atomic
def resume(*, actor: audit.Actor, run: WorkflowRun) -> None:
    run = _locked_under_way(run)
    require_may_steer(actor, run)
    spent_budgets.require_may_prompt(actor, run.owner_id)
    if run.paused_by:
        run.paused_by, run.is_taken_over = "", False
        if not run.question:
            run.state, run.detail = State.RUNNING if run.started_at else State.QUEUED, ""
        _save(actor, run, "resume")


@transaction.atomic
def retry(*, actor: audit.Actor, run: WorkflowRun, position: int | None = None) -> None:
    """Goes on from a step, with a fresh count of rounds. By default, the first that has not passed."""
    run = _locked(run)
    is_between_steps = run.paused_by and not run.question and records.open_attempt(run) is None
    if not (run.finished_at or (run.is_under_way and is_between_steps)):
        raise Conflict(
            "Only a run that has ended, or is paused between steps, can be retried.", code="NOT_RETRIABLE"
        )
    if run.task == PURGED:
        raise Conflict(
            "This run's task was purged with its conversation. Start a new one.", code="NOT_RETRIABLE"
        )
    if run.started_by != audit.COMMAND_LINE and not people.may_operate(run.owner):
        raise Conflict(f"{run.started_by} may no longer run agents. Start a new run.", code="NOT_RETRIABLE")
    require_may_steer(actor, run)
    spent_budgets.require_may_prompt(actor, run.owner_id)
    furthest = decisions.furthest_retry(run.definition, records.history_of(run.attempts.all()))
    if position is not None and position > furthest:
        raise Conflict(
            f"Step {furthest + 1} has not passed, so a retry cannot begin after it.", code="NOT_REACHED"
        )
    run.retry_from = furthest if position is None else position
    run.state, run.detail, run.started_at, run.finished_at = State.QUEUED, "", None, None
    run.paused_by, run.is_taken_over, run.job = "", False, uuid.uuid4()
    _withdraw_cards(run)
    _save(actor, run, "retry")


@transaction.atomic
def cancel(*, actor: audit.Actor, run: WorkflowRun) -> None:
    """The engine then stops its agent, check or landing. Its worktree stays."""
    run = _locked_under_way(run)
    is_made = (Landing.State.PUSHING, Landing.State.LANDED)
    if run.attempts.filter(outcome="", landing__state__in=is_made).exists():
        raise Conflict("Its work is landing, so it is too late to cancel.", code="TOO_LATE")
    run.state, run.detail, run.question = State.CANCELLED, f"Cancelled by {audit.name_of(actor)}.", ""
    _withdraw_cards(run)
    _save(actor, run, "cancel")
    transaction.on_commit(lambda: _end_set_up(run))


def stop_restored() -> None:
    """For a restored database. The engine winds each run up, and Retry goes on with it."""
    WorkflowRun.objects.filter(state__in=WorkflowRun.UNDER_WAY).update(
        state=State.INTERRUPTED, detail="It was under way when the backup was made.", question=""
    )


def _end_set_up(run: WorkflowRun) -> None:
    if run.started_at and not (run.worktree and run.worktree.is_set_up):
        with contextlib.suppress(*HOST_FAILURES):  # it ends with its link
            nodes.of(run.worktree.host_id if run.worktree else run.project.host_id).git.cancel(run.job.hex)


@transaction.atomic
def delete(*, actor: audit.Actor, run: WorkflowRun) -> None:
    run = _locked(run)
    deletion.check(run)
    _withdraw_cards(run)
    audit.record(actor, "workflow_run.delete", run)
    run.delete()
    changes.announce(WORKFLOWS_TOPIC)


def _withdraw_cards(run: WorkflowRun) -> None:
    for card in records.cards_of(run):
        cards.close(card)
    notices.withdraw(notice_key(run.pk))


def require_ended(run: WorkflowRun) -> None:
    if run.finished_at is None:
        raise Conflict("This run is under way. Cancel it first.", code="RUNNING")


def release_project(project: Project) -> None:
    if run := project.workflow_runs.filter(finished_at=None).first():
        raise Conflict(f"{project} has workflow {run} under way. Cancel it first.", code="IN_USE")


def release_account(account: Account) -> None:
    if run := WorkflowRun.objects.filter(account=account, finished_at=None).first():
        raise Conflict(f"Workflow {run} is under way on {account}. Cancel it first.", code="IN_USE")


def release_worktree(worktree: Worktree) -> None:
    if run := worktree.workflow_runs.filter(finished_at=None).first():
        raise Conflict(f"Workflow {run} works in this worktree. Cancel it first.", code="IN_USE")


def leads(worktree_id: int) -> bool:
    """Whether a run decides when this worktree is checked, and what goes back to its agents."""
    return WorkflowRun.objects.filter(worktree=worktree_id, finished_at=None).exists()
