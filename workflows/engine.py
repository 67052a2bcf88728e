"""Takes one run as far as it can go just now. It keeps nothing in memory, so it may be cut off anywhere."""

from collections.abc import Callable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from common.errors import Refusal
from core import audit, changes, nodes, people
from core.api.errors import as_refusal
from core.models import Host
from node.launches.data import TerminalUnreachable
from node.wire.data import HostUnreachable
from sessions_app.launch import pool_hosts
from sessions_app.models import Session
from workflows import actions, agents, decisions, endings, questions, records, work
from workflows.decisions import Begin, Finish
from workflows.models import WORKFLOWS_TOPIC, Attempt, WorkflowRun
from workflows.steps import Kind

State = WorkflowRun.State

STEPS: dict[str, Callable[[WorkflowRun, Attempt], None]] = {
    Kind.AGENT: agents.advance,
    Kind.REVIEW: agents.advance,
    Kind.CHECK: actions.check,
    Kind.APPROVE: actions.approval,
    Kind.PULL_REQUEST: actions.pull_request,
    Kind.LAND: actions.land,
}
UNCOMMITTED = "(uncommitted)"  # stands for the commit that the changed files would make
BY_HAND = "Add what changed between a workflow's steps"
OFFLINE = "Its host is offline. It goes on when the host is back."
POOL_IS_FULL = "Its pool is full. It starts when a worktree there is removed."


def advance(run_id: int) -> None:
    unfinished = WorkflowRun.objects.filter(pk=run_id, finished_at=None)
    while run := unfinished.select_related("project__host", "worktree__project", "owner").first():
        attempt = records.open_attempt(run)
        try:
            if not _move(run, attempt):
                return
        except TerminalUnreachable as error:
            records.report(run, State.WAITING, OFFLINE if isinstance(error, HostUnreachable) else str(error))
            return
        except pool_hosts.PoolFull:
            records.report(run, State.QUEUED, POOL_IS_FULL)
            return
        except (Refusal, ValidationError) as error:
            _refused(run, attempt, as_refusal(error))
            return


def _move(run: WorkflowRun, attempt: Attempt | None) -> bool:
    """Returns whether there may be more to do at once."""
    if not run.is_under_way:
        endings.finish(run, Finish(run.state, run.detail))
    elif run.started_by != audit.COMMAND_LINE and not people.may_operate(run.owner):
        endings.finish(run, Finish(State.CANCELLED, f"{run.started_by} may no longer run agents."))
    elif run.question:
        questions.ask(run, run.question, run.asked_commit)
    elif run.is_taken_over or (run.paused_by and attempt is None):
        records.report(run, State.WAITING, records.pause_note(run))
    elif attempt:
        _require_host(run)
        STEPS[attempt.kind](run, attempt)
        return bool(attempt.outcome)
    else:
        return _choose(run)
    return False


def _require_host(run: WorkflowRun) -> None:
    host_id = run.worktree.host_id if run.worktree else run.project.host_id
    if not nodes.is_online(host_id):
        if host_id == run.project.host_id and Host.objects.filter(pk=host_id or 0, state="lost").exists():
            raise Refusal("Its host has been given up as lost.")
        raise HostUnreachable(OFFLINE)


def _choose(run: WorkflowRun) -> bool:
    """Between two steps: puts the worktree in order, and begins the next step or ends the run."""
    attempts = list(run.attempts.all())
    history, last = records.history_of(attempts), attempts[-1] if attempts else None
    if last and run.retry_from is None and (ending := decisions.certain_end(run.definition, history)):
        endings.finish(run, Finish(ending.state, f"{ending.detail} {last.detail}".strip()))
        return False
    _require_host(run)
    if not work.is_ready(run):
        return _prepare(run)
    if not _is_at_rest(run):
        return False
    if last and last.kind == Kind.REVIEW and not last.commit and not questions.settle_edits(run, last):
        return False

    def decide(head: str) -> Begin | Finish:
        present = decisions.Work(head, work.of(run).start_commit)
        return decisions.next_move(run.definition, history, present, run.retry_from)

    now = work.standing(run)
    move = decide(UNCOMMITTED if now.changed else now.head)
    is_for_author = isinstance(move, Begin) and run.definition.steps[move.position].kind == Kind.AGENT
    if now.changed and not is_for_author:
        now = work.commit(run, actor=run.actor, session=None, message=BY_HAND)
        move = decide(now.head)
    if isinstance(move, Finish):
        endings.finish(run, move)
        return False
    return _begin(run, move, number=len(attempts) + 1, commit=now.head)


def _prepare(run: WorkflowRun) -> bool:
    pool_id = run.options.pool_id
    if pool_id and not (run.worktree and run.worktree.lives_in_pool) and not pool_hosts.has_room(pool_id):
        raise pool_hosts.PoolFull(POOL_IS_FULL)
    records.report(run, State.RUNNING, "Its worktree is being set up.")
    work.prepare(run)
    return True


def _is_at_rest(run: WorkflowRun) -> bool:
    """Stops the agents that a person has resumed, once they are idle."""
    running = agents.sessions_of(run).filter(pk__in=Session.in_use())
    if busy := running.exclude(activity=Session.Activity.IDLE).first():
        records.report(run, State.WAITING, f"It goes on when the session {busy} is idle.")
        return False
    agents.stop_all(run)
    return True


@transaction.atomic
def _begin(run: WorkflowRun, move: Begin, *, number: int, commit: str) -> bool:
    free = records.under_way(run).filter(paused_by="", retry_from=run.retry_from)
    if free.update(state=State.RUNNING, detail="", retry_from=None):
        step = run.definition.steps[move.position]
        run.attempts.create(
            number=number,
            position=move.position,
            kind=step.kind,
            persona_id=step.persona_id,
            cause=move.cause,
            retried_from=run.retry_from,
            found_commit=commit,
        )
        changes.announce(WORKFLOWS_TOPIC)
    return True


def _refused(run: WorkflowRun, attempt: Attempt | None, refusal: Refusal) -> None:
    if refusal.code == "FORK_UNCONFIRMED":
        url = refusal.details.get("url")
        about = f"It is at {url}" if url else refusal.details.get("about", "")
        questions.ask(run, WorkflowRun.Question.FORK, refusal.details["confirm"], about)
        return
    detail = "\n".join(filter(None, [str(refusal), refusal.details.get("output", "")[-2000:]]))
    fail(run, attempt, detail, is_stopped=refusal.code == "LAUNCH_STOPPED")


def fail(run: WorkflowRun, attempt: Attempt | None, detail: str, *, is_stopped: bool = False) -> None:
    """Ends the step, or the run if it is between two. The next look winds it up."""
    if not records.under_way(run).exists():
        return
    if attempt:
        outcome = Attempt.Outcome.INTERRUPTED if is_stopped else Attempt.Outcome.FAILED
        records.close(attempt, outcome, detail, commit="")
    else:
        endings.finish(run, Finish(State.FAILED, detail))


def admit(run: WorkflowRun) -> None:
    run.started_at = timezone.now()
    records.under_way(run).update(started_at=run.started_at, state=State.RUNNING, detail="")
    changes.announce(WORKFLOWS_TOPIC)
