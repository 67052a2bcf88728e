"""Pushed lists: each user gets what the list's route would answer them, and then only what changes."""

import json
import uuid

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from rest_framework.renderers import JSONRenderer
from websockets.exceptions import ConnectionClosed

from claude_code.transcript import masking
from core import live_lists, roles
from core.events_socket import MAX_FOLLOWED
from core.live_lists import Follower, ListChange, LiveList, Reader
from core.models import Project
from inbox.models import Card
from sessions_app import listing, unread
from sessions_app.api.live_lists import SessionRows
from sessions_app.models import Launch, QueuedPrompt, Session, Turn
from tests.support.commander import Terminal

SECRET = "ghp_" + "madeUp" * 6
ROUTES = {
    "sessions": "/api/sessions?recent=50&include={session}&limit=1000",
    "prompts": "/api/sessions/{session}/prompts",
    "approvals": "/api/approvals?notices=true",
    "wall": "/api/wall",
}


@pytest.fixture
def clients(client_as):
    return {role: client_as(role) for role in roles.ROLES}


@pytest.fixture
def finished(clients, tmp_path):
    """Makes a session that has finished a turn, on a branch."""
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").write_text("ref: refs/heads/topic\n")
    project = Project.objects.create(name="project", path=str(tmp_path))

    def make(answer="Done.", **fields):
        now, session = timezone.now(), Session.objects.create(project=project, **fields)
        session.launch = Launch.objects.create(id=uuid.uuid4(), session=session, state="ended", cwd=tmp_path)
        session.last_turn = Turn.objects.create(
            session=session,
            launch=session.launch,
            outcome="done",
            answer=answer,
            summary=answer,
            started_at=now,
            ended_at=now,
            news_at=now,
        )
        session.save()
        return session

    return make


def user_named(name):
    return User.objects.get(username=name)


def pushed_to_all(name, session_id):
    """Each role's rows, from one build that they share."""
    live_list, told = live_lists.lists[name], {}
    followers = [
        Follower(Reader(user_named(role), session_id), lambda change, role=role: told.update({role: change}))
        for role in roles.ROLES
    ]
    for follower in followers:
        live_list.add(follower)
    live_list.publish()
    for follower in followers:
        live_list.remove(follower)
    return {role: json.loads(JSONRenderer().render(change.rows)) for role, change in told.items()}


@pytest.mark.parametrize("name", ROUTES)
def test_each_role_is_pushed_what_the_route_answers_it(clients, finished, name):
    assert ROUTES.keys() == live_lists.lists.keys()
    included = finished(is_evaluation=name == "sessions")
    sessions = [finished() for _ in range(listing.MAX_UNREAD_AT_HAND + 5)]
    Session.objects.filter(pk=sessions[0].pk).update(pinned=True)
    for session in sessions[10:]:
        unread.mark_read(user=user_named("operator"), session=session)
    for session in (included, sessions[0]):
        QueuedPrompt.objects.create(session=session, text=f"For {session.pk}", position=1)
    action = {"id": "raise", "label": "Raise", "tone": "plain", "asks": "", "link": ""}
    Card.objects.create(
        kind="permission",
        key="one",
        title="Run",
        details={"command": f"echo {SECRET}"},
        user_ids=[user_named("operator").pk],
        actions=[action | {"needs": roles.ADMINISTER}],
    )
    session_id = included.pk if "{session}" in ROUTES[name] else None

    pushed = pushed_to_all(name, session_id)

    route = ROUTES[name].format(session=session_id)
    assert pushed == {role: client.get(route).json()["results"] for role, client in clients.items()}
    assert pushed["viewer"]
    assert name == "prompts" or pushed["viewer"] != pushed["operator"]
    assert SECRET not in json.dumps(pushed["viewer"])


def test_an_evaluations_run_is_not_pushed_even_while_it_is_prepared(finished):
    ordinary, _ = finished(), finished(is_evaluation=True)
    Launch.objects.update(state="preparing")
    assert Launch.objects.filter(Launch.UNSTARTED).count() == 2

    assert [row["id"] for row in pushed_to_all("sessions", None)["operator"]] == [ordinary.pk]


