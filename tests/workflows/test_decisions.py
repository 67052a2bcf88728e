"""A run's next move, as a table."""

import dataclasses

import pytest

from workflows.decisions import Begin, Finish, Past, Work, furthest_retry, next_move
from workflows.steps import Definition, Kind, Step

STEPS = {
    "dev": Step(Kind.AGENT, "developer"),
    "author": Step(Kind.AGENT, "developer", is_author=True),
    "review": Step(Kind.REVIEW, "reviewer"),
    "check": Step(Kind.CHECK),
    "approve": Step(Kind.APPROVE),
    "pr": Step(Kind.PULL_REQUEST),
    "land": Step(Kind.LAND),
}
OUTCOMES = {"ok": "passed", "red": "failed_check", "no": "changes_requested"}
BUILD = "dev check review land"
ONE_ROUND = "0:ok:a 1:red:a 0:ok:b:cause=2"


def definition(steps):
    return Definition("Flow", [STEPS[name] for name in steps.split()], max_rounds=1)


def history(story):
    """Each word is a position, an outcome, the commit that it left, and more. The work starts at 0."""
    pasts, head = [], "0"
    for number, word in enumerate(story.split(), start=1):
        position, outcome, commit, *rest = word.split(":")
        past = Past(number, int(position), OUTCOMES.get(outcome, outcome), commit, has_changed=commit != head)
        pasts.append(
            dataclasses.replace(
                past, **{name: int(value) for name, value in (one.split("=") for one in rest)}
            )
        )
        head = commit
    return pasts


@pytest.mark.parametrize(
    ("steps", "story", "head", "move"),
    [
        (BUILD, "", "0", Begin(0)),
        (BUILD, "0:ok:a", "a", Begin(1)),
        (BUILD, "0:ok:a 1:skipped:a", "a", Begin(2)),
        (BUILD, "0:ok:a 1:ok:a 2:ok:a", "a", Begin(3)),
        (BUILD, "0:ok:a 1:ok:a 2:ok:a 3:ok:a", "edited since", "done"),
        # Work goes back, and passes through every step again.
        (BUILD, "0:ok:a 1:red:a", "a", Begin(0, cause=2)),
        (BUILD, "0:ok:a 1:ok:a 2:no:a", "a", Begin(0, cause=3)),
        (BUILD, "0:ok:a 1:ok:a 2:no:a 0:ok:a:cause=3", "a", Begin(1)),
        (BUILD, "0:ok:a 1:ok:a 2:ok:a 3:blocked:a", "a", Begin(0, cause=4)),
        (BUILD, f"{ONE_ROUND} 1:red:b", "b", "failed"),
        (BUILD, f"{ONE_ROUND} 1:ok:b 2:no:b", "b", "failed"),
        (BUILD, f"{ONE_ROUND} 1:ok:b 2:no:b:is_by_person=1", "b", Begin(0, cause=5)),
        (BUILD, "0:ok:a 1:ok:a 2:no:a:is_by_person=1 0:ok:b:cause=3 1:red:b", "b", Begin(0, cause=5)),
        (BUILD, f"{ONE_ROUND} 1:red:b 1:red:b:retried_from=1", "b", Begin(0, cause=5)),
        # Who the author is.
        ("dev dev check", "0:ok:a 1:ok:b 2:red:b", "b", Begin(0, cause=3)),
        ("dev dev check", "0:ok:0 1:ok:a 2:red:a", "a", Begin(1, cause=3)),
        ("dev author check", "0:ok:a 1:ok:b 2:red:b", "b", Begin(1, cause=3)),
        ("review", "0:no:0", "0", "done"),
        ("review land", "0:no:0", "0", "failed"),
        ("check", "0:red:0", "0", "failed"),
        # A gate holds for one commit.
        (BUILD, "0:ok:a 1:red:a", "fixed by hand", Begin(1)),
        (BUILD, "0:ok:a 1:ok:a 2:ok:a", "b", Begin(1)),
        (BUILD, "0:ok:a 1:ok:a 2:ok:a 1:ok:b", "b", Begin(2)),
        (BUILD, "0:ok:a 1:ok:a 2:void:a", "a", Begin(2)),
        ("dev approve", "0:ok:a 1:ok:a", "b", Begin(1)),
        ("dev check dev", "0:ok:a 1:ok:a 2:ok:b", "b", "done"),
        ("dev check review dev pr", "0:ok:a 1:ok:a 2:ok:a 3:ok:b", "b", Begin(1)),
        ("dev check review dev pr", "0:ok:a 1:ok:a 2:ok:a 3:ok:b 1:ok:b 2:ok:b", "b", Begin(4)),
        ("dev check dev check land", "0:ok:a 1:ok:a 2:ok:b 3:ok:b", "b", Begin(4)),
        ("dev approve dev land", "0:ok:0 1:ok:0 2:ok:a", "a", Begin(3)),
        ("dev approve land", "0:ok:0 1:ok:0", "by hand", Begin(1)),
        ("dev check dev pr approve", "0:ok:a 1:ok:a 2:ok:a 3:ok:a", "b", Begin(1)),
        ("check", "0:void:a 0:void:b 0:void:c 0:void:d 0:void:e", "f", "failed"),
        *[(BUILD, f"0:{end}:0", "0", end) for end in ("failed", "denied", "interrupted", "cancelled")],
    ],
)
def test_the_next_move(steps, story, head, move):
    decided = next_move(definition(steps), history(story), Work(head, start="0"))
    assert (decided.state if isinstance(decided, Finish) else decided) == move


@pytest.mark.parametrize(
    ("story", "head", "furthest", "asked", "move"),
    [
        ("", "0", 0, 0, Begin(0)),
        (f"{ONE_ROUND} 1:red:b", "b", 1, 1, Begin(1)),
        (f"{ONE_ROUND} 1:red:b", "b", 1, 0, Begin(0, cause=4)),
        ("0:ok:a 1:red:a 0:interrupted:a:cause=2", "a", 0, 0, Begin(0, cause=2)),
        ("0:ok:a 1:ok:a 2:ok:a 3:failed:a", "a", 3, 3, Begin(3)),
        ("0:ok:a 1:ok:a 2:ok:a 3:failed:a", "b", 3, 3, Begin(1)),
    ],
)
def test_a_retry_skips_no_step_and_keeps_an_unanswered_objection(story, head, furthest, asked, move):
    assert furthest_retry(definition(BUILD), history(story)) == furthest
    assert next_move(definition(BUILD), history(story), Work(head, start="0"), retry_from=asked) == move
