"""When a task that launches starts, waits or ends, on the database alone."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from accounts_app import limits
from automation import endings, failures, progress, tasks
from automation.budgets import shared
from automation.launching import dispatcher, follow_ups, starting
from automation.models import Task
from automation.progress import Progress
from core import accounts, roles
from core.models import Account, Host, Pool, Project
from inbox import cards
from inbox.models import Card, Channel, Notification
from inbox.notifications import dispatch
from personas.models import Persona
from review.models import CheckState
from sessions_app.launch.pool_hosts import PoolFull
from sessions_app.models import Baseline, Session
from tests.support.launches import launched
from worktrees.models import Worktree

pytestmark = pytest.mark.database


@pytest.fixture
def ann(seeded):
    user = User.objects.create(username="ann")
    roles.set_role(actor="test", user=user, role="operator")
    return user


@pytest.fixture
def tick(monkeypatch):
    """One pass of the dispatcher, which claims tasks and launches nothing. It gives their texts."""
    claimed = []
    monkeypatch.setattr(starting, "in_hand", set())
    monkeypatch.setattr(dispatcher.TaskDispatcher, "_start", lambda _, task: claim(task))

    def claim(task):
        if starting.claim(task):
            starting.in_hand.add(task.pk)
            claimed.append(task.text)

    def once():
        claimed.clear()
        dispatcher.TaskDispatcher()._tick()
        return list(claimed)

    return once


def add(owner, project, text="Do it.", persona="developer", **fields):
    persona = Persona.objects.get(pk=persona)
    return tasks.queue_launch(actor=owner, owner=owner, project=project, persona=persona, text=text, **fields)


def shown(client, task):
    return client.get(f"/api/tasks/{task.pk}").json()


def test_a_pasted_list_runs_in_order_within_its_projects_limit(
    admin, project, tick, django_assert_max_num_queries
):
    body = {"project_id": project.pk, "persona_id": "developer", "launch": True}
    answer = admin.post("/api/tasks/batch", {**body, "texts": [f"Task {n}" for n in range(40)]})
    assert (answer.status_code, len(answer.json()["ids"])) == (201, 40)
    assert (tick(), tick()) == (["Task 0", "Task 1", "Task 2"], [])
    with django_assert_max_num_queries(40):
        listed = admin.get("/api/tasks?started=false").json()["results"]
    assert {task["detail"] for task in listed} == {"shop is at its limit of 3 at once."}

    assert admin.patch(f"/api/projects/{project.pk}", {"max_running_tasks": 4}).status_code == 200
    assert tick() == ["Task 3"]
    assert len(admin.post("/api/tasks/cancel-queued", {"project_id": project.pk}).json()["ids"]) == 36
    assert Task.objects.filter(finished_at=None).count() == 4


@pytest.mark.parametrize(
    "bad",
    [
        {"texts": ["Fine.", " "]},
        {"texts": ["One."] * 501},
        {"texts": ["One.", "Two."], "branch": "fix"},
        {"persona_id": "nobody"},
        {"launch": False},
        {"pool_id": 77},
        {"permission_mode": "yolo"},
        {"allowed_tools": ["--flag ("]},
        {"colour": "red"},
    ],
)
def test_a_bad_batch_queues_nothing(admin, project, bad):
    body = {"project_id": project.pk, "persona_id": "developer", "launch": True, "texts": ["Fine."]}
    assert admin.post("/api/tasks/batch", body | bad).status_code in (400, 409)
    assert not Task.objects.exists()


def test_a_task_says_what_it_waits_for_and_holds_up_no_other(admin, ann, project, tick):
    far = Project.objects.create(
        name="far", path="/far", host=Host.objects.create(name="attic", command=["true"])
    )
    limited = Account.objects.create(name="Second", config_dir="/second")
    limits.reached(limited.pk, timezone.now() + timedelta(hours=1))
    pool = Pool.objects.create(name="farm", engine="podman", image="agent", max_size=1)
    Host.objects.create(name="farm-1", command=["true"], pool=pool, phase=Host.Phase.MAKING)
    Persona.objects.filter(pk="tester").update(requires_pool=True)
    waiting = {
        "The host attic is offline.": add(ann, far),
        "The account Second is at its limit": add(ann, project, "Limited", account=limited),
        "Nightly": add(ann, project, shared_budget=shared.create(name="Nightly", usd=0)),
        "The pool farm is full.": add(ann, project, "Pooled", persona="tester"),
    }
    add(ann, project, "Free")

    assert tick() == ["Free"]
    for reason, task in waiting.items():
        assert reason in shown(admin, task)["detail"]
    limits.lift(limited.pk)
    Pool.objects.update(max_size=2)
    assert tick() == ["Limited", "Pooled"]


def test_a_task_runs_as_whoever_queued_it_for_as_long_as_they_may(admin, ann, project, tick):
    first = add(ann, project, "First", budget_usd=2, allowed_tools=["Edit"], key="once")
    assert add(ann, project, "Again", key="once") == first
    assert tick() == ["First"]
    session = Session.objects.get()
    assert (session.owner, session.budget_usd, session.cc_config) == (ann, 2, {"allowed_tools": ["Edit"]})

    second = add(ann, project, "Second")
    roles.set_role(actor="test", user=ann, role="viewer")
    assert tick() == []
    endings.put_away(second)
    assert "ann may no longer run agents" in shown(admin, second)["detail"]
    assert admin.post(f"/api/tasks/{second.pk}/retry").status_code == 200
    assert tick() == ["Second"]
    assert Session.objects.first().owner not in (ann, None)


def test_another_account_does_not_pay_for_one_that_was_deleted(ann, project, tick):
    task = add(ann, project, account=Account.objects.create(name="Second", config_dir="/second"))
    Account.objects.exclude(pk=accounts.default().pk).delete()
    assert tick() == []
    task.refresh_from_db()
    assert (task.state, task.session) == ("failed", None)


@pytest.mark.parametrize(
    ("status", "prompt", "is_launched_again"),
    [
        (None, None, True),
        ("stopped", "queued", True),
        ("running", "queued", False),
        ("stopped", "unknown", False),
    ],
)
def test_after_a_crash_a_task_keeps_its_session_and_is_not_typed_twice(
    ann, project, tick, status, prompt, is_launched_again
):
    task = add(ann, project)
    tick()
    session = Session.objects.get()
    if status:
        Session.objects.update(status=status)
        launched(Session.objects.get()).prompts.create(kind="boot", text="Do it.", state=prompt)
    starting.in_hand.clear()

    assert bool(tick()) == is_launched_again
    task.refresh_from_db()
    assert (task.state, task.session, Session.objects.count()) == ("running", session, 1)
    assert (task.launch_id is None) == is_launched_again


def test_a_pool_that_fills_during_the_launch_sends_the_task_back(admin, ann, project, tick, monkeypatch):
    def full(**_):
        raise PoolFull("The pool farm is full.")

    monkeypatch.setattr(starting, "launch", full)
    task = add(ann, project)
    tick()
    task.refresh_from_db()
    assert not starting.launch_agent(task)
    starting.in_hand.clear()
    starting.recover(Task.objects.get())
    assert [shown(admin, task)[name] for name in ("state", "detail")] == ["queued", "The pool farm is full."]

    assert admin.post(f"/api/tasks/{task.pk}/cancel").json()["state"] == "cancelled"
    assert admin.post(f"/api/tasks/{task.pk}/retry").status_code == 409
    endings.put_away(task)
    assert (Session.objects.count(), Card.objects.count()) == (0, 0)
    assert admin.post(f"/api/tasks/{task.pk}/cancel").json()["code"] == "ALREADY_ENDED"


def test_a_failure_tells_its_owner_and_many_rest_the_queue(admin, ann, project, tick):
    bob = User.objects.create(username="bob")
    roles.set_role(actor="test", user=bob, role="operator")
    own, _ = (Channel.objects.create(user=user, name="phone", service="json") for user in (ann, bob))
    *failed, last = [add(ann, project, f"Task {n}") for n in range(6)]
    Task.objects.exclude(pk=last.pk).update(state="failed", detail="No credit.", is_ending=True)
    assert shown(admin, failed[0])["state"] == "running"
    for task in (*failed, failed[0]):
        endings.put_away(task)

    assert admin.get("/api/approvals").json()["results"] == []
    notices = admin.get("/api/approvals?notices=true").json()["results"]
    assert (len(notices), notices[0]["summary"]) == (5, "“Task 0”: No credit.")
    assert dispatch.audience(Card.objects.first()) == [own]
    assert (tick(), "rests" in shown(admin, last)["detail"]) == ([], True)
    admin.post(f"/api/tasks/{failed[0].pk}/retry")
    assert "Task 0" in tick()
    assert Card.objects.filter(state="pending").count() == 4


@pytest.mark.parametrize(
    ("kind", "waits", "is_sent"),
    [("failed_turn", True, False), ("spend_cap", False, False), ("spend_cap", True, True)],
)
def test_a_card_that_ends_a_task_is_not_sent_ahead_of_its_notice(ann, project, tick, kind, waits, is_sent):
    Channel.objects.create(user=ann, name="phone", service="json")
    add(ann, project, wait_in_inbox=waits)
    tick()
    cards.show(kind=kind, key="1", title="It stopped", session=Session.objects.get())

    dispatch._queue_new_cards()

    assert (Notification.objects.get().due_at <= timezone.now()) == is_sent


@pytest.mark.parametrize(("state", "sent"), [("done", ["turn"]), ("denied", ["notice"])])
def test_a_task_s_end_is_sent_once(ann, project, tick, state, sent):
    channel = Channel.objects.create(user=ann, name="phone", service="json")
    add(ann, project)
    tick()
    session, now = launched(Session.objects.get()), timezone.now()
    turn = session.turns.create(launch=session.launch, outcome="done", started_at=now, ended_at=now)
    Notification.objects.create(turn=turn, channel=channel, due_at=dispatch._due_at(turn))
    due = Notification.objects.filter(due_at__lte=now + timedelta(seconds=30))
    assert not due.exists()

    Task.objects.update(state=state, finished_at=now)
    failures.tell(Task.objects.get())
    dispatch._queue_new_cards()

    assert ["turn" if row.turn else row.card.kind for row in due] == sent


def test_an_agent_is_kept_for_the_rounds_of_the_check_and_for_later_prompts(project):
    Project.objects.update(check_rounds=2, check_command="make")
    session = launched(Session.objects.create(project=project, status="running", activity="idle"))
    worktree = Worktree.objects.create(project=project, name="shop-1", branch="work")
    Baseline.objects.create(session=session, worktree=worktree)
    now = timezone.now()
    turn = session.turns.create(launch=session.launch, outcome="done", started_at=now, ended_at=now)
    CheckState.objects.create(worktree=worktree, turn=turn, command="make")
    for state, expected in [
        ({"phase": "running"}, follow_ups.CHECKING),
        ({"phase": "failed"}, follow_ups.CHECKING),
        ({"rounds": 2}, ""),
        ({"phase": "passed", "rounds": 0}, ""),
    ]:
        CheckState.objects.update(**state)
        assert follow_ups.of(session.pk) == expected, state
    session.prompts.create(text="And the docs.")
    assert follow_ups.of(session.pk) == follow_ups.WORKING


@pytest.mark.parametrize(
    ("seen", "waits", "is_late", "expected"),
    [
        ("waiting", False, False, "waiting"),
        ("waiting", True, False, "running"),
        ("over_budget", True, False, "running"),
        ("waiting", True, True, "timed_out"),
        ("running", False, True, "timed_out"),
        ("done", True, True, "done"),
    ],
)
def test_what_ends_unattended_work(seen, waits, is_late, expected):
    assert progress.of_unattended(Progress(seen), waits=waits, is_late=is_late).state == expected
