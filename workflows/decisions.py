"""Decides a run's next move from its attempts so far. It reads no clock, row or file."""

from collections.abc import Sequence
from dataclasses import dataclass

from workflows.models import Attempt, WorkflowRun
from workflows.steps import DELIVERIES, GATES, Definition, Kind

Outcome = Attempt.Outcome
State = WorkflowRun.State

PASSING = (Outcome.PASSED, Outcome.SKIPPED)
OBJECTIONS: dict[str, str] = {
    Outcome.FAILED_CHECK: "The check failed",
    Outcome.CHANGES_REQUESTED: "Changes were requested",
    Outcome.BLOCKED: "The landing was blocked",
}
ENDINGS: dict[str, State] = {
    Outcome.FAILED: State.FAILED,
    Outcome.DENIED: State.DENIED,
    Outcome.INTERRUPTED: State.INTERRUPTED,
    Outcome.CANCELLED: State.CANCELLED,
}
MAX_REPEATS = 5


@dataclass(frozen=True)
class Past:
    """An attempt that has ended."""

    number: int
    position: int
    outcome: str
    commit: str = ""  # the work when it ended
    has_changed: bool = False  # the work
    cause: int | None = None
    retried_from: int | None = None
    is_by_person: bool = False  # its outcome


@dataclass(frozen=True)
class Work:
    """The commit that the worktree is at, and the one that it started from."""

    head: str
    start: str = ""


@dataclass(frozen=True)
class Begin:
    position: int
    cause: int | None = None  # the attempt whose objection it answers


@dataclass(frozen=True)
class Finish:
    state: str
    detail: str = ""


def next_move(
    definition: Definition, history: Sequence[Past], work: Work, retry_from: int | None = None
) -> Begin | Finish:
    last, passed = history[-1] if history else None, passed_steps(definition, history)
    if retry_from is not None:
        passed = {position: past for position, past in passed.items() if position < retry_from}
        position = _due(definition, passed, work)
        return Begin(position, _open_objection(definition, history, position))
    if ending := certain_end(definition, history):
        return ending
    if last and last.outcome in OBJECTIONS and last.commit == work.head:
        return _after_objection(definition, history)
    position = _due(definition, passed, work)
    if position == len(definition.steps):
        return Finish(State.DONE)
    if _is_going_round(history, position):
        return Finish(State.FAILED, f"The work changed each time that step {position + 1} looked at it.")
    return Begin(position)


def certain_end(definition: Definition, history: Sequence[Past]) -> Finish | None:
    """The end that the last attempt brings, whatever the worktree holds by now."""
    if not history:
        return None
    last = history[-1]
    if last.outcome in ENDINGS:
        return Finish(ENDINGS[last.outcome], f"Step {last.position + 1} did not finish.")
    has_landed = definition.steps[last.position].kind == Kind.LAND and last.outcome in PASSING
    return Finish(State.DONE) if has_landed else None


def furthest_retry(definition: Definition, history: Sequence[Past]) -> int:
    """The last step that a retry may begin at. No retry skips a step that has not passed."""
    passed, last = passed_steps(definition, history), len(definition.steps) - 1
    return next((position for position in range(last) if position not in passed), last)


def rounds_used(history: Sequence[Past]) -> int:
    """How often the work has gone back since the start or the last retry. A person's requests are free."""
    by_people, used = {past.number for past in history if past.is_by_person}, 0
    for past in history:
        if past.retried_from is not None:
            used = 0
        elif past.cause is not None and past.cause not in by_people:
            used += 1
    return used


def author_of(definition: Definition, history: Sequence[Past], position: int) -> int | None:
    """The step that gets back what this one objects to: one so marked, or the first that changed the work."""
    earlier = [index for index, step in enumerate(definition.steps[:position]) if step.kind == Kind.AGENT]
    marked = [index for index in reversed(earlier) if definition.steps[index].is_author]
    changers = {past.position for past in history if past.has_changed}
    return next(iter([*marked, *(index for index in earlier if index in changers), *earlier[::-1]]), None)


def passed_steps(definition: Definition, history: Sequence[Past]) -> dict[int, Past]:
    """The steps that stand as done. A persona's work, or a retry, undoes all that follow it."""
    passed: dict[int, Past] = {}
    for past in history:
        is_work = definition.steps[past.position].kind == Kind.AGENT
        for cut in (past.retried_from, past.position if is_work else None):
            if cut is not None:
                passed = {position: one for position, one in passed.items() if position < cut}
        if past.outcome in PASSING:
            passed[past.position] = past
        else:
            passed.pop(past.position, None)
    return passed


def _due(definition: Definition, passed: dict[int, Past], work: Work) -> int:
    """The first step that is not done, unless one that it relies on has passed another commit."""
    count = len(definition.steps)
    due = next((position for position in range(count) if position not in passed), count)
    while stale := [
        one for one in _relied_on(definition, passed, work, due) if passed[one].commit != work.head
    ]:
        due = stale[0]
    return due


def _relied_on(definition: Definition, passed: dict[int, Past], work: Work, position: int) -> list[int]:
    """The earlier steps that must have passed the present commit before this one begins."""
    steps = definition.steps
    kind = steps[position].kind if position < len(steps) else None
    if kind == Kind.AGENT:
        return []
    last_work = max((index for index in range(position) if steps[index].kind == Kind.AGENT), default=-1)
    relied = set(range(last_work + 1, position))
    if kind in DELIVERIES:
        # Of each gate, its last. One that passed before anything was written judged a plan, and not the work.
        latest = {
            (step.kind, step.persona_id): index
            for index, step in enumerate(steps[:position])
            if step.kind in GATES and (step.kind == Kind.CHECK or passed[index].commit != work.start)
        }
        relied |= set(latest.values())
    return sorted(relied)


def _after_objection(definition: Definition, history: Sequence[Past]) -> Begin | Finish:
    last = history[-1]
    author, objection = author_of(definition, history, last.position), OBJECTIONS[last.outcome]
    if author is None:
        is_last_step = last.position == len(definition.steps) - 1
        if is_last_step and definition.steps[last.position].kind == Kind.REVIEW:
            return Finish(State.DONE, "The reviewer asks for changes.")
        return Finish(State.FAILED, f"{objection}, and no earlier step could fix that.")
    if not last.is_by_person and rounds_used(history) >= definition.max_rounds:
        rounds = "1 round" if definition.max_rounds == 1 else f"{definition.max_rounds} rounds"
        return Finish(State.FAILED, f"{objection} after {rounds}, which is this workflow's limit.")
    return Begin(author, last.number)


def _open_objection(definition: Definition, history: Sequence[Past], position: int) -> int | None:
    """The objection that a retried step has yet to answer."""
    if not history:
        return None
    last = history[-1]
    if last.outcome in OBJECTIONS and author_of(definition, history, last.position) == position:
        return last.number
    return last.cause if last.position == position and last.outcome not in PASSING else None


def _is_going_round(history: Sequence[Past], position: int) -> bool:
    recent = history[-MAX_REPEATS:]
    is_unasked = all(past.retried_from is None and not past.is_by_person for past in recent)
    return is_unasked and [past.position for past in recent] == [position] * MAX_REPEATS
