"""Who may go on once a limit is reached, and what happens when nobody does."""

import time

import pytest

from automation.budgets import shared
from automation.budgets.models import Budget
from automation.caps import monitor, pauses
from automation.models import Task
from claude_code.hooks import pausing
from sessions_app.hook_server import HookCall
from sessions_app.models import Session

pytestmark = pytest.mark.database


def card_for(client):
    (card,) = client.get("/api/approvals").json()["results"]
    return card["id"], [action["id"] for action in card["actions"]]


def raise_to(client, usd):
    body = {"decision": "raise", "message": str(usd)}
    return client.post(f"/api/approvals/{card_for(client)[0]}", body).status_code


@pytest.mark.parametrize(("owner", "expected"), [("admin", 403), ("operator", 200), (None, 200)])
@pytest.mark.parametrize("kind", ["shared budget", "task's cap"])
def test_the_budget_of_a_piece_of_work_is_raised_by_its_owner_or_an_admin(
    books, admin, client_as, kind, owner, expected
):
    operator = client_as("operator")
    if kind == "shared budget":
        session = books.start(owner, shared_budget=shared.create(name="Run 1", usd=1))
    else:
        session = books.start(owner, budget_usd=1)
        Task.objects.create(
            project=books.project, text="Do it.", launches=True, budget_usd=1, session=session
        )
        for usd, status in ((None, expected), (2, expected), (1, 200)):
            changed = operator.patch(f"/api/sessions/{session.pk}", {"budget_usd": usd}, format="json")
            assert changed.status_code == status
    books.spend(session, 1)
    assert books.is_paused(session)
    assert card_for(admin)[1] == ["raise", "stop"]
    assert ("raise" in card_for(operator)[1]) == (expected == 200)
    assert raise_to(operator, 5) == expected
    assert books.is_paused(session) == (expected == 403)


def test_a_person_whose_budget_is_spent_gives_no_work_to_an_agent_that_is_not_theirs(
    books, admin, client_as, django_capture_on_commit_callbacks
):
    operator = client_as("operator")
    own, others, nobodys, stopped = map(books.start, ("operator", "bob", None, "bob"))
    books.end(stopped)
    admin.patch("/api/users/operator", {"monthly_budget_usd": 1})

    def send(client, session):
        return client.post(f"/api/sessions/{session.pk}/prompts", {"text": "Go on."})

    queued = send(operator, others).json()
    books.spend(own, 1)
    assert books.is_paused(own)
    task = {"project_id": books.project.pk, "task_owner": "developer", "text": "Do it."}
    for refused in (
        send(operator, others),
        send(operator, nobodys),
        operator.patch(f"/api/sessions/{others.pk}/prompts/{queued['id']}", {"text": "Do mine."}),
        operator.post(f"/api/sessions/{stopped.pk}/launch", {"mode": "full", "task": "Do mine."}),
        operator.post("/api/tasks", task),
    ):
        assert (refused.status_code, refused.json()["code"]) == (409, "BUDGET_SPENT")
    assert [send(operator, own).status_code < 300, send(admin, others).status_code < 300] == [True, True]

    with django_capture_on_commit_callbacks(execute=True):
        admin.patch("/api/users/operator", {"monthly_budget_usd": 2})
    assert send(operator, others).status_code < 300


def test_the_command_lines_user_takes_no_budget_since_its_runs_have_no_owner(admin, django_user_model):
    django_user_model.objects.create_user("command-line")
    assert admin.patch("/api/users/command-line", {"daily_budget_usd": 1}).status_code == 400
    assert [row["username"] for row in admin.get("/api/users").json()["results"]] == ["admin"]


@pytest.mark.parametrize(("held_s", "expected"), [(0, None), (1, pausing.NO_FURTHER_TURN)])
def test_a_pause_ends_the_turn_before_its_hook_would_time_out(books, monkeypatch, held_s, expected):
    monkeypatch.setattr(pauses, "LOOK_S", 0)
    monkeypatch.setattr(pauses.connection, "close", lambda: None)  # the test's transaction is on it
    session = books.start(budget_usd=0)
    asked_at = time.time() - held_s * (pausing.TIMEOUT_S - 3600)
    is_cancelled = iter([False, False, True]).__next__
    call = HookCall(session, "1", pausing.EVENT, {"hook_event_name": "PreCompact"}, is_cancelled, asked_at)
    assert pauses.on_checkpoint(call) == expected
    assert pauses.pause_of(session.pk)
    assert not pauses.is_holding(session.pk)


def test_the_monitor_rests_while_nothing_is_limited(books):
    books.start()
    assert books.monitor.step() == monitor.UNUSED_S
    Budget.objects.create(usd=5)
    assert books.monitor.step() <= monitor.CALM_S


def test_a_resting_monitor_notices_a_cap_on_a_stopped_parent(books):
    parent = books.start()
    child = books.start()
    Session.objects.filter(pk=child.pk).update(parent=parent, ancestor_ids=[parent.pk])
    books.end(parent)
    assert books.monitor.step() == monitor.UNUSED_S

    Session.objects.filter(pk=parent.pk).update(budget_usd=5)

    assert books.monitor.step() <= monitor.CALM_S
