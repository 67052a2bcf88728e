from claude_code.program.scripted_model import text, tool
from personas.models import Persona
from review.models import HandOff
from sessions_app import services
from sessions_app.models import Baseline, Session
from tests.support.commander import Agent
from tests.support.repositories import init, write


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


def test_outside_a_worktree_the_receiver_keeps_the_senders_diff(commander, lab):
    def hand_off(agent, **body):
        return Agent(commander, api.ok("POST", f"{agent.path}/hand-off", body)["id"])

    api = commander.api
    init(lab.project, {"app.py": "", "notes.txt": ""})
    write(lab.project, {"notes.txt": "mine\n"})
    lab.model.scripts["ask"] = [[text("First a file."), tool("Bash", command="touch made")]]
    sender = commander.launch()
    write(lab.project, {"app.py": "its\n"})

    receiver = hand_off(sender, persona_id="tester", task="RUN:ask", permission_mode="manual")

    receiver.wait_until(activity="waiting")
    assert [file["path"] for file in api.results(f"{receiver.path}/diff")] == ["app.py"]
    assert "not final" in api.post(f"{receiver.path}/send-back", json={}).json()["error"]
    third = hand_off(receiver, persona_id="reviewer")
    links = api.ok("GET", f"{sender.path}/chain")["links"]
    assert [link["session_id"] for link in links] == [sender.id, receiver.id, third.id]
