"""One function for each place that keeps a conversation's words. Each may run twice."""

import contextlib
import json
import re
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from artifacts import store
from artifacts.models import ARTIFACTS_TOPIC, Artifact, Screenshot, Version
from artifacts.screenshots import services
from automation import failures
from automation.delegation.models import Verdict
from automation.models import TASKS_TOPIC, Run, Task, Work
from common.errors import Refusal
from core import audit, changes
from core.models import AuditEvent, Conversation, KeyedRequest
from evaluations.models import Trial
from inbox import notices
from inbox.models import INBOX_TOPIC, Card
from landing.models import Landing, PullRequest
from operations.purge.scope import Scope
from review.models import CheckState, HandOff
from scorecards.blame import purging as blame_records
from sessions_app import naming
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC, Baseline, Launch, QueuedPrompt, Session, Turn
from transcripts.mirror import limits, originals, unwanted
from transcripts.models import Outline, ScanCursor, TranscriptFile
from transcripts.models.history import PURGED
from transcripts.scanning import readers
from transcripts.search import indexing, titles
from transcripts.storage import archive, trash
from workflows import purging
from worktrees.drafts import BRANCH_PREFIX
from worktrees.models import REVIEW_TOPIC, Worktree

WAS_PURGED = "Its conversation was purged."
# The fields of the API's answers, and of audit entries' details, that can quote a conversation.
ANSWER_FIELDS = ("title", "task", "label", "text", "detail", "answer", "exit_message")
AUDIT_FIELDS = ("summary", "message")
TITLE_START = 30  # a card may have cut a title short


def copies(scope: Scope) -> None:
    archive.remove(archive.copies_of([scope.conversation_id]))
    trash.leave_trash(scope.conversation_id)


def scanned_text(scope: Scope) -> None:
    files = TranscriptFile.objects.filter(claude_session_id=scope.conversation_id)
    indexing.drop(files)
    # Without cursors, a file that comes back is read from its start. The ledger's hold no words.
    counters = [name for name, reader in readers.extractors.items() if reader.priority == readers.FIRST]
    ScanCursor.objects.filter(file__in=files).exclude(reader__in=counters).delete()
    files.update(error="")
    Outline.objects.filter(pk=scope.conversation_id).delete()
    titles.drop_unused()


def artifacts(scope: Scope) -> None:
    """Erases the conversation's artifacts.

    A deleted artifact's row always goes: it was kept only so that the transcript would not revive it.
    """
    doomed = Artifact.objects.filter(conversation=scope.conversation_id)
    if not scope.with_artifacts:
        doomed = doomed.exclude(deleted_at=None)
    own = Version.objects.filter(artifact__in=doomed)
    others = Version.objects.exclude(artifact__in=doomed)
    for sha256 in set(own.exclude(sha256__in=others.values("sha256")).values_list("sha256", flat=True)):
        store.remove(sha256)
    for artifact_id in doomed.values_list("pk", flat=True):
        events = AuditEvent.objects.filter(target__startswith=f"artifact {artifact_id}: ")
        events.update(target=f"artifact {artifact_id}: {PURGED}", details={})
    doomed.delete()
    changes.announce(ARTIFACTS_TOPIC)


def screenshots(scope: Scope) -> None:
    if scope.with_artifacts:
        for screenshot in Screenshot.objects.filter(scope.during("session_id", "created_at")):
            with contextlib.suppress(Refusal):  # another session's queue still needs it
                services.delete(actor=audit.SYSTEM, screenshot=screenshot)


def screens(scope: Scope) -> None:
    """Erases the screen of each launch that showed the conversation. One that has gone on keeps running."""
    for period in scope.periods:
        session = Session.objects.filter(pk=period.session_id).first()
        if session is None or session.launch_id is None or session.last_launch.started_at is None:
            continue
        if period.until and period.until <= session.last_launch.started_at:
            continue
        if session.is_shell and session.last_launch.started_at > scope.asked_at:
            continue
        _remove_screens(session)
        if not session.is_running:
            Launch.objects.filter(pk=session.last_launch.pk).update(
                exit_message="" if period.until else WAS_PURGED
            )
            Session.objects.filter(pk=session.pk, launch_id=session.launch_id).update(interrupted=False)


