"""Tasks that launch, in a project on a host."""

from claude_code.program.scripted_model import tool
from tests.automation.test_real_launching import reached
from tests.support import repositories


def test_a_task_waits_for_its_host_and_its_denials_are_read_from_the_mirror(far, commander):
    repositories.init(far.lab.project, {"app.txt": "one\n"})
    for lab in (far.lab, commander.lab):
        lab.model.scripts["touch"] = [[tool("Bash", command="touch forbidden")]]
    far.cut()
    far.wait_until("offline")
    body = {"project_id": far.project_id, "persona_id": "developer", "launch": True, "text": "RUN:touch"}
    task = commander.api.ok("POST", "/tasks", {**body, "permission_mode": "dontAsk"})
    assert (task["state"], "is offline" in task["detail"]) == ("queued", True)

    far.restore()
    task = reached(commander, task["id"], "denied")
    assert (task["denied"], task["worktree_id"]) == ([{"tool": "Bash", "summary": "touch forbidden"}], None)
    assert far.lab.processes("claude") == []
