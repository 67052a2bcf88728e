"""Daily and monthly budgets: who sets them, their cards, and whom they reach."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from automation.budgets import reach
from automation.budgets.models import Budget
from core import roles
from core.models import AuditEvent
from inbox import cards
from inbox.models import Channel
from inbox.notifications import dispatch
from operations.doctor import features


def shown(client, **query):
    return client.get("/api/approvals", query).json()["results"]


def answer(client, card, decision, message=""):
    return client.post(f"/api/approvals/{card['id']}", {"decision": decision, "message": message})


def test_a_budget_warns_once_has_one_card_that_only_an_admin_raises_and_starts_again(
    books, admin, client_as, monkeypatch
):
    operator = client_as("operator")
    first, second, others = books.start("operator"), books.start("operator"), books.start("bob")
    assert admin.patch("/api/users/operator", {"daily_budget_usd": 10}).json()["daily_budget_usd"] == 10
    books.spend(first, 7.9)
    assert (books.is_paused(first), shown(admin)) == (False, [])
    books.spend(second, 0.1)
    assert not books.is_paused(second)
    (warning,) = shown(operator, mine=True)
    assert warning["title"] == "The daily budget of operator has reached 80%"
    assert shown(client_as("viewer"), mine=True) == []

    roles.set_role(actor="test", user=others.owner, role="operator")
    for user in User.objects.all():
        Channel.objects.create(user=user, name=user.username)
    assert {channel.name for channel in dispatch.audience(cards.pending().get())} == {"operator", "admin"}
    assert answer(operator, warning, "dismiss").status_code == 200
    books.restart()
    assert (books.is_paused(first), shown(admin)) == (False, [])

    books.spend(first, 2)
    assert [books.is_paused(session) for session in (first, second, others)] == [True, True, False]
    assert cards.holds() == {first.pk: "spend cap", second.pk: "spend cap"}
    (card,) = shown(operator, session=second.pk)
    assert (shown(admin)[0]["id"], [action["id"] for action in card["actions"]]) == (card["id"], ["stop"])
    assert answer(operator, card, "raise", "50").status_code == 403
    operator.patch(f"/api/sessions/{first.pk}", {"budget_usd": 99, "owner": "bob"})
    assert books.is_paused(first)
    assert answer(admin, card, "raise", "9").status_code == 400
    assert answer(admin, card, "raise", "$11").status_code == 200
    books.monitor.step()
    assert (cards.holds(), shown(admin)) == ({}, [])

    books.spend(second, 1)
    assert books.is_paused(second)
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    books.monitor.step()
    assert (cards.holds(), shown(admin)) == ({}, [])
    books.spend(second, 9)
    assert not books.is_paused(second)
    assert [card["kind"] for card in shown(admin)] == ["budget_warning"]


def test_a_raised_budget_warns_again_at_its_new_80_percent(books, admin):
    session = books.start()
    budget = Budget.objects.create(usd=10)
    for usd in (8, 72):
        books.spend(session, usd)
        assert not books.is_paused(session)
        assert [card["kind"] for card in shown(admin)] == ["budget_warning"]
        admin.patch(f"/api/budgets/{budget.pk}", {"usd": usd * 12.5})
        books.monitor.step()
        assert shown(admin) == []


def test_an_answer_from_a_stale_page_changes_nothing(books, admin):
    session = books.start()
    budget = Budget.objects.create(usd=0)
    assert books.is_paused(session)
    (card,) = shown(admin)
    admin.patch(f"/api/budgets/{budget.pk}", {"usd": 50})
    assert [answer(admin, card, *given).status_code for given in (("raise", "5"), ("stop",))] == [409, 409]
    clashing = admin.patch(f"/api/budgets/{budget.pk}", {"usd": 7, "loaded": {"usd": 0}}, format="json")
    assert (clashing.json()["code"], Budget.objects.get().usd) == ("EDIT_CLASH", 50)


def test_a_model_with_no_price_pauses_and_offers_no_way_round_a_budget(books, admin):
    session = books.start(budget_usd=5)
    Budget.objects.create(usd=5)
    books.spend(session, 1, model="house-model")
    assert books.is_paused(session)
    assert [action["id"] for action in shown(admin)[0]["actions"]] == ["stop"]


def test_a_later_budget_switches_checks_on_and_names_the_agents_that_have_none(
    books, admin, django_capture_on_commit_callbacks
):
    fresh, old, silent = books.start("alice"), books.start("alice", can_pause=False), books.start("alice")
    others = books.start("bob")
    books.start("bob", can_pause=False)

    def file(session, name="spend-limited"):
        return session.launch.node.home / "runtime" / str(session.launch_id) / name

    file(silent, "hooks-silent").touch()
    with django_capture_on_commit_callbacks(execute=True):
        admin.patch("/api/users/alice", {"monthly_budget_usd": 5})
    assert [file(session).exists() for session in (fresh, others)] == [True, False]
    named = {row["session_id"]: row["reason"] for row in admin.get("/api/users/alice").json()["unreached"]}
    assert named == {old.pk: reach.NO_HOOKS, silent.pk: reach.HOOKS_SILENT}
    assert old.title in admin.get("/admin/budgets/budget/").text
    (finding,) = features._agents_beyond_budgets()
    assert finding.detail == f"The monthly budget of alice cannot pause session {old.pk}, {old.title}"

    with django_capture_on_commit_callbacks(execute=True):
        admin.patch("/api/users/alice", {"monthly_budget_usd": None}, format="json")
    assert not file(fresh).exists()


def test_bad_budgets_are_refused(project, admin):
    def post(**fields):
        return admin.post("/api/budgets", {"period": "daily", "usd": 1} | fields, format="json").status_code

    for bad in (-1, "lots", "NaN", True, 1_000_001):
        assert post(usd=bad) == 400
        assert admin.patch("/api/users/admin", {"monthly_budget_usd": bad}, format="json").status_code == 400
    assert [post(usd=None), post(period="weekly"), post(owner="admin")] == [400] * 3
    assert post(user="admin", project_id=project.pk) == 400
    assert admin.patch("/api/users/admin", {"role": "viewer"}).status_code == 400
    assert admin.patch("/api/users/nobody", {"daily_budget_usd": 1}).status_code == 404
    assert not Budget.objects.exists()
    for fields in ({}, {"user": "admin"}, {"project_id": project.pk}):
        assert [post(**fields), post(**fields)] == [201, 409]


def test_admin_sets_a_projects_budget_which_deleting_the_project_does_not_shed(project, admin, client_as):
    fields = {"project": project.pk, "period": "monthly", "usd": "20"}
    assert [
        admin.post("/admin/budgets/budget/add/", fields, format="multipart").status_code for _ in "ab"
    ] == [302, 200]
    budget = Budget.objects.get()
    assert "Starts again" in admin.get(f"/admin/budgets/budget/{budget.pk}/change/").text
    assert client_as("operator").delete(f"/api/projects/{project.pk}").status_code == 409
    assert admin.delete(f"/api/budgets/{budget.pk}").status_code == 204
    audited = AuditEvent.objects.filter(action__startswith="budget.").values_list("action", flat=True)
    assert sorted(audited) == ["budget.create", "budget.delete"]