def test_a_kept_row_follows_its_session_its_project_and_a_new_secret(finished, django_assert_max_num_queries):
    session, rows_for = finished(answer="It is walrus-tusk-42."), SessionRows()
    readers = [Reader(user_named("viewer"))]

    def settled_row():
        rows_for(readers)
        return rows_for(readers)[0][0]

    settled_row()
    with django_assert_max_num_queries(5):  # none of them makes a row
        rows_for(readers)
    QueuedPrompt.objects.create(session=session, text="Next", position=1)
    assert settled_row()["queued_prompts"] == 1
    Project.objects.update(name="renamed")
    assert settled_row()["project_name"] == "renamed"
    masking.set_stored_secrets(["walrus-tusk-42"])
    assert "walrus" not in settled_row()["last_turn"]["answer"]
    session.delete()
    assert rows_for(readers) == [[]]


def test_a_list_that_keeps_changing_is_put_off_and_a_failed_build_is_repeated():
    builds, told = [], []

    def build(readers):
        builds.append(len(builds))
        if len(builds) == 1:
            raise OSError("away")
        return [[{"id": 1, "build": builds[-1]}, {"id": 2}] for _ in readers]

    live_list = LiveList("test", build, {"topic"}, rest_s=live_lists.LONGEST_REST_S)
    live_list.add(Follower(Reader(User(pk=1)), told.append))
    with pytest.raises(OSError, match="away"):
        live_list.publish()
    live_list.publish()
    for _ in range(50):
        live_list.on_change(frozenset({"topic"}))
        wait_s = live_list.publish()

    assert told[:2] == [
        ListChange([{"id": 1, "build": 1}, {"id": 2}], [1, 2]),
        ListChange([{"id": 1, "build": 2}], [1, 2]),
    ]
    assert len(builds) < 10
    assert wait_s <= live_lists.LONGEST_REST_S


@pytest.mark.database
def test_a_socket_is_pushed_only_what_changes(commander):
    first, second = commander.create(title="First"), commander.create(title="Second")
    events = Terminal(commander.socket("/ws/events"))
    events.send("follow", id=1, list="sessions")
    assert events.expect("list", id=1)["rows"] == commander.api.results("/sessions")

    renamed = commander.api.ok("PATCH", first.path, {"title": "Renamed"})
    assert events.expect("list", id=1, order=[second.id, first.id])["rows"] == [renamed]
    commander.api.ok("DELETE", second.path)
    assert events.expect("list", id=1, order=[first.id])["rows"] == []

    events.send("unfollow", id=1)
    events.send("follow", id=2, list="sessions")
    events.expect("list", id=2)
    commander.api.ok("DELETE", first.path)
    events.expect("list", id=2, order=[])
    assert [frame for frame in events.frames if frame["type"] == "list"] == []


def test_a_followed_list_keeps_to_the_users_present_role(commander):
    def run(code):
        result = commander.run("shell", "-c", code)
        assert result.returncode == 0, result.stderr

    events = Terminal(commander.socket("/ws/events", token=commander.new_token("olga", "operator")))
    events.send("follow", id=1, list="approvals")
    events.expect("list", order=[])
    card = f"Card.objects.create(kind='cap', key='1', title='Run', details={{'command': 'echo {SECRET}'}})"
    run(f"from core import changes; from inbox.models import Card; {card}; changes.announce('inbox')")
    assert SECRET in events.expect("list")["rows"][0]["details"]["command"]

    olga = "from core import changes, roles; olga = User.objects.get(username='olga')"
    run(f"{olga}; roles.set_role(actor='test', user=olga, role='viewer')")
    assert SECRET not in events.expect("list")["rows"][0]["details"]["command"]
    run(f"{olga}; olga.groups.clear(); changes.announce(changes.ACCESS)")
    with pytest.raises(ConnectionClosed, match="4401"):
        events.expect("nothing")


def test_a_bad_follow_is_explained_and_other_frames_are_ignored(commander):
    events = Terminal(commander.socket("/ws/events"))
    for frame in ("ping", b"\0", "[]", '{"type": "ping"}', '{"type": "unfollow", "id": 9}'):
        events.socket.send(frame)
    for fields in ({"list": "vault"}, {"list": []}, {"id": "one"}, {"id": None}, {"session": 2**70}):
        events.send("follow", **{"id": 1, "list": "prompts", **fields})
        assert next(iter(fields)) in events.expect("error", code="INVALID")["error"]

    for number in range(1, MAX_FOLLOWED + 2):
        events.send("follow", id=number, list="prompts", session=404)
    assert f"at most {MAX_FOLLOWED}" in events.expect("error")["error"]
    events.expect("list", id=MAX_FOLLOWED, order=[])
