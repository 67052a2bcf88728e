"""What came of each of a persona's sessions. It takes a fixed number of queries, however many there are."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Count, QuerySet

from personas.models import Persona
from scorecards import costs
from scorecards.models import Author, CheckRecord, LandedWork, SessionEvent, SessionRecord, TurnRecord
from worktrees.models import Worktree


@dataclass
class SessionOutcome:
    """One session's part in each figure. None is where it has no part."""

    record: SessionRecord
    model: str
    working_s: float
    session_id: int  # the last that held its conversation
    conversation_id: str
    could_land: bool = False
    landed_at: datetime | None = None
    is_open: bool = False
    first_check_passed: bool | None = None
    review_rounds: int | None = None
    step_ins: int | None = None
    cost: costs.Cost = field(default_factory=costs.Cost)
    cost_with_children: costs.Cost = field(default_factory=costs.Cost)

    @property
    def seconds_to_land(self) -> float | None:
        return (self.landed_at - self.record.started_at).total_seconds() if self.landed_at else None


@dataclass(frozen=True)
class PastTurn:
    at: datetime
    seconds: float
    model: str
    has_task: bool
    has_changed: bool


def of(persona: Persona) -> list[SessionOutcome]:
    """A session counts once one of its turns has ended."""
    records = SessionRecord.objects.filter(persona=persona)
    turns, events = _turns(records), _events(records)
    worktree_ids = records.values("worktree_id")
    landings: dict[int, list[datetime]] = defaultdict(list)
    for worktree_id, at in LandedWork.objects.filter(worktree_id__in=worktree_ids).values_list(
        "worktree_id", "at"
    ):
        landings[worktree_id].append(at)
    checks: dict[int, list[CheckRecord]] = defaultdict(list)
    for check in CheckRecord.objects.filter(worktree_id__in=worktree_ids):
        checks[check.worktree_id].append(check)
    present = set(Worktree.objects.filter(pk__in=worktree_ids, removed_at=None).values_list("pk", flat=True))
    authors = Author.objects.filter(record__in=records)
    latest = {author.record_id: author for author in authors}

    found = {}
    for record in records:
        if own := turns.get(record.pk):
            author = latest[record.pk]
            outcome = found[record.pk] = SessionOutcome(
                record,
                model=" + ".join(sorted({turn.model for turn in own} - {""})),
                working_s=sum(turn.seconds for turn in own),
                session_id=author.session_id,
                conversation_id=author.claude_session_id,
            )
            _judge_work(outcome, own, landings[record.worktree_id], checks[record.worktree_id])
            outcome.is_open = outcome.could_land and not outcome.landed_at and record.worktree_id in present
            if not record.is_partial:
                counts = events[record.pk]
                outcome.review_rounds = counts.pop(SessionEvent.Kind.REVIEW, 0)
                outcome.step_ins = sum(counts.values())
    spent = costs.of(authors, landable={pk for pk, outcome in found.items() if outcome.could_land})
    for pk, outcome in found.items():
        outcome.cost, outcome.cost_with_children = spent.own[pk], spent.with_children[pk]
    return list(found.values())


def _judge_work(
    outcome: SessionOutcome, turns: list[PastTurn], landings: list[datetime], checks: list[CheckRecord]
) -> None:
    record = outcome.record
    if not record.worktree_id or record.parents_worktree_id is not None:
        return
    if record.has_joined or record.is_reviewer:
        first = next((turn for turn in turns if turn.has_changed), None)
        since = first.at - timedelta(seconds=first.seconds) if first else None
    else:
        first = next((turn for turn in turns if turn.has_task), turns[0])
        since = record.started_at
    if first is None or since is None:
        return
    outcome.landed_at = next((at for at in landings if at >= since), None)
    outcome.could_land = bool(outcome.landed_at) or any(turn.has_task or turn.has_changed for turn in turns)
    if outcome.could_land and not record.is_partial:
        outcome.first_check_passed = next((one.passed for one in checks if one.started_at >= first.at), None)


def _turns(records: QuerySet[SessionRecord]) -> dict[int, list[PastTurn]]:
    columns = ("author__record", "at", "started", "ended", "model", "has_task", "has_changed")
    found = defaultdict(list)
    for pk, at, started, ended, *rest in TurnRecord.objects.filter(author__record__in=records).values_list(
        *columns
    ):
        found[pk].append(PastTurn(at, max(ended - started, 0), *rest))
    return found


def _events(records: QuerySet[SessionRecord]) -> dict[int, dict[str, int]]:
    found: dict[int, dict[str, int]] = defaultdict(dict)
    counted = (
        SessionEvent.objects.filter(record__in=records).values_list("record", "kind").annotate(Count("pk"))
    )
    for pk, kind, count in counted:
        found[pk][kind] = count
    return found
