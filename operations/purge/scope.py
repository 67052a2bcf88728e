"""Works out which rows belong to a conversation, before a purge changes any of them.

A session holds one conversation after another. Its prompts, cards and audit entries belong to the
conversation that it held at their time.
"""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from core.models import AuditEvent, Conversation
from sessions_app import naming
from sessions_app.models import ConversationSpan, QueuedPrompt, Session
from transcripts.models import Outline, PendingPurge


@dataclass(frozen=True)
class HoldingPeriod:
    """A time in which one session held the conversation."""

    session_id: int
    since: datetime | None  # None if it was the session's first
    until: datetime | None  # None if the session has held no other since

    def covers(self, column: str) -> Q:
        bounds = {f"{column}__gte": self.since, f"{column}__lt": self.until}
        return Q(**{lookup: moment for lookup, moment in bounds.items() if moment})


@dataclass(frozen=True)
class Scope:
    """The rows that belong to one conversation."""

    conversation_id: str
    asked_at: datetime
    with_artifacts: bool
    periods: list[HoldingPeriod]
    prompt_ids: set[int]  # with those of prompts that have been deleted
    task_ids: set[int]
    titles: set[str]  # that its sessions had meanwhile, apart from default ones

    @property
    def session_ids(self) -> set[int]:
        return {period.session_id for period in self.periods}

    def during(self, session_column: str, time_column: str) -> Q:
        """A filter for the rows that a session made while it held the conversation."""
        return _during(self.periods, session_column, time_column)


def of(pending: PendingPurge) -> Scope:
    periods = _periods(pending.pk)
    events = list(session_events(periods).values_list("target", "details"))
    taken = AuditEvent.objects.filter(_during(periods, "details__session", "at"), action="task.take")
    titles = {target.partition(": ")[2] for target, _ in events}
    titles.update(Conversation.objects.filter(pk=pending.pk).values_list("name", flat=True))
    titles.update(Session.objects.filter(claude_session_id=pending.pk).values_list("title", flat=True))
    titles -= _later_titles(pending, periods)
    queued = {details["prompt"] for _, details in events if "prompt" in details}
    deleted = queued - set(QueuedPrompt.objects.filter(pk__in=queued).values_list("pk", flat=True))
    return Scope(
        conversation_id=pending.pk,
        asked_at=pending.asked_at,
        with_artifacts=pending.with_artifacts,
        periods=periods,
        prompt_ids=deleted | set(_prompts(periods, pending.asked_at).values_list("pk", flat=True)),
        task_ids={_id_in(target) for target in taken.values_list("target", flat=True)},
        titles={title for title in titles if title and not naming.is_default(title)},
    )


def session_events(periods: list[HoldingPeriod]) -> QuerySet[AuditEvent]:
    """The audit entries that are about the sessions themselves."""
    condition = Q(pk__in=[])
    for period in periods:
        condition |= Q(target__startswith=f"session {period.session_id}: ") & period.covers("at")
    return AuditEvent.objects.filter(condition)


def _later_titles(pending: PendingPurge, periods: list[HoldingPeriod]) -> set[str]:
    """New titles that a person gave its sessions once the conversation had been thrown away."""
    events = session_events(periods)
    changes = events.filter(action="session.change", at__gt=pending.asked_at)
    renamed = [event.target for event in changes if "title" in event.details.get("fields", ())]
    earlier = events.filter(at__lte=pending.asked_at).values_list("target", flat=True)
    later = {target.partition(": ")[2] for target in set(renamed) - set(earlier)}
    # A title that is cleared becomes the transcript's own again.
    return later - set(Outline.objects.filter(pk=pending.pk).values_list("title", flat=True))


def _periods(conversation_id: str) -> list[HoldingPeriod]:
    own_spans = ConversationSpan.objects.filter(claude_session_id=conversation_id)
    session_ids = set(own_spans.values_list("session_id", flat=True))
    periods = []
    for session_id in session_ids:
        spans = list(ConversationSpan.objects.filter(session_id=session_id))
        starts = [None, *(span.since for span in spans[1:]), None]
        periods += [
            HoldingPeriod(session_id, starts[index], starts[index + 1])
            for index, span in enumerate(spans)
            if span.claude_session_id == conversation_id
        ]
    # A session that was made for the conversation has no span until it is launched.
    unlaunched = Session.objects.filter(claude_session_id=conversation_id).exclude(pk__in=session_ids)
    for session in unlaunched:
        has_past = ConversationSpan.objects.filter(session_id=session.pk).exists()
        periods += [] if has_past else [HoldingPeriod(session.pk, None, None)]
    return periods


def _during(periods: list[HoldingPeriod], session_column: str, time_column: str) -> Q:
    condition = Q(pk__in=[])
    for period in periods:
        condition |= Q(**{session_column: period.session_id}) & period.covers(time_column)
    return condition


def _prompts(periods: list[HoldingPeriod], asked_at: datetime) -> QuerySet[QueuedPrompt]:
    """The prompts that were typed into the conversation, and those that were still waiting for it."""
    typed = Q(sent_at__isnull=False) & _during(periods, "session_id", "sent_at")
    current = [period.session_id for period in periods if period.until is None]
    waiting = Q(session_id__in=current, sent_at=None, created_at__lte=asked_at)
    return QueuedPrompt.objects.filter(typed | waiting)


def _id_in(target: str) -> int:
    """The number in an audit entry's target, such as "task 7: for tester"."""
    return int(target.partition(":")[0].split()[-1])
