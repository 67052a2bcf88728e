"""Asks for a worktree's check, stops it, and sends its failure to the agent."""

import contextlib
import uuid

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from common.errors import Conflict
from core import audit, changes
from node.checks.data import WorktreeFiles
from node.wire.data import HostUnreachable
from review import authors
from review.checks import reports, requests
from review.models import CheckState
from sessions_app.models import QueuedPrompt, Session, Turn
from sessions_app.queue import prompt_queue
from worktrees.models import REVIEW_TOPIC, Worktree

Phase = CheckState.Phase


def states() -> QuerySet[CheckState]:
    return CheckState.objects.select_related("worktree__project", "worktree__comparison")


def row_of(worktree_id: int) -> QuerySet[CheckState]:
    """The worktree's row, to update. It is added if it is missing."""
    CheckState.objects.bulk_create([CheckState(worktree_id=worktree_id)], ignore_conflicts=True)
    return states().filter(pk=worktree_id)


def start(*, actor: audit.Actor, worktree: Worktree) -> None:
    """Has the check run in the background. A check that already waits or runs is joined."""
    if not worktree.project.check_command.strip():
        raise Conflict(
            f"{worktree.project} has no check command. Give it one on the Projects page.", code="NO_CHECK"
        )
    if not worktree.exists:
        raise Conflict(
            "This worktree's folder is gone. Launching its session puts it back.", code="NO_WORKTREE"
        )
    if not worktree.is_set_up:
        raise Conflict(
            "This worktree's set-up has not finished. Wait for it, or launch its session again.",
            code="NOT_SET_UP",
        )
    requests.require_confinement(worktree)
    enqueue(actor=actor, worktree=worktree)


@transaction.atomic
def enqueue(*, actor: audit.Actor, worktree: Worktree, turn: Turn | None = None) -> None:
    idle = row_of(worktree.pk).exclude(phase__in=CheckState.ACTIVE)
    blank = {"started_at": None, "ended_at": None, "sent_at": None, "tree": "", "summary": "", "output": ""}
    if idle.update(phase=Phase.WAITING, job=uuid.uuid4().hex, asked_at=timezone.now(), turn=turn, **blank):
        audit.record(actor, "check.start", worktree)
        changes.announce(REVIEW_TOPIC)


def stop(*, actor: audit.Actor, worktree: Worktree) -> None:
    """Ends a check that waits or runs. It leaves no result."""
    active = CheckState.objects.filter(pk=worktree.pk, phase__in=CheckState.ACTIVE)
    job = active.values_list("job", flat=True).first()
    if job and active.filter(job=job).update(phase=Phase.NONE, summary="The check was stopped."):
        with contextlib.suppress(HostUnreachable):  # it is ended when the host is back
            worktree.node.checks.cancel(job)
        audit.record(actor, "check.stop", worktree)
        changes.announce(REVIEW_TOPIC)


def look(worktree: Worktree) -> WorktreeFiles:
    """Reads the worktree's files, which tells whether its result still holds, and whether it is flagged."""
    moment = timezone.now()
    files = worktree.node.checks.look(requests.work_of(worktree), requests.request_for(worktree, job=""))
    seen = {"seen_tree": files.tree, "edited_scripts": files.edited_scripts}
    row = row_of(worktree.pk).exclude(seen_at__gt=moment)
    is_news = not row.filter(**seen).exists()
    if row.update(seen_at=moment, **seen) and is_news:
        changes.announce(REVIEW_TOPIC)
    return files


def send_failure(*, actor: audit.Actor, worktree: Worktree) -> QueuedPrompt:
    """Queues the check's failure for the worktree's author, if it is that of the present files."""
    look(worktree)
    state = states().get(pk=worktree.pk)
    if state.phase != Phase.FAILED:
        raise Conflict("The check has not failed, so there is nothing to send.", code="NO_FAILURE")
    if state.is_out_of_date:
        raise Conflict("The files or the command have changed since it failed. Run it again.", code="CHANGED")
    author = authors.of(worktree)
    if author is None:
        raise Conflict(f"No agent works on {worktree.branch}. Launch one on that branch.", code="NO_AUTHOR")
    return send(actor=actor, state=state, session=author)


@transaction.atomic
def send(*, actor: audit.Actor, state: CheckState, session: Session) -> QueuedPrompt:
    """Queues a failure once. It can be sent again only if its prompt has been taken out of the queue."""
    row = CheckState.objects.filter(pk=state.pk, job=state.job, phase=Phase.FAILED)
    if not row.exclude(sent_at__isnull=False, prompt__isnull=False).update(sent_at=timezone.now()):
        raise Conflict("This failure has already been sent to the agent.", code="ALREADY_SENT")
    withdraw_failure(state)
    text = reports.request_to_fix(state.command, state.summary, state.output)
    prompt = prompt_queue.enqueue(actor=actor, session=session, text=text)
    row.update(prompt=prompt)
    audit.record(actor, "check.send", state.worktree)
    changes.announce(REVIEW_TOPIC)
    return prompt


def note_sent(*, worktree: Worktree, prompt: QueuedPrompt) -> None:
    """Records that a higher app has queued the failure, so that nobody sends it again."""
    row_of(worktree.pk).filter(phase=Phase.FAILED).update(sent_at=timezone.now(), prompt=prompt)
    changes.announce(REVIEW_TOPIC)


def withdraw_failure(state: CheckState) -> None:
    """Takes back an earlier failure that is still in the queue, since a newer result replaces it."""
    queued = QueuedPrompt.objects.filter(pk=state.prompt_id or 0, state=QueuedPrompt.State.QUEUED)
    if prompt := queued.first():
        with contextlib.suppress(Conflict):  # it has just been typed
            prompt_queue.withdraw(actor=audit.SYSTEM, prompt=prompt)
