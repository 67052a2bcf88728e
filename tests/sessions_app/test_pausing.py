"""What ends a pause, and what is queued then, where nothing has to run."""

import pytest
from django.utils import timezone

from core.models import Project
from sessions_app.models import Session
from sessions_app.queue import prompt_queue
from tests.support.launches import launched


@pytest.fixture
def session(seeded):
    project = Project.objects.create(path="/nowhere")
    return launched(Session.objects.create(project=project, status="running"))


def fail(session, prompt):
    times = {"started_at": timezone.now(), "ended_at": timezone.now()}
    key = str(session.turns.count())
    turn = session.turns.create(launch=session.launch, key=key, outcome="failed", prompt=prompt, **times)
    Session.objects.update(last_turn=turn, paused_after=turn)


def test_each_prompt_after_a_pause_goes_first_however_many_there_are(session):
    for number in range(70):
        fail(session, "")
        prompt_queue.enqueue(actor="test", session=session, text=str(number))

    assert [int(prompt.text) for prompt in session.prompts.all()] == list(range(70))[::-1]


@pytest.mark.parametrize(
    ("typed", "is_repeated"), [("Fix it.", True), (f"Use ghp_{'a1B2' * 9}.", False), ("! rm notes", False)]
)
def test_try_again_repeats_a_prompt_typed_by_hand_unless_it_has_a_secret_or_is_a_command(
    session, typed, is_repeated
):
    fail(session, typed)

    prompt_queue.go_on(session, repeats_prompt=True)

    assert session.prompts.get().text == (typed if is_repeated else prompt_queue.GO_ON)
