"""Erases what a purged conversation has left in workflow runs."""

from django.db import transaction
from django.db.models import Q

from core import changes
from inbox.models import INBOX_TOPIC, Card
from transcripts.models.history import PURGED
from workflows.models import QUESTION_CARD, REVIEW_CARD, WORKFLOWS_TOPIC, Attempt, WorkflowRun, notice_key


@transaction.atomic
def erase(held: Q, why: str) -> None:
    """Ends the runs that have an attempt which `held` matches, and erases their words.

    Each step is told the task and the answers before it, so all of a run's words go. Outcomes and costs stay.
    """
    run_ids = list(Attempt.objects.filter(held).values_list("run", flat=True))
    runs = WorkflowRun.objects.filter(pk__in=run_ids)
    runs.filter(state__in=WorkflowRun.UNDER_WAY).update(state=WorkflowRun.State.INTERRUPTED, question="")
    runs.update(title=PURGED, task=PURGED, detail=why)
    Attempt.objects.filter(run__in=run_ids).update(detail="", answer="", comments="", denied=[])
    Card.objects.filter(kind__in=[QUESTION_CARD, REVIEW_CARD], key__in=list(map(str, run_ids))).delete()
    Card.objects.filter(key__in=list(map(notice_key, run_ids))).delete()
    changes.announce(WORKFLOWS_TOPIC, INBOX_TOPIC)


def is_erased(run_id: int) -> bool:
    return WorkflowRun.objects.filter(pk=run_id, task=PURGED).exists()
