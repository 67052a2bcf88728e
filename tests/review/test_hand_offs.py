from personas.models import Persona
from review.models import Baseline, HandOff
from sessions_app import services
from sessions_app.models import Session
from tests.support.repositories import write


def test_a_refused_hand_off_leaves_nothing_behind(admin, begin, project):
    work = begin()
    fresh = services.create(actor="test", project=project)
    Persona.objects.filter(pk="reviewer").update(enabled=False)

    assert work.post("hand-off", persona_id="nobody").status_code == 400
    assert work.post("hand-off", persona_id="reviewer").data["code"] == "PERSONA_DISABLED"
    assert work.post("hand-off", persona_id="tester", task="x" * 300_000).data["code"] == "PROMPT_TOO_LARGE"
    assert (
        admin.post(f"/api/sessions/{fresh.pk}/hand-off", {"persona_id": "tester"}).data["code"]
        == "NOT_LAUNCHED"
    )
    assert (Session.objects.count(), Baseline.objects.count(), HandOff.objects.count()) == (2, 1, 0)


def test_outside_a_worktree_the_receiver_keeps_the_senders_diff(begin, folder, monkeypatch):
    def launch(*, actor, session_id, options):
        begin(Session.objects.get(pk=session_id))

    monkeypatch.setattr("review.hand_offs.launch", launch)
    write(folder, {"notes.txt": "mine\n"})
    work = begin()
    write(folder, {"app.py": "its\n"})

    receiver = begin(Session.objects.get(pk=work.post("hand-off", persona_id="reviewer").data["id"]))

    assert list(receiver.diff()) == ["app.py"]
    assert receiver.post("send-back").data["code"] == "NO_ANSWER"
    Session.objects.update(activity="waiting")
    assert "not final" in receiver.post("send-back").data["error"]
    third = receiver.post("hand-off", persona_id="tester").data["id"]
    assert [link["session_id"] for link in work.get("chain").data["links"]] == [
        work.session.pk,
        receiver.session.pk,
        third,
    ]
