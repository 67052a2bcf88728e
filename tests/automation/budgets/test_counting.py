"""Whose spending counts towards which limit."""

import csv
import importlib
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from automation.budgets import admission, counting, periods, shared
from automation.budgets.models import Budget
from automation.caps import pauses
from common.errors import Conflict
from core.models import Project
from sessions_app.launch import briefs
from sessions_app.models import Session
from tests.support.billing import reply
from usage.api.views import cached_report
from usage.models import Attribution


def by_user(admin, **query):
    cached_report.cache_clear()
    return {row["name"]: row["costUsd"] for row in admin.get("/api/usage/stats", query).json()["byUser"]}


@pytest.mark.parametrize(
    ("moment", "period", "zone", "start", "hours"),
    [
        ("2026-03-31T23:30", "daily", "UTC", "2026-03-31T00:00", 24),
        ("2026-03-31T23:30", "monthly", "Europe/Berlin", "2026-03-31T22:00", 30 * 24),
        ("2026-03-29T12:00", "daily", "Europe/Berlin", "2026-03-28T23:00", 23),
        ("2026-09-06T12:00", "daily", "America/Santiago", "2026-09-06T04:00", 23),  # it has no midnight
        ("2026-12-31T12:00", "monthly", "Asia/Kathmandu", "2026-11-30T18:15", 31 * 24),
        ("2028-02-01T00:00", "monthly", "UTC", "2028-02-01T00:00", 29 * 24),
    ],
)
def test_a_period_follows_the_calendar_of_its_zone(moment, period, zone, start, hours):
    bounds = periods.around(datetime.fromisoformat(f"{moment}Z"), period, ZoneInfo(zone))
    assert bounds.start.timestamp() == datetime.fromisoformat(f"{start}Z").timestamp()
    assert bounds.end.timestamp() - bounds.start.timestamp() == hours * 3600


def test_a_shared_budget_counts_each_response_once_whether_or_not_the_ledger_has_it(books):
    budget = shared.create(name="Workflow run 1", usd=5)
    first, second, other = books.start(shared_budget=budget), books.start(shared_budget=budget), books.start()
    books.spend(first, 2)
    books.spend(other, 50)
    assert (books.is_paused(first), shared.spent(budget)) == (False, 2)
    books.scan()
    assert shared.spent(budget) == 2

    books.spend(first, 1)
    books.end(first)
    books.restart()  # with the last response in no meter and not in the ledger
    books.spend(second, 2)
    assert books.is_paused(second)
    assert "is spent: $5.00 of $5.00" in admission.obstacle(project=books.project, shared_budget=budget)

    books.scan()
    Session.objects.filter(shared_budget=budget).delete()
    books.restart()
    assert shared.spent(budget) == 5
    assert books.is_paused(books.start(shared_budget=budget))
    assert not books.is_paused(other)


def test_an_ended_sessions_meter_stays_until_the_ledger_has_caught_up(books, monkeypatch):
    monkeypatch.setattr(counting, "LINGER_S", 0)
    monkeypatch.setattr("automation.meters.RECONCILE_S", 0)
    budget = shared.create(name="Trigger 1", usd=5)
    session = books.start(shared_budget=budget)
    assert not books.is_paused(session)
    books.spend(session, 2)
    books.end(session)
    for _ in range(3):
        counting.retire((), rereads=True)
        assert shared.spent(budget) == 2
    books.scan()
    counting.retire((), rereads=True)
    assert (shared.spent(budget), counting._readings) == (2, {})


def test_a_check_does_not_read_the_ledger(books):
    session = books.start("alice")
    Budget.objects.create(usd=100)
    books.spend(session, 1)
    books.scan()
    assert not books.is_paused(session)
    books.spend(session, 100)
    with CaptureQueriesContext(connection) as queries:
        assert pauses.review(session.pk).pause
    assert [
        query for query in queries if "usage_slices" in query["sql"] or "usage_ledger" in query["sql"]
    ] == []


def test_descendants_draw_on_a_cap_even_when_those_between_are_deleted(books, admin):
    top = books.start("alice", budget_usd=3)
    middle = books.start("alice", parent=top)
    bottom = books.start("alice", parent=middle, budget_usd=100)
    for session in (top, middle):
        books.spend(session, 1)
    books.scan()
    middle.delete()
    books.spend(bottom, 1)
    assert books.is_paused(bottom)
    (card,) = admin.get("/api/approvals").json()["results"]
    assert (card["kind"], card["session_id"], card["held_ids"]) == ("cap", top.pk, [bottom.pk])
    meter = admin.get(f"/api/sessions/{top.pk}/budget").json()
    assert (meter["spent_usd"], meter["children_usd"]) == (3, 2)

    books.end(top)
    admin.patch(f"/api/sessions/{bottom.pk}", {"budget_usd": None, "parent_id": None}, format="json")
    assert books.is_paused(bottom)
    (card,) = [card for card in admin.get("/api/approvals").json()["results"] if card["kind"] == "budget"]
    assert (
        admin.post(f"/api/approvals/{card['id']}", {"decision": "raise", "message": "4"}).status_code == 200
    )
    assert not books.is_paused(bottom)


