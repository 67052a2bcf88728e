"""The state of a task or a run, by its turn. No CLI runs, and no clock is read."""

import pytest

from automation import progress
from automation.progress import Facts
from sessions_app.models import QueuedPrompt, Turn

ARRIVED = QueuedPrompt(state="confirmed")
DONE, FAILED, INTERRUPTED = (
    Turn(outcome="done"),
    Turn(outcome="failed", error="API Error"),
    Turn(outcome="interrupted"),
)


@pytest.mark.parametrize(
    ("facts", "state", "words"),
    [
        (Facts(QueuedPrompt(detail="A draft."), is_under_way=True), "running", "A draft."),
        (Facts(ARRIVED, DONE), "done", ""),
        (Facts(ARRIVED, FAILED), "failed", "API Error"),
        (Facts(ARRIVED, INTERRUPTED), "interrupted", "in the terminal"),
        (Facts(ARRIVED, FAILED, is_under_way=True), "running", ""),
        (Facts(ARRIVED, FAILED, outwaits_account=True), "running", "when its account allows"),
        (Facts(ARRIVED, DONE, outwaits_account=True), "done", ""),
        (Facts(ARRIVED, is_under_way=True, cap_pause="It has spent $1."), "over_budget", "$1"),
        (Facts(ARRIVED, DONE, cap_pause="It has spent $1."), "done", ""),
        (Facts(ARRIVED, is_under_way=True, needs_person_for="login"), "waiting", "login"),
        (Facts(ARRIVED, DONE, exit_message="Stopped."), "done", ""),
        (Facts(ARRIVED, INTERRUPTED, exit_message="Stopped."), "interrupted", "while it worked on this"),
        (Facts(None, exit_message="Stopped."), "interrupted", "before this reached it"),
        (Facts(None), "cancelled", "removed"),
        (Facts(QueuedPrompt(state="unknown")), "interrupted", "did not confirm"),
        (Facts(ARRIVED), "interrupted", "no answer"),
    ],
)
def test_work_has_the_outcome_of_its_last_turn(facts, state, words):
    found = progress.of(facts)

    assert found.state == state
    assert words in found.detail
