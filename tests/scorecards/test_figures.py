"""A scorecard, worked out by hand."""

import html
import re

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core.options import change as change_setting
from inbox import cards
from personas import registry
from review.checks import running
from review.checks import services as checks
from review.models import CheckState
from scorecards import figures
from scorecards.blame import tracing
from scorecards.models import SessionRecord
from scorecards.outcomes import SessionOutcome
from sessions_app import services
from sessions_app.models import Baseline, QueuedPrompt, Session
from sessions_app.queue import prompt_queue
from tests.scorecards.test_blame import remove
from tests.support.repositories import git
from transcripts.scanning import scanner
from usage import options

OTHER = "claude-opus-5"
PAGE = "/admin/personas/persona/developer"
CHECK = "test ! -e broken"
DOLLAR = 100_000  # output tokens, at the rate below


@pytest.fixture
def scorecard(admin, project):
    rates = {"input": 0, "output": 10}
    change_setting(actor="test", key=options.PRICES.key, value={"claude-sonnet-5": rates, OTHER: rates})

    def read(persona_id="developer"):
        scanner.scan()
        tracing.catch_up([project.pk])
        return admin.get(f"/api/personas/{persona_id}/scorecard").json()["results"]

    return read


def check(worker):
    worktree = Baseline.objects.get(session=worker.session).worktree
    checks.enqueue(actor="test", worktree=worktree)
    running.run(CheckState.objects.get(pk=worktree.pk))


def test_a_scorecard_has_the_figures_that_are_worked_out_by_hand(hire, scorecard, configure, admin):
    configure(check_command=CHECK)
    ann = User.objects.get(username="admin")
    # Lands at once, for $1 in 60 s. A tester adds to it, and a reviewer only reads it.
    smooth = hire()
    smooth.turn(output=DOLLAR)
    tester, reader = hire("tester", joins=smooth), hire("reviewer", joins=smooth)
    tester.turn(tester.creates("test.txt", "test\n"), tester.commits())
    reader.turn()
    scorecard()
    smooth.land()
    # Fails its first check, has a review and a message, and lands, for $3 in 300 s.
    rough = hire()
    rough.turn(output=DOLLAR, seconds=100)
    rough.commit({"broken": ""})
    check(rough)
    comments = [{"path": "broken", "line": 1, "text": "Remove it."}]
    admin.post(f"/api/sessions/{rough.session.pk}/comments", {"comments": comments})
    rough.turn(queued=QueuedPrompt.objects.get(session=rough.session), output=DOLLAR, seconds=100)
    rough.turn(
        queued=prompt_queue.enqueue(actor=ann, session=rough.session, text="More"), output=DOLLAR, seconds=50
    )
    rough.turn(queued=prompt_queue.enqueue(actor="(workflow)", session=rough.session, text="Fix"), seconds=50)
    git(rough.cwd, "rm", "broken")
    rough.commit({"fixed.txt": "fixed\n"})
    check(rough)
    rough.land()
    # Is asked, interrupted and typed at, and is given up, for $2 in 40 s.
    failed = hire()
    failed.turn(output=2 * DOLLAR, seconds=20, is_interrupted=True)
    failed.turn(prompt="No, the other one", seconds=20)
    card = cards.show(
        kind="permission", key="asked", session=failed.session, title="Run it?", summary="", actions=[]
    )
    cards.record_answer(ann, card, cards.Answer("deny"))
    # Is still open, for $1 in 120 s. Another only talks in the project's folder, for $4 in 10 s.
    still_open, talker = hire(), hire(worktree=False)
    still_open.turn(output=DOLLAR, seconds=90)
    talker.turn(output=4 * DOLLAR, seconds=10)
    evaluated = hire()
    Session.objects.filter(pk=evaluated.session.pk).update(is_evaluation=True)
    evaluated.turn(output=DOLLAR)
    registry.change(actor=ann, persona_id="developer", values={"current_prompt": "Be brief."})
    # A session that resumes the open one's conversation has the old prompt.
    resumed = hire(joins=still_open, conversation_id=still_open.session.claude_session_id)
    resumed.turn(
        queued=prompt_queue.enqueue(actor="(workflow)", session=resumed.session, text="Go"), seconds=30
    )
    switched, unpriced = hire(), hire()
    switched.turn(output=DOLLAR)
    switched.turn(model=OTHER, output=DOLLAR)
    unpriced.turn(model="home-made", output=DOLLAR)

    *new, old = before = scorecard()

    assert old == {
        "version": 1,
        "model": "claude-sonnet-5",
        "sessions": 5,
        "landed": 2,
        "open": 2,
        "landed_changes": 2,
        "landed_rate": wilson(2, 4, 0.1500, 0.8500),
        "first_check_rate": wilson(1, 2, 0.0945, 0.9055),
        "review_rounds": {"value": 1 / 5, "of": 5, "too_few": True},
        "step_ins": {"value": (1 + 3) / 5, "of": 5, "too_few": True},
        "cost_usd": 1 + 3 + 2 + 1 + 4,
        "cost_per_landed_usd": {"value": (1 + 3 + 2 + 1) / 2, "of": 2, "too_few": True},
        "unpriced_models": [],
        "working_s": {"value": 60, "of": 5, "too_few": True},  # of 10, 40, 60, 120 and 300
        "seconds_to_land": {"value": pytest.approx(0, abs=120), "of": 2, "too_few": True},
    }
    assert [(row["version"], row["model"], row["cost_usd"]) for row in new] == [
        (2, f"{OTHER} + claude-sonnet-5", 2),
        (2, "home-made", None),
    ]
    assert [scorecard(name)[0]["landed_rate"]["of"] for name in ("tester", "reviewer")] == [1, 0]
    assert scorecard("tester")[0]["landed"] == 1

    for worker in (smooth, failed):
        remove(worker)
        services.delete(actor="test", session_id=worker.session.pk)
    before[-1]["open"] = 1
    assert scorecard() == before

    page = admin.get(f"{PAGE}/scorecard/").text
    assert all(
        words in page for words in ("2 of 4 · 15–85%", "too few to tell", "did different work", ">v2</text>")
    )
    links = [html.unescape(link) for link in re.findall(r'href="([^"]*version=1&amp;model=[^"]*)"', page)]
    assert [admin.get(link).text.count('<th scope="row">') for link in links] == [5, 4, 2, 5, 5, 4, 5]
    assert f"/history/{failed.session.claude_session_id}" in admin.get(links[0]).text
    assert "Chart and 1 more row" in admin.get(f"{PAGE}/change/").text