def _remove_screens(session: Session) -> None:
    host_id, launch_id = session.last_launch.host_id, str(session.launch_id)
    if host_id is not None and not originals.not_lost({host_id}):
        unwanted.add_screens(host_id, launch_id)
        return
    with limits.answering(host_id) as node:
        if session.is_running:
            node.launches.remove_checkpoint(launch_id)
        else:
            node.launches.release(launch_id)
            node.launches.remove_screens(launch_id)


def tasks_and_runs(scope: Scope) -> None:
    """Erases the text of tasks and runs. Their states and costs stay, and so does a task that is queued
    again.
    """
    own = Q(claude_session_id=scope.conversation_id) | Q(prompt__in=scope.prompt_ids)
    tasks = Task.objects.filter(own).exclude(state=Work.State.QUEUED)
    runs = Run.objects.filter(own)
    ended = {"state": Work.State.INTERRUPTED, "finished_at": timezone.now()}
    tasks.filter(finished_at=None, is_ending=False).update(**ended)
    runs.filter(finished_at=None, is_ending=False).update(**ended)
    told = [failures.key_of(work) for work in (*tasks.only("pk"), *runs.only("pk"))]
    Card.objects.filter(kind=notices.KIND, key__in=told).delete()
    tasks.update(text=PURGED, title="", options={}, answer="", detail=WAS_PURGED, denied=[])
    runs.update(answer="", detail=WAS_PURGED, denied=[])
    changes.announce(TASKS_TOPIC)


def workflow_runs(scope: Scope) -> None:
    purging.erase(scope.during("session_id", "started_at"), WAS_PURGED)


def evaluation_runs(scope: Scope) -> None:
    """Whether it passed stays, with its cost."""
    runs = Trial.objects.filter(claude_session_id=scope.conversation_id)
    runs.update(detail=WAS_PURGED, denied=[], patch="", output="")


def turns(scope: Scope) -> None:
    Turn.objects.filter(conversation_id=scope.conversation_id).delete()
    changes.announce(SESSIONS_TOPIC)


def edited_lines(scope: Scope) -> None:
    blame_records.erase(scope.conversation_id)


def verdicts(scope: Scope) -> None:
    Verdict.objects.filter(scope.during("session_id", "created_at")).update(comments="")


def prompts(scope: Scope) -> None:
    QueuedPrompt.objects.filter(pk__in=scope.prompt_ids).delete()
    for session in Session.objects.filter(pk__in=scope.session_ids):
        task = session.last_launch.task
        if task and not session.prompts.filter(kind=QueuedPrompt.Kind.BOOT, text__endswith=task).exists():
            Launch.objects.filter(pk=session.last_launch.pk).update(task="")
    changes.announce(PROMPTS_TOPIC, SESSIONS_TOPIC)


def hand_offs(scope: Scope) -> None:
    """Erases the task of a hand-off, if that began this conversation."""
    receivers = [period.session_id for period in scope.periods if period.since is None]
    HandOff.objects.filter(pk__in=receivers).update(task="")
    changes.announce(REVIEW_TOPIC)


def landings(scope: Scope) -> None:
    """Erases the words of landings, but for the message of one that has yet to make its commit."""
    own = Landing.objects.filter(scope.during("session_id", "created_at"))
    own.update(detail="", paths=[], output="")
    own.exclude(state__in=Landing.ACTIVE).update(message="")
    changes.announce(REVIEW_TOPIC)


def check_output(scope: Scope) -> None:
    CheckState.objects.filter(worktree__baselines__session__in=scope.session_ids).update(output="")


def pull_requests(scope: Scope) -> None:
    """Forgets a removed worktree's pull request. That of one which stays would be read again."""
    used = Baseline.objects.filter(session__in=scope.session_ids).values("worktree")
    PullRequest.objects.filter(worktree__in=used).exclude(worktree__removed_at=None).delete()


