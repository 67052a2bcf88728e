from django.contrib.auth.models import User

from claude_code.program.scripted_model import error, text
from core import roles
from core.models import AuditEvent
from inbox.models import Channel
from inbox.notifications import dispatch, presence
from tests.inbox.desk import bash
from tests.inbox.test_cards import session_of, show

CHANNELS = "/api/notifications/channels"


def test_a_channels_url_is_sealed_private_and_testable(client_as, receiver, caplog):
    operator, admin = client_as("operator"), client_as("admin")
    made = operator.post(CHANNELS, {"url": f" {receiver.url}\n"}).json()
    path = f"{CHANNELS}/{made['id']}"
    assert operator.post(f"{path}/test").status_code == 204
    assert receiver.messages[0]["message"].endswith("/inbox")

    receiver.failures.append(403)
    failed = operator.post(f"{path}/test")
    assert (failed.status_code, failed.json()["code"]) == (502, "UNDELIVERED")
    listed = operator.get(CHANNELS).json()["results"]
    assert "answered 403" in listed[0]["last_error"]
    kept = [made, listed, *Channel.objects.values(), *AuditEvent.objects.values(), caplog.text]
    assert "made-up-secret" not in str(kept)

    assert admin.get(CHANNELS).json()["results"] == []
    assert admin.post(f"{path}/test").status_code == admin.delete(path).status_code == 404
    assert client_as("viewer").post(CHANNELS, {"url": receiver.url}).status_code == 403
    for bad in ("nonsense", "nosuch://host", "slack://", "json://[", "json://" + "a" * 2000):
        assert operator.post(CHANNELS, {"url": bad}).status_code == 400, bad
    assert operator.patch(path, {"only_mine": False}).json()["only_mine"] is False
    assert operator.delete(path).status_code == 204


def test_a_card_reaches_those_who_want_it_and_are_not_looking(client_as, receiver, monkeypatch):
    monkeypatch.setattr(presence, "_windows", {})
    operator, admin = client_as("operator"), client_as("admin")
    operator.post(CHANNELS, {"url": receiver.url, "name": "owner"})
    admin.post(CHANNELS, {"url": receiver.url, "name": "own only"})
    admin.post(CHANNELS, {"url": receiver.url, "name": "everything", "only_mine": False})
    session = session_of("operator")
    card = show(session=session)

    def audience(card):
        return [channel.name for channel in dispatch.audience(card)]

    assert audience(card) == ["owner", "everything"]
    assert audience(show("general")) == ["owner", "own only", "everything"]
    operator.post("/api/notifications/presence", {"window": "a", "session_id": session.pk})
    operator.post("/api/notifications/presence", {"window": "b", "session_id": None})
    assert audience(card) == ["everything"]
    operator.post("/api/notifications/presence", {"window": "a", "session_id": None})
    roles.set_role(actor="test", user=User.objects.get(username="admin"), role="viewer")
    assert audience(card) == ["owner"]


def test_a_request_is_pushed_with_its_link_and_without_its_secret_after_a_failure(desk, commander, receiver):
    commander.api.ok("POST", "/notifications/channels", {"url": receiver.url})
    receiver.failures.append(503)
    desk.play(bash("git clone https://me:hunter2@example.com/repo"))
    card = desk.card()
    (message,) = desk.agent.wait(lambda: receiver.messages, "the notification")
    assert message["title"].endswith("Run a command")
    assert "git clone https://me:[masked]@example.com/repo" in message["message"]
    assert message["message"].endswith(f"{commander.url}/inbox?card={card['id']}")
    assert "made-up-secret" not in commander.output()


def test_a_notification_that_is_unsent_at_a_restart_is_sent_after_it(desk, commander, receiver):
    commander.api.ok("POST", "/notifications/channels", {"url": receiver.url})
    receiver.failures.extend([503] * 100)
    desk.play(bash("touch made"))
    card = desk.card()
    desk.agent.wait(lambda: len(receiver.failures) < 100, "the first attempt")

    commander.kill()
    receiver.failures.clear()
    commander.start()

    (message,) = desk.agent.wait(lambda: receiver.messages, "the notification")
    assert message["message"].endswith(f"/inbox?card={card['id']}")


def test_a_finished_turn_is_pushed_once_to_those_who_chose_that_and_have_not_seen_it(
    commander, lab, receiver
):
    api = commander.api
    api.ok("POST", "/notifications/channels", {"url": receiver.url, "finished_turns": True})
    cards_only = api.ok("POST", "/notifications/channels", {"url": receiver.url})
    assert cards_only["finished_turns"] is False
    agent = commander.launch("developer")
    agent.settle()
    api.ok("POST", "/notifications/presence", {"window": "a", "session_id": agent.id})
    agent.ask("Seen in a focused window.")
    api.ok("POST", f"{agent.path}/read")
    api.ok("POST", "/notifications/presence", {"window": "a", "session_id": None})

    lab.model.scripts["last"] = [[text("Cloned https://me:hunter2@example.com/repo")]]
    api.ok("POST", f"{agent.path}/prompts/pause")
    agent.send("Followed by another.")
    agent.send("RUN:last")
    api.ok("POST", f"{agent.path}/prompts/resume")
    (message,) = agent.wait(lambda: receiver.messages, "the notification")
    assert message["title"].endswith(": Finished")
    assert "Cloned https://me:[masked]@example.com/repo" in message["message"]
    assert message["message"].endswith(f"{commander.url}/sessions/{agent.id}")

    api.ok("DELETE", f"/notifications/channels/{cards_only['id']}")
    lab.model.refusal = error(400, "invalid_request_error")
    agent.send("Fail.")
    agent.wait(lambda: len(receiver.messages) > 1, "the card's notification")
    lab.model.refusal = None
    api.ok("POST", f"/approvals/{api.results('/approvals')[0]['id']}", {"decision": "retry"})
    agent.wait(lambda: len(receiver.messages) > 2, "the next turn's notification")
    endings = [one["title"].rpartition(": ")[2] for one in receiver.messages]
    assert endings == ["Finished", "A turn failed", "Finished"]