def wilson(count, of, low, high):
    bounds = {"low": pytest.approx(low, abs=1e-4), "high": pytest.approx(high, abs=1e-4)}
    return {"count": count, "of": of, "share": count / of, **bounds, "too_few": True}


def test_a_childs_spending_is_a_part_of_its_parents_change_and_a_reset_takes_a_landing_back(
    hire, scorecard, folder
):
    parent = hire()
    parent.turn(output=DOLLAR)
    child = hire("tester", parent=parent.session)
    Baseline.objects.filter(session=child.session).update(parents_commit="0" * 40)
    child.turn(output=2 * DOLLAR)
    parent.commit({"a.txt": "a\n"})
    parent.land()

    [row] = scorecard()
    assert (row["cost_usd"], row["cost_per_landed_usd"]["value"]) == (1, 3)
    assert scorecard("tester")[0]["landed_rate"]["of"] == 0

    git(folder, "reset", "--hard", "HEAD^")
    remove(parent)
    assert scorecard()[0]["landed"] == 0


def test_sessions_that_share_a_worktree_are_one_piece_of_evidence():
    record, now = SessionRecord(worktree_id=1), timezone.now()
    shared = [SessionOutcome(record, "", 0, pk, "", could_land=True, landed_at=now) for pk in range(10)]

    assert vars(figures.of(shared).landed_rate) == wilson(10, 10, 0.2065, 1)


def test_the_queries_do_not_grow_with_the_sessions(hire, scorecard, admin):
    def queries(sessions):
        for _ in range(sessions):
            hire(worktree=False).turn(output=DOLLAR)
        rows = scorecard()
        with CaptureQueriesContext(connection) as made:
            admin.get(f"{PAGE}/scorecard/")
            admin.get(f"{PAGE}/scorecard/sessions/?figure=time&version=1")
        return len(made), rows[0]["working_s"]["too_few"]

    assert "No session of this persona" in admin.get(f"{PAGE}/scorecard/").text
    few, is_too_few = queries(1)
    assert (is_too_few, queries(9)) == (True, (few, False))
