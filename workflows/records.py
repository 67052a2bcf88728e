"""The reads and writes that the engine shares with people's requests. No write undoes a later one."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from claude_code.transcript.records import storable
from core import changes
from inbox import cards
from inbox.models import Card
from review import authors
from sessions_app.models import Session
from transcripts.models.history import PURGED
from workflows.decisions import Past
from workflows.models import QUESTION_CARD, REVIEW_CARD, WORKFLOWS_TOPIC, Attempt, WorkflowRun

State = WorkflowRun.State


def under_way(run: WorkflowRun) -> QuerySet[WorkflowRun]:
    return WorkflowRun.objects.filter(pk=run.pk, state__in=WorkflowRun.UNDER_WAY)


def open_attempt(run: WorkflowRun) -> Attempt | None:
    return run.attempts.filter(outcome="").first()


def history_of(attempts: Iterable[Attempt], *, with_open: bool = False) -> list[Past]:
    return [
        Past(
            number=attempt.number,
            position=attempt.position,
            outcome=attempt.outcome,
            commit=attempt.commit,
            has_changed=attempt.commit not in ("", attempt.found_commit),
            cause=attempt.cause,
            retried_from=attempt.retried_from,
            is_by_person=bool(attempt.decided_by),
        )
        for attempt in attempts
        if attempt.outcome or with_open
    ]


def report(run: WorkflowRun, state: str, detail: str = "") -> None:
    """Shows what a run is doing or waits for."""
    if (run.state, run.detail) != (state, detail):
        unchanged = under_way(run).filter(
            question="", paused_by=run.paused_by, is_taken_over=run.is_taken_over
        )
        if unchanged.update(state=state, detail=detail):
            changes.announce(WORKFLOWS_TOPIC)
        run.state, run.detail = state, detail


def pause_note(run: WorkflowRun) -> str:
    """What a paused run shows once it has come to rest."""
    return f"{'Taken over' if run.is_taken_over else 'Paused'} by {run.paused_by}."


def cards_of(run: WorkflowRun) -> QuerySet[Card]:
    return cards.pending().filter(kind__in=[QUESTION_CARD, REVIEW_CARD], key=str(run.pk))


def session_to_lead(run: WorkflowRun) -> Session | None:
    """The session of the step under way, or else the author's."""
    attempt = open_attempt(run)
    if attempt and attempt.session_id and not run.question:
        return Session.objects.filter(pk=attempt.session_id).first()
    return authors.of(run.worktree) if run.worktree else None


def note(attempt: Attempt, **fields: Any) -> bool:
    """Stores what is known of an open attempt. False if it has ended meanwhile."""
    with transaction.atomic():
        # A purge holds this lock too, so the words that it has erased do not come back.
        run = (
            WorkflowRun.objects.select_for_update(no_key=True).only("task").filter(pk=attempt.run_id).first()
        )
        texts = {name: fields[name] for name in ("detail", "answer", "comments") if name in fields}
        fields |= {name: storable(text) if run and run.task != PURGED else "" for name, text in texts.items()}
        if not Attempt.objects.filter(pk=attempt.pk, outcome="").update(**fields):
            return False
        changes.announce(WORKFLOWS_TOPIC)
    for name, value in fields.items():
        setattr(attempt, name, value)
    return True


def close(attempt: Attempt, outcome: str, detail: str = "", **fields: Any) -> bool:
    """Ends an attempt. Unless `commit` is given, its outcome is for the commit that it found."""
    fields.setdefault("commit", attempt.found_commit)
    return note(attempt, outcome=outcome, detail=detail, finished_at=timezone.now(), **fields)
