"""The steps that need no agent: the check, a person's approval, the pull request and the landing."""

from django.db import transaction

from common.errors import Conflict
from landing.models import Landing
from landing.pull_requests import lookup, opening
from landing.queue import services as landings
from review.checks import requests
from review.checks import services as checks
from review.models import CheckState
from workflows import briefs, questions, records, runs, work
from workflows.models import Attempt, WorkflowRun
from workflows.steps import Kind

Outcome = Attempt.Outcome
State = WorkflowRun.State
Phase = CheckState.Phase

MOVED_ON = "The work changed meanwhile, so this does not count."


def check(run: WorkflowRun, attempt: Attempt) -> None:
    worktree = work.of(run)
    if not attempt.is_launched:
        runs.require_check_command(run.definition, worktree.project)
        if not worktree.project.check_command.strip():
            records.close(attempt, Outcome.SKIPPED, f"{worktree.project} has no check command.")
            return
        requests.require_confinement(worktree)
        with transaction.atomic():
            if records.note(attempt, is_launched=True):
                checks.enqueue(actor=run.actor, worktree=worktree)
    state = checks.states().get(pk=worktree.pk)
    if state.is_active:
        records.report(
            run, State.RUNNING, "The check waits for its turn." if state.phase == Phase.WAITING else ""
        )
    elif not state.has_result:
        outcome = Outcome.INTERRUPTED if state.phase == Phase.NONE else Outcome.FAILED
        records.close(attempt, outcome, state.summary, answer=state.output)
    else:
        _judge_check(run, attempt, state)


def _judge_check(run: WorkflowRun, attempt: Attempt, state: CheckState) -> None:
    """A result counts only for the commit itself. Files that the check has added are left out of the work."""
    present_tree, now = checks.look(work.of(run)).tree, work.standing(run)
    is_as_checked = state.tree in ("", present_tree) and now.head == attempt.found_commit
    with transaction.atomic():
        if is_as_checked and now.new:
            WorkflowRun.objects.filter(pk=run.pk).update(leftovers=[*run.leftovers, *now.new])
        if not is_as_checked or now.changed != now.new or (not state.tree and state.phase == Phase.PASSED):
            records.close(
                attempt, Outcome.VOID, MOVED_ON if state.tree else state.summary, answer=state.output
            )
        elif state.phase == Phase.PASSED:
            detail = " ".join([state.summary, *_cautions(state.edited_scripts, now.new)])
            records.close(attempt, Outcome.PASSED, detail, answer=state.output)
        else:
            records.close(attempt, Outcome.FAILED_CHECK, state.summary, answer=state.output)


def _cautions(edited_scripts: list[str], leftovers: list[str]) -> list[str]:
    named = {
        "The work changes the check itself": edited_scripts,
        "Its new files are not committed": leftovers,
    }
    return [f"{caution}: {', '.join(paths[:5])}." for caution, paths in named.items() if paths]


def approval(run: WorkflowRun, attempt: Attempt) -> None:
    questions.ask(run, WorkflowRun.Question.APPROVAL, attempt.found_commit, _about_own_check(run, attempt))


def _about_own_check(run: WorkflowRun, attempt: Attempt) -> str:
    """Names the check's own scripts that the attempt's commit changes. Empty if there are none."""
    return " ".join(_cautions(requests.edited_scripts(work.of(run), attempt.found_commit), []))


def _is_approved(run: WorkflowRun, attempt: Attempt) -> bool:
    """Whether a person has let this very commit go on, after being told what it changes of the check."""
    same = run.attempts.filter(found_commit=attempt.found_commit).exclude(decided_by="")
    landings_let_go = same.filter(kind=Kind.LAND).exclude(outcome=Outcome.CHANGES_REQUESTED)
    return landings_let_go.exists() or same.filter(kind=Kind.APPROVE, outcome=Outcome.PASSED).exists()


def pull_request(run: WorkflowRun, attempt: Attempt) -> None:
    """It may run twice, since the forge is asked for the branch's pull request before one is opened."""
    _require_fork_confirmed(run)
    worktree, title, body = work.of(run), briefs.title(run), briefs.pull_request_body(run)
    try:
        opening.open_one(
            actor=run.actor, worktree=worktree, title=title, body=body, commit=attempt.found_commit
        )
    except Conflict as refusal:
        _close_if_no_fault(attempt, refusal)
    else:
        pull = lookup.require(worktree)
        records.close(attempt, Outcome.PASSED, f"Pull request #{pull.number} is open.", url=pull.url)


def land(run: WorkflowRun, attempt: Attempt) -> None:
    entry = landing_of(run, attempt)
    if entry is None:
        _require_fork_confirmed(run)
        if not _is_approved(run, attempt) and (about := _about_own_check(run, attempt)):
            questions.ask(run, WorkflowRun.Question.OWN_CHECK, attempt.found_commit, about)
            return
        message = briefs.landing_message(run)
        try:
            entry = landings.land(
                actor=run.actor, worktree=work.of(run), message=message, commit=attempt.found_commit
            )
        except Conflict as refusal:
            _close_if_no_fault(attempt, refusal)
            return
    if attempt.landing_id is None:
        records.note(attempt, landing=entry, is_launched=True)
    if entry.state in Landing.ACTIVE:
        records.report(run, State.RUNNING, entry.detail)
    elif entry.state == Landing.State.LANDED:
        records.close(attempt, Outcome.PASSED, f"Landed on {work.of(run).base_branch} as {entry.result[:7]}.")
    elif entry.state == Landing.State.CANCELLED:
        records.close(attempt, Outcome.INTERRUPTED, "Its landing was cancelled.")
    else:
        is_fixable = entry.cause in (Landing.Cause.CONFLICT, Landing.Cause.CHECK)
        records.close(
            attempt, Outcome.BLOCKED if is_fixable else Outcome.FAILED, entry.detail, answer=entry.output
        )


def landing_of(run: WorkflowRun, attempt: Attempt) -> Landing | None:
    """The attempt's entry in the queue, which a crash may have kept it from noting."""
    since = work.of(run).landings.filter(commit=attempt.found_commit, created_at__gte=attempt.started_at)
    return attempt.landing or since.last()


def _require_fork_confirmed(run: WorkflowRun) -> None:
    """A pool runs a fork's code unread. Neither its check nor a review that it can sway lets it out."""
    worktree = work.of(run)
    if worktree.is_pooled and worktree.is_from_fork and run.options.confirm != worktree.start_commit:
        raise Conflict(
            "Nobody has read this fork's commit.",
            code="FORK_UNCONFIRMED",
            confirm=worktree.start_commit,
            about="So far it has run only in a pool. The next step brings it into the repository.",
        )


def _close_if_no_fault(attempt: Attempt, refusal: Conflict) -> None:
    if refusal.code == "CHANGED":
        records.close(attempt, Outcome.VOID, MOVED_ON)
    elif refusal.code in ("NO_COMMITS", "NOTHING_TO_LAND"):
        records.close(attempt, Outcome.SKIPPED, "The work has no commit that its base lacks.")
    else:
        raise refusal


def call_off(run: WorkflowRun, attempt: Attempt) -> str:
    """Ends the check or the landing of an attempt whose run has ended. Says so if it is too late."""
    if attempt.kind == Kind.CHECK and attempt.is_launched:
        checks.stop(actor=run.actor, worktree=work.of(run))
    elif attempt.kind == Kind.LAND and (entry := landing_of(run, attempt)):
        try:
            landings.cancel(actor=run.actor, entry=entry)
        except Conflict as refusal:
            return str(refusal)
    return ""
