"""Checks in a running server, with the real CLI."""

import json
from pathlib import Path

import psutil

from claude_code.program.scripted_model import tool
from tests.support.repositories import init
from tests.support.waiting import wait_for


def test_a_failure_goes_back_to_the_agent_which_fixes_it(commander, lab):
    api, project = commander.api, commander.project(init(lab.project, {"value": "good\n"}))
    command = "grep good value || { echo RUN:fix; exit 1; }"
    chosen = {"check_command": command, "check_after_turn": True, "check_rounds": 1}
    api.ok("PATCH", f"/projects/{project['id']}", chosen)
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash"]}})
    lab.model.scripts["break"] = [[tool("Bash", command="echo bad > value")]]
    lab.model.scripts["fix"] = [[tool("Bash", command="echo good again > value")]]

    agent = commander.launch(task="RUN:break", worktree=True)

    (worktree,) = api.results("/worktrees")
    path = f"/worktrees/{worktree['id']}/check?compare=false"
    wait_for(lambda: api.ok("GET", path)["phase"] == "passed", "the second check", 90)
    assert "The check exited with code 1." in lab.model.turns()[-1].prompts[-1]

    passed = commander.run("check", str(agent.id))
    assert (passed.returncode, passed.stdout, passed.stderr) == (0, "good again\n", "The check passed.\n")
    Path(worktree["path"], "value").write_text("bad\n")
    failed = commander.run("check", ".", "--json", "--send", cwd=worktree["path"])
    assert (failed.returncode, json.loads(failed.stdout)["phase"]) == (1, "failed")
    assert api.ok("GET", path)["is_sent"]
    assert "System check" in commander.run("check").stdout


def test_checks_take_turns_and_one_outlives_a_crash(commander, lab):
    project = commander.project(init(lab.project, {"value": "good\n"}))
    gate = lab.root / "gate"
    command = f"echo $$; for _ in $(seq 1200); do test -e {gate} && exit 0; sleep 0.1; done; exit 1"
    commander.api.ok("PATCH", f"/projects/{project['id']}", {"check_command": command})
    commander.api.ok("PATCH", "/settings/max_running_checks", {"value": 1})
    for _ in range(2):
        commander.launch(mode="shell", worktree=True)
    first, second = (f"/worktrees/{row['id']}/check" for row in commander.api.results("/worktrees"))

    def check(path):
        return commander.api.ok("GET", f"{path}?compare=false")

    for path in (first, second):
        commander.api.ok("POST", path)
    shell = psutil.Process(int(wait_for(lambda: check(first)["output"], "live output")))
    assert check(second)["phase"] == "waiting"

    commander.kill()
    commander.start()
    assert (check(first)["output"], check(second)["phase"]) == (f"{shell.pid}\n", "waiting")

    commander.api.ok("DELETE", first)
    wait_for(lambda: not shell.is_running() or shell.status() == psutil.STATUS_ZOMBIE, "the first to end")
    wait_for(lambda: check(second)["phase"] == "running", "its turn")
    gate.touch()
    wait_for(lambda: check(second)["phase"] == "passed", "its end")
    assert check(first)["phase"] == "none"