def test_a_conversation_that_changes_hands_keeps_what_each_person_spent(books, admin):
    start = timezone.now().replace(minute=0, second=0) - timedelta(hours=2)
    name = books.folder.write(reply(at=start.isoformat(), input_tokens=7000)).stem  # outside Commander
    books.scan()
    for minute, person, usd in ((1, "alice", 1), (3, "bob", 2)):
        session = books.start(person, conversation=name, since=start + timedelta(minutes=minute))
        books.spend(session, usd, at=start + timedelta(minutes=minute + 1))
        if person == "alice":
            session.delete()
    books.scan()
    assert by_user(admin) == {"No owner": 7, "alice": 1, "bob": 2}

    User.objects.filter(username="alice").delete()
    assert by_user(admin)["alice (deleted)"] == 1


def test_the_live_count_keeps_another_persons_part_of_a_conversation_out(books):
    first = books.start("alice", since=timezone.now() - timedelta(minutes=1))
    books.spend(first, 9, at=timezone.now() - timedelta(seconds=5))
    books.end(first)
    second = books.start("bob", conversation=first.claude_session_id)
    Budget.objects.create(user=second.owner, usd=2)
    books.spend(second, 1)
    assert not books.is_paused(second)
    books.spend(second, 1)
    assert books.is_paused(second)


def test_spending_with_no_owner_counts_towards_its_project_and_the_whole(books, admin):
    elsewhere = Project.objects.create(name="other", path="/srv/other")
    mine, nobodys, far = books.start("alice"), books.start(), books.start("alice", project=elsewhere)
    for session, usd in ((mine, 1), (nobodys, 2), (far, 4)):
        books.spend(session, usd)
    books.spend(mine, 100, at=timezone.now() - timedelta(days=32))
    books.folder.write(reply(input_tokens=8000, record={"cwd": "/srv/outside"}))
    books.scan()
    Session.objects.all().delete()
    for fields in ({"user": mine.owner}, {"project": books.project}, {}):
        Budget.objects.create(usd=5, **fields)
    assert [row["spent_usd"] for row in admin.get("/api/budgets").json()["results"]] == [5, 3, 15]

    with pytest.raises(Conflict, match="is spent"):
        briefs.distil(actor=mine.owner, conversation_id=mine.claude_session_id, account=books.folder.account)


def test_usage_is_by_person_and_calendar_month(books, admin):
    alice, formula = books.start("alice"), books.start("@bob")
    books.spend(alice, 1, at=datetime(2026, 1, 31, 23, 30, tzinfo=UTC))
    books.spend(formula, 2, at=datetime(2026, 2, 28, 12, tzinfo=UTC))
    books.scan()
    months = admin.get("/api/usage/stats", {"days": 3650}).json()["byMonth"]
    assert [(row["key"], row["costUsd"]) for row in months] == [("2026-01", 1), ("2026-02", 2)]
    assert by_user(admin, month="2026-01") == {"alice": 1}
    assert by_user(admin, month="2026-02", timezone="Europe/Berlin") == {"alice": 1, "@bob": 2}
    assert admin.get("/api/usage/stats", {"month": "2026-13"}).status_code == 400

    exported = admin.get("/api/usage/export", {"month": "2026-02"}).content.decode("utf-8-sig")
    assert [(row["person"], row["month"]) for row in csv.DictReader(exported.splitlines())] == [
        ("'@bob", "2026-02")
    ]


def test_the_upgrade_attributes_what_was_spent_before_it(books, admin):
    kept, deleted, nobodys = books.start("alice"), books.start("bob"), books.start()
    for session, usd in ((kept, 1), (deleted, 2), (nobodys, 4)):
        books.spend(session, usd)
    books.scan()
    deleted.delete()
    Attribution.objects.all().delete()
    importlib.import_module("usage.migrations.0004_fill_attributions").fill(apps, None)
    assert by_user(admin, days=3650) == {"alice": 1, "bob": 2, "No owner": 4}
