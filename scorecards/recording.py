"""Records what sessions do, in the transactions in which it happens. `wiring` has each function called."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from inbox import held_requests
from inbox.models import Card
from node.git.data import Landed
from scorecards.blame import tracing
from scorecards.models import (
    NO_WORKTREE,
    Author,
    CheckRecord,
    LandedWork,
    SessionEvent,
    SessionRecord,
    TurnRecord,
)
from sessions_app.models import Baseline, QueuedPrompt, Session, Turn
from worktrees.models import Worktree

Kind = SessionEvent.Kind
Source = QueuedPrompt.Source


def author_of(session: Session) -> Author | None:
    """The session as it is now. A shell has no author, and an evaluation is no real work."""
    if session.is_evaluation or session.is_shell:
        return None
    return _author(session, session.claude_session_id)


def _author(session: Session, conversation_id: str) -> Author:
    return Author.objects.get_or_create(
        record=_record(session, conversation_id),
        session_id=session.pk,
        claude_session_id=conversation_id,
        defaults={"username": session.owner.get_username() if session.owner else ""},
    )[0]


def _record(session: Session, conversation_id: str) -> SessionRecord:
    """A conversation, or a fork of it, keeps the prompt that it began with, whichever session resumes it."""
    baseline = Baseline.objects.filter(session=session).first() or Baseline()
    worktree_id = baseline.worktree_id or NO_WORKTREE
    related = filter(None, [conversation_id, session.last_launch.forked_from])
    earlier = SessionRecord.objects.filter(authors__claude_session_id__in=list(related))
    if same := earlier.filter(authors__claude_session_id=conversation_id, worktree_id=worktree_id).last():
        return same
    role = _role(session, earlier.last())
    return SessionRecord.objects.get_or_create(
        session_id=session.pk,
        persona_slug=role.pop("persona_slug"),
        prompt_version=role.pop("prompt_version"),
        worktree_id=worktree_id,
        defaults={
            **role,
            "project_id": session.project_id,
            "parents_worktree_id": _parents_worktree(session) if baseline.parents_commit else None,
            "has_joined": baseline.is_handed_over,
            "is_reviewer": session.gives_verdict,
            "started_at": session.last_launch.started_at or timezone.now(),
        },
    )[0]


def _role(session: Session, earlier: SessionRecord | None) -> dict[str, Any]:
    if earlier:
        names = ("persona_id", "persona_slug", "persona_name", "prompt_version")
        return {name: getattr(earlier, name) for name in names}
    kept = session.persona_snapshot or {}
    return {
        "persona_id": session.persona_id if session.persona_id == kept.get("id") else None,
        "persona_slug": kept.get("id", ""),
        "persona_name": kept.get("name", ""),
        "prompt_version": kept.get("prompt_version", 0),
    }


def _parents_worktree(child: Session) -> int:
    first = Baseline.objects.filter(session__in=child.ancestor_ids[:1]).first()
    return (first and first.worktree_id) or NO_WORKTREE


def on_turn_stored(session: Session, turn: Turn, typed: QueuedPrompt | None, sources: list[str]) -> None:
    if session.is_evaluation:
        return
    author, launch = _author(session, turn.conversation_id), session.last_launch
    record = author.record
    is_first_task = not TurnRecord.objects.filter(author__record=record, has_task=True).exists()
    messages = (sources[1:] if is_first_task else sources).count(Source.PERSON)
    kinds = [Kind.REVIEW] * sources.count(Source.REVIEW) + [Kind.MESSAGE] * messages
    if turn.outcome == Turn.Outcome.INTERRUPTED and not turn.error:
        kinds.append(Kind.INTERRUPTION)
    SessionEvent.objects.bulk_create(SessionEvent(record=record, kind=kind) for kind in kinds)
    TurnRecord.objects.create(
        author=author,
        started=turn.started_at.timestamp(),
        ended=turn.ended_at.timestamp(),
        model=session.model if turn.has_output else "",
        has_task=bool(turn.prompt) and not (typed and typed.is_command),
        host_id=launch.host_id,
        folder=launch.current_cwd or launch.cwd,
        start_offset=turn.start_offset or 0,
        is_read=turn.start_offset is None or not turn.has_output,
    )
    transaction.on_commit(tracing.tracer.wake)


def on_card_answered(card: Card) -> None:
    """Counts a permission, a question or a plan. A budget or a limit says nothing of the persona."""
    if card.session and card.kind in held_requests.KINDS and (author := author_of(card.session)):
        SessionEvent.objects.create(record=author.record, kind=Kind.ANSWER)


def on_checked(worktree: Worktree, started_at: datetime, passed: bool) -> None:
    CheckRecord.objects.create(worktree_id=worktree.pk, started_at=started_at, passed=passed)


def on_landed(worktree: Worktree, landed: Landed) -> None:
    LandedWork.objects.update_or_create(
        worktree_id=worktree.pk, commit=landed.commit, defaults={"within": landed.within}
    )
    transaction.on_commit(tracing.tracer.wake)


def on_landing_undone(worktree: Worktree) -> None:
    LandedWork.objects.filter(worktree_id=worktree.pk, commit=worktree.landed_commit).delete()


def on_commit_made(by: str, work: Session | Worktree, session: Session | None, commit: str) -> None:
    """Records a commit of Commander's own. A workflow's, for a worktree, holds what its step has changed."""
    author = author_of(session) if session else None
    if isinstance(work, Session):
        worktree = Worktree.objects.filter(baselines__session=work).first()
        folder = work.last_launch.current_cwd
    else:
        worktree, folder = work, ""
        if author and (turn := author.turns.last()):
            TurnRecord.objects.filter(pk=turn.pk).update(has_changed=True)
    tracing.note_own_commit(tracing.Place(work.project, worktree), folder, commit, by=by, author=author)
