"""Winds a run up, and tells its owner what there is to see."""

import contextlib

from django.db import transaction
from django.utils import timezone

from claude_code.transcript.failures import ApiFailure
from claude_code.transcript.records import storable
from common.errors import Refusal
from core import audit, changes
from inbox import cards, notices, turn_cards
from inbox.models import Card
from review import removal
from sessions_app.models import Session, Turn
from workflows import actions, agents, permissions, records, reviews
from workflows.decisions import Finish
from workflows.models import QUESTION_CARD, WORKFLOWS_TOPIC, Attempt, WorkflowRun, notice_key

State = WorkflowRun.State

HEADLINES: dict[str, str] = {
    State.DONE: "is done",
    State.FAILED: "failed",
    State.DENIED: "was denied what it needed",
    State.INTERRUPTED: "was interrupted",
}


def finish(run: WorkflowRun, ending: Finish) -> None:
    """Stops whatever the run has going, and only then stores its end. After a crash it runs again."""
    agents.stop_all(run)
    if attempt := records.open_attempt(run):
        _call_off(run, attempt)
    with transaction.atomic():
        # A cancellation or a purge may have given it its state meanwhile.
        records.under_way(run).update(state=ending.state, detail=storable(ending.detail))
        cleared = {"question": "", "paused_by": "", "is_taken_over": False, "retry_from": None}
        WorkflowRun.objects.filter(pk=run.pk).update(finished_at=timezone.now(), **cleared)
        run.refresh_from_db()
        cards.withdraw(kind=QUESTION_CARD, key=str(run.pk))
        audit.record(agents.ACTOR, "workflow_run.end", run, state=run.state)
        _tell(run)
        changes.announce(WORKFLOWS_TOPIC)
    _remove_unchanged_worktree(run)


def _call_off(run: WorkflowRun, attempt: Attempt) -> None:
    detail = actions.call_off(run, attempt)
    cost = attempt.cost_usd
    if session := Session.objects.filter(pk=attempt.session_id or 0).first():
        with contextlib.suppress(Refusal):
            cost = agents.final_cost(attempt, session)
    records.close(attempt, Attempt.Outcome.CANCELLED, detail, commit="", cost_usd=cost)


def _tell(run: WorkflowRun) -> None:
    has_card = run.state == State.DONE and reviews.show(run)
    if run.state in HEADLINES and not has_card:
        notices.tell(
            key=notice_key(run.pk),
            owner=run.owner,
            title=f"{run.definition.name} {HEADLINES[run.state]}",
            summary=f"{run.title}. {run.detail}".strip(),
            link=f"/workflows/{run.pk}",
        )


def on_turn_ended(session: Session, turn: Turn, failure: ApiFailure | None) -> None:
    """A step's turn is no news, since the run's end is. One that a person has taken over is."""
    if permissions.denying([session.pk]).exists():
        Turn.objects.filter(pk=turn.pk).update(news_at=None, awaits_notifying=False)


def may_replace(about: Card | Turn) -> bool:
    """Whether this is the card of a turn that ends its step, and so its run, whose notice says the same."""
    is_turn_card = isinstance(about, Card) and about.kind == turn_cards.KIND
    return is_turn_card and permissions.denying([about.session_id or 0]).exists()


def _remove_unchanged_worktree(run: WorkflowRun) -> None:
    """Frees the worktree of a run that only read, such as a review. One that would lose anything stays."""
    worktree = run.worktree
    if worktree is None or run.state != State.DONE:
        return
    is_shared = worktree.baselines.exclude(session__in=agents.sessions_of(run)).exists()
    if not is_shared and not run.attempts.exclude(commit__in=["", worktree.start_commit]).exists():
        with contextlib.suppress(Refusal):
            removal.remove(actor=agents.ACTOR, worktree=worktree)
