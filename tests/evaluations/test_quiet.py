"""An evaluation's runs ask for nobody's attention. Each test has an ordinary session to compare with."""

import pytest
from django.utils import timezone

from artifacts import listing
from artifacts.models import Artifact
from automation.caps import cap_cards
from automation.caps.verdicts import Pause
from inbox import cards
from sessions_app import turns
from sessions_app.models import Session, Turn
from tests.scorecards.conftest import begin, folder, hire, project  # noqa: F401


@pytest.fixture
def workers(hire):  # noqa: F811
    usual, run = hire(), hire()
    run.session.is_evaluation = True
    run.session.save(update_fields=["is_evaluation"])
    return usual, run


def test_neither_a_turns_end_nor_a_crash_is_notified(workers):
    notified = Turn.objects.filter(awaits_notifying=True).values_list("session", flat=True)
    for worker in workers:
        worker.turn()
    assert list(notified.all()) == [workers[0].session.pk]

    Turn.objects.update(error=turns.LAUNCH_ENDED, news_at=None, awaits_notifying=False)
    for worker in workers:
        turns.report_cut_off(worker.session)
    assert list(notified.all()) == [workers[0].session.pk]


def test_spending_that_cannot_be_counted_raises_no_card(workers):
    Session.objects.update(status=Session.Status.RUNNING)
    for worker in workers:
        cap_cards.show(worker.session, Pause("unpriced", "Its model has no price.", has_only_cap=False))
    assert [card.session_id for card in cards.pending()] == [workers[0].session.pk]


def test_its_files_are_listed_only_for_the_run_itself(workers):
    document = {"kind": "document", "created_at": timezone.now(), "updated_at": timezone.now()}
    usual, of_run = (
        Artifact.objects.create(conversation_id=one.session.claude_session_id, local_path="/a.md", **document)
        for one in workers
    )
    assert (
        list(listing.matching()) == list(listing.matching(project=usual.conversation.project_id)) == [usual]
    )
    assert list(listing.matching(session=workers[1].session.pk)) == [of_run]