def branch_names(scope: Scope) -> None:
    """Renames a removed worktree's branch, which was named after its session."""
    used = Baseline.objects.filter(session__in=scope.session_ids).values("worktree")
    for worktree in Worktree.objects.filter(pk__in=used).exclude(removed_at=None):
        _retitle(AuditEvent.objects.filter(target__startswith=f"worktree {worktree.pk}: "))
        for column in ("branch", "first_branch"):
            if named := re.fullmatch(f"{BRANCH_PREFIX}.+-([0-9a-f]{{8}})", getattr(worktree, column)):
                Worktree.objects.filter(pk=worktree.pk).update(**{column: f"{BRANCH_PREFIX}agent-{named[1]}"})


def cards(scope: Scope) -> None:
    Card.objects.filter(scope.during("session_id", "created_at")).delete()
    for title in scope.titles:  # an account's card names its sessions
        Card.objects.filter(session=None, summary__contains=title[:TITLE_START]).update(summary="")
    changes.announce(INBOX_TOPIC)


def repeatable_answers(scope: Scope) -> None:
    """Erases the stored answers to requests.

    The rows stay, so that a repeated request is still not carried out twice.
    """
    for request in KeyedRequest.objects.exclude(body=""):
        answer = json.loads(request.body)
        if isinstance(answer, dict) and _describes(scope, answer):
            erased = {name: PURGED for name in ANSWER_FIELDS if answer.get(name)}
            erased_lists: dict[str, list[str]] = {"denied": []} if "denied" in answer else {}
            body = json.dumps(answer | erased | erased_lists)
            KeyedRequest.objects.filter(pk=request.pk).update(body=body)


def _describes(scope: Scope, answer: dict[str, Any]) -> bool:
    """Tells by its fields whether an answer is a prompt, a task, a run or a session."""
    if "workflow_id" in answer and "steps" in answer:
        return purging.is_erased(answer["id"])
    if "label" in answer:
        return answer.get("id") in scope.prompt_ids
    if "task_owner" in answer:
        return answer.get("id") in scope.task_ids
    if "unattended" in answer:
        return answer.get("session_id") in scope.session_ids
    return answer.get("claude_session_id") == scope.conversation_id or answer.get("title") in scope.titles


def audit_details(scope: Scope) -> None:
    """Erases the details of audit entries. Who did what, and when, stays."""
    quoting = scope.during("details__session", "at")
    for title in scope.titles:
        quoting |= Q(details__session=None, details__summary__icontains=title[:TITLE_START])
    answers = AuditEvent.objects.filter(quoting, action="approval.answer")
    for event in answers:
        erased = {name: PURGED for name in AUDIT_FIELDS if event.details.get(name)}
        AuditEvent.objects.filter(pk=event.pk).update(details=event.details | erased)


def audit_actors(scope: Scope) -> None:
    """Erases titles from the actors of audit entries.

    The first release named an agent that used the vault by its session's title.
    """
    for period in scope.periods:
        start = f"(session {period.session_id}: "
        events = AuditEvent.objects.filter(actor__startswith=start)
        meanwhile = events.filter(period.covers("at")).values_list("actor", flat=True)
        used = {actor.removeprefix(start).removesuffix(")") for actor in meanwhile} | scope.titles
        quoting = [f"{start}{title[:100]})" for title in used if not naming.is_default(title)]
        events.filter(actor__in=quoting).update(actor=f"{start}{PURGED})")


@transaction.atomic
def names(scope: Scope) -> None:
    """Erases the titles of the conversation, of its sessions, and of later ones that took them over."""
    purged = Conversation.objects.filter(pk=scope.conversation_id)
    later = Conversation.objects.filter(
        session_id__in=scope.session_ids, created_at__gte=purged.values("created_at"), name__in=scope.titles
    )
    renamed = [scope.conversation_id, *later.values_list("pk", flat=True)]
    Conversation.objects.filter(pk__in=renamed).update(name="")
    titles.index(renamed)
    for session in Session.objects.filter(pk__in=scope.session_ids, title__in=scope.titles):
        naming.forget_title(session)
    targets = [f"session {number}: {title}" for number in scope.session_ids for title in scope.titles]
    _retitle(AuditEvent.objects.filter(target__in=targets))


def _retitle(events: QuerySet[AuditEvent]) -> None:
    """Takes the title out of targets such as "session 7: Fix the refund"."""
    for target in set(events.values_list("target", flat=True)):
        events.filter(target=target).update(target=f"{target.partition(': ')[0]}: {PURGED}")
