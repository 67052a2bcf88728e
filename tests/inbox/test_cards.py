"""Cards of other apps, and the rules that all cards share."""

import pytest
from django.contrib.auth.models import User

from common.errors import Refusal
from core.models import AuditEvent, Project
from inbox import cards
from inbox.cards import Action
from sessions_app.models import Session
from sessions_app.monitoring import recording

ACTIONS = [Action("raise", "Raise", "primary", asks="New cap"), Action("look", "Look", link="/usage")]


@pytest.fixture
def acted(monkeypatch, seeded):
    acted = []

    def act(actor, card, answer):
        if not answer.message.isdigit():
            raise Refusal("Give a number.")
        acted.append((str(actor), card.key, answer.message))

    monkeypatch.setitem(cards.kinds, "test", cards.Kind("test", act=act))
    return acted


def show(key="a", **more):
    return cards.show(kind="test", key=key, title="Raise the cap", actions=ACTIONS, **more)


def session_of(username):
    project, _ = Project.objects.get_or_create(path="/nowhere")
    return Session.objects.create(project=project, owner=User.objects.filter(username=username).first())


def test_an_apps_card_holds_its_session_until_the_first_good_answer(acted, client_as):
    operator, session = client_as("operator"), session_of("operator")
    card = show(session=session, hold="spend cap")
    assert show(session=session) == card
    assert recording.holds() == {session.pk: "spend cap"}

    def answer(client, **body):
        return client.post(f"/api/approvals/{card.pk}", body)

    assert answer(client_as("viewer"), decision="raise", message="5").status_code == 403
    assert answer(operator, decision="raise", message="lots").json()["error"] == "Give a number."
    assert answer(operator, decision="look").json()["code"] == "NOT_OFFERED"
    assert answer(operator, decision="raise", message="7").status_code == 200
    late = answer(client_as("admin"), decision="raise", message="9")
    assert (late.status_code, late.json()["answered_by"]) == (409, "operator")
    assert acted == [("operator", "a", "7")]
    assert [event.actor for event in AuditEvent.objects.filter(action="approval.answer")] == ["operator"]
    assert recording.holds() == {}
    assert show() != card


def test_an_answer_that_is_overtaken_while_it_is_checked_does_nothing(acted, admin, monkeypatch):
    def overtake(card, answer):
        cards.withdraw(kind="test", key=card.key)
        return answer

    monkeypatch.setitem(cards.kinds, "test", cards.Kind("test", cards.kinds["test"].act, overtake))
    assert admin.post(f"/api/approvals/{show().pk}", {"decision": "raise", "message": "1"}).status_code == 409
    assert acted == []


def test_bad_answers_are_refused_and_keep_the_card(acted, admin):
    card = show()
    good = {"decision": "raise", "message": "1"}
    for bad in (
        {"decision": None},
        {"decision": ["raise"]},
        {"message": "1\0"},
        {"message": "1" * 20_001},
        {"answers": "yes"},
        {"answers": {"a\0": "b"}},
    ):
        assert admin.post(f"/api/approvals/{card.pk}", good | bad).status_code == 400, bad
    assert admin.post(f"/api/approvals/{10**30}", good).status_code == 404
    assert list(cards.pending()) == [card]


def test_mine_leaves_out_only_the_sessions_of_other_users(client_as):
    operator, viewer = client_as("operator"), client_as("viewer")
    owners = ["operator", "viewer", "nobody"]
    mine, theirs, orphan = (show(name, session=session_of(name)).pk for name in owners)
    general = show("general").pk

    def listed(client, query=""):
        return [card["id"] for card in client.get(f"/api/approvals{query}").json()["results"]]

    assert listed(viewer) == [mine, theirs, orphan, general]
    assert listed(operator, "?mine=true") == [mine, orphan, general]
    assert len(operator.get("/api/sessions?mine=true").json()["results"]) == 2


def test_a_cards_secrets_are_masked_for_those_who_cannot_answer_it(client_as):
    secret = "git clone https://me:hunter2@example.com/repo"
    question = {
        "question": "",
        "header": "",
        "multiple": False,
        "options": [{"label": secret, "description": ""}],
    }
    details = dict.fromkeys(("command", "patch", "inputs", "plan", "screen"), secret)
    show(details={**details, "grants": [secret], "questions": [question]})

    seen = {role: client_as(role).get("/api/approvals").content.decode() for role in ("viewer", "operator")}

    assert seen["operator"].count("hunter2") == 7
    assert seen["viewer"] == seen["operator"].replace("hunter2", "[masked]")
