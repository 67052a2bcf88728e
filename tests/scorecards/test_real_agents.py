"""From the real CLI's edits to a scorecard and the command's answer, on a host."""

import json
from pathlib import Path

from claude_code.program.scripted_model import text, tool
from tests.hosts.conftest import far  # noqa: F401
from tests.support.commander import Agent
from tests.support.repositories import init
from tests.support.waiting import wait_for


def test_two_personas_share_a_squash_on_a_host(commander, far, lab):  # noqa: F811
    api, folder = commander.api, init(far.lab.project, {"src/app.py": "value = 0\n"})
    far.lab.write(far.lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash"]}})
    till = tool("Write", file_path="src/till.py", content="def till():\n\treturn 1\n")
    edit = tool("Edit", file_path="src/till.py", old_string="return 1", new_string="return 2")
    commit = tool("Bash", command="echo made > made.txt && git add . && git commit -m Both")
    lab.model.tasks = {
        "Build the till": [[till], [text("Built.")]],
        "Correct the till": [[tool("Read", file_path="src/till.py")], [edit], [commit], [text("Done.")]],
    }
    developer = far.create(persona_id="developer")
    developer.launch(task="Build the till", worktree=True, permission_mode="acceptEdits")
    cwd = Path(developer.settle()["cwd"])
    developer.ask("Thanks")
    handed = {"persona_id": "tester", "task": "Correct the till", "permission_mode": "acceptEdits"}
    tester = Agent(commander, api.ok("POST", f"{developer.path}/hand-off", handed)["id"])
    worktree_id = tester.settle()["worktree_id"]
    entry = api.ok("POST", f"/worktrees/{worktree_id}/land", {"message": "Add the till"})
    wait_for(lambda: api.ok("GET", f"/landings/{entry['id']}")["state"] == "landed", "the landing")

    def blame(place, within=folder / "src"):
        result = commander.run("blame", place, "--json", cwd=within)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    conversation_id = developer.row()["claude_session_id"]
    first = blame("till.py:1")
    assert (first["basis"], first["session_id"], first["user"]) == ("edit", developer.id, "robot")
    assert blame("till.py:2")["persona_id"] == blame("made.txt:1", cwd)["persona_id"] == "tester"
    [row] = api.results("/personas/developer/scorecard")
    assert (row["sessions"], row["landed"], row["step_ins"]["value"]) == (1, 1, 1)
    assert row["model"] == developer.row()["model"]

    api.ok("DELETE", developer.path)
    printed = commander.run("blame", "src/till.py:1", cwd=folder).stdout
    assert "developer v1" in printed
    assert f"/history/{conversation_id}" in printed

    api.ok("DELETE", f"/claude-sessions/{conversation_id}?force=true")
    assert conversation_id not in json.dumps(blame("till.py:1"))
    assert api.results("/personas/developer/scorecard")[0]["landed"] == 1

    far.cut()
    far.wait_until("offline")
    assert "offline" in commander.run("blame", "src/till.py:1", cwd=folder).stderr
    assert api.ok("GET", f"/blame/commits?hash={first['commit']}") == {"results": [], "unreachable": ["far"]}
