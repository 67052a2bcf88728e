"""Schedules, on the database alone."""

from datetime import datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from automation.models import Task
from inbox import cards
from operations.doctor import features
from personas.models import Persona
from starters import history, services
from starters.models import Schedule, Start
from starters.monitor import IDLE_S, ScheduleClock
from starters.schedules import firing
from workflows.models import WorkflowRun


@pytest.fixture
def operator(client_as):
    return client_as("operator")


@pytest.fixture
def fields(project):
    return {"cron": "0 3 * * *", "project_id": project.pk, "task": "Tidy up.", "persona_id": "developer"}


@pytest.fixture
def make(operator, fields):
    def made(**others):
        response = operator.post("/api/schedules", fields | others)
        assert response.status_code == 201, response.data
        return f"/api/schedules/{response.data['id']}"

    return made


def come_due(ago=timedelta(seconds=1)):
    Schedule.objects.filter(enabled=True).update(next_at=timezone.now() - ago)
    ScheduleClock().tick()


def lines(client, path):
    return [(line["event"], line["state"]) for line in client.get(f"{path}/history").json()["results"]]


def test_a_time_starts_a_task_as_its_maker_and_the_next_is_skipped_while_that_goes_on(operator, make):
    assert ScheduleClock().tick() == IDLE_S
    path = make(timezone="Asia/Kolkata", budget_usd=2, base="main")
    shown = operator.get(path).json()
    assert (shown["name"], shown["in_words"]) == ("Tidy up.", "At 03:00 every day")
    assert shown["next_at"].endswith("T21:30:00Z")
    preview = operator.get("/api/schedules/preview", {"cron": "0 3 * * *", "timezone": "Asia/Kolkata"}).json()
    assert (preview["next_times"][0], len(preview["next_times"])) == (shown["next_at"], 5)

    come_due()
    task = Task.objects.get()
    assert (task.owner.username, task.text, task.budget_usd) == ("operator", "Tidy up.", 2)
    confined = {"permission_mode": "acceptEdits", "sandbox": True, "sandbox_auto_allow": True}
    assert task.options == {"base": "main", **confined}
    come_due()
    assert operator.post(f"{path}/run").data["code"] == "STILL_GOING"
    Task.objects.update(finished_at=timezone.now())
    assert operator.post(f"{path}/run").status_code == 202
    ScheduleClock().tick()
    assert lines(operator, path) == [("manual", "started"), ("time", "skipped"), ("time", "started")]
    assert Task.objects.count() == 2


def test_after_a_month_down_each_schedule_runs_once_and_not_at_the_same_moment(operator, make):
    paths = [make(cron="* * * * *", persona_id=None, workflow_id="build-check-review") for _ in range(3)]
    come_due(timedelta(days=30))
    assert sorted(lines(operator, path)[0][1] for path in paths) == ["started", "waiting", "waiting"]
    first, second, third = Start.objects.order_by("due_at").values_list("due_at", flat=True)
    assert third - second == second - first == firing.LATE_ONES_APART
    assert WorkflowRun.objects.get().owner.username == "operator"
    assert all(datetime.fromisoformat(operator.get(path).data["next_at"]) > first for path in paths)


def test_only_its_maker_changes_it_and_what_was_missed_while_off_is_not_made_up(operator, admin, make):
    path = make()
    assert admin.patch(path, {"task": "Mine, on your account."}).status_code == 403
    assert admin.post(f"{path}/run").status_code == 403
    assert admin.patch(path, {"enabled": False}).data["next_at"] is None
    assert admin.patch(path, {"enabled": True}).status_code == 403
    assert operator.patch(path, {"enabled": True}).data["next_at"]
    ScheduleClock().tick()
    assert lines(operator, path) == []

    assert operator.patch(path, {"task": "B", "loaded": {"task": "A"}}).data["code"] == "EDIT_CLASH"
    assert operator.patch(path, {"workflow_id": "build-check-review"}).data["persona_id"] is None
    assert admin.post(f"{path}/take-over").data["owner"] == "admin"
    assert operator.delete(path).status_code == 403
    assert admin.delete(path).status_code == 204


@pytest.mark.parametrize(
    ("lose", "reason"),
    [
        (lambda: User.objects.filter(username="operator").update(is_active=False), "no longer has access"),
        (lambda: User.objects.get(username="operator").groups.clear(), "no longer has access"),
        (lambda: User.objects.filter(username="operator").delete(), "user was deleted"),
    ],
)
def test_it_stops_with_its_makers_access_and_says_so(admin, make, lose, reason):
    path = make()
    lose()
    come_due()
    shown = admin.get(path).data
    assert (shown["enabled"], shown["next_at"], Task.objects.count()) == (False, None, 0)
    assert reason in shown["stopped_because"] == cards.pending().get().summary
    assert admin.post(f"{path}/take-over").data["next_at"]
    assert not cards.pending().exists()


def test_a_restored_schedule_waits_to_be_switched_on_and_doctor_says_so(operator, make):
    path = make()
    operator.post(f"{path}/run")
    services.stop_restored()
    come_due()
    assert lines(operator, path) == [("manual", "refused")]
    assert ["restored" in found.detail for found in features._stopped_starters()] == [True]
    assert operator.patch(path, {"enabled": True}).data["stopped_because"] == ""


def test_a_start_that_fails_tells_once_and_the_history_is_bounded(operator, make, monkeypatch):
    monkeypatch.setattr(history, "KEPT", 2)
    path = make()
    Persona.objects.update(enabled=False)
    for _ in range(4):
        come_due()
    assert lines(operator, path) == [("time", "failed")] * 2
    assert "is disabled" in cards.pending().get().summary
    Persona.objects.update(enabled=True)
    come_due()
    assert (Task.objects.count(), cards.pending().count()) == (1, 0)


@pytest.mark.parametrize(
    "wrong",
    [
        {"timezone": "Mars/Olympus"},
        {"timezone": "../../etc/passwd"},
        {"cron": "nightly"},
        {"task": " "},
        {"persona_id": None},
        {"workflow_id": "build-check-review"},
        {"persona_id": None, "workflow_id": "review-pull-request"},
        {"pool_id": 9},
        {"budget_usd": 0},
        {"owner": "admin"},
    ],
)
def test_a_wrong_schedule_is_refused(operator, fields, wrong):
    assert operator.post("/api/schedules", fields | wrong).status_code == 400


def test_the_list_takes_no_query_for_each_row(operator, make):
    counts = []
    for _ in range(2):
        make(), make()
        come_due()
        with CaptureQueriesContext(connection) as queries:
            assert all(row["last_start"] for row in operator.get("/api/schedules").data["results"])
        counts.append(len(queries))
    assert counts[0] == counts[1]
