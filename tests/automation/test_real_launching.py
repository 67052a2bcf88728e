"""Tasks that launch and unattended runs, on the real CLI."""

import json
import threading
from pathlib import Path

import pytest

from claude_code.program.scripted_model import hold, text, tool
from tests.automation.spending import FOREVER, costs, set_prices
from tests.automation.test_scripts import run, session_of, started
from tests.support.commander import Agent
from tests.support.waiting import wait_for


def reached(commander, task_id, state):
    def matching():
        task = commander.api.ok("GET", f"/tasks/{task_id}")
        return task if task["state"] == state and task["finished_at"] else None

    return wait_for(matching, f"task {task_id} to be {state}", 120)


def test_tasks_pass_a_slow_set_up_outlive_a_kill_and_leave_work_but_no_agent(commander, lab, repository):
    api, project = commander.api, commander.project()
    begun, gate = lab.folder("marks") / "begun", lab.folder("marks") / "gate"
    wait = f"touch {begun}; for i in $(seq 1200); do test -e {gate} && break; sleep 0.1; done"
    set_up = f"case $(git branch --show-current) in *slow*) {wait};; esac"
    api.ok("PATCH", f"/projects/{project['id']}", {"worktree_setup": set_up, "max_running_tasks": 2})
    lab.model.scripts |= {
        "write": [[tool("Write", file_path="new.txt", content="New.\n")], [text("Written.")]],
        "stuck": [[hold(threading.Event())]],
    }
    body = {"project_id": project["id"], "persona_id": "developer", "launch": True}
    texts = ["Slow one.", "RUN:write", "RUN:stuck"]
    batch = api.ok("POST", "/tasks/batch", {**body, "texts": texts, "permission_mode": "acceptEdits"})
    slow, writing, stuck = batch["ids"]

    written = reached(commander, writing, "done")
    wait_for(lambda: any("RUN:stuck" in turn.prompts[-1] for turn in lab.model.turns()), "the third task", 60)
    assert begun.exists()
    session_id = api.ok("GET", f"/tasks/{slow}")["session_id"]
    commander.kill()
    gate.touch()
    commander.start()

    done = reached(commander, slow, "done")
    assert (done["session_id"], done["worktree_id"]) == (session_id, None)
    assert sum("Slow one." in turn.prompts[-1] for turn in lab.model.turns()) == 1
    api.ok("POST", f"/tasks/{stuck}/cancel")
    reached(commander, stuck, "cancelled")
    assert [task["id"] for task in api.results("/tasks", to_review=True)] == [writing]
    (worktree,) = api.results("/worktrees")
    assert (worktree["id"], written["answer"]) == (written["worktree_id"], "Written.")
    assert Path(worktree["path"], "new.txt").exists()
    assert [session["status"] for session in api.results("/sessions")] == ["stopped"] * 3
    assert lab.processes("claude") == []


def test_a_run_is_denied_by_the_cli_itself_is_allowed_tools_or_waits_in_the_inbox(commander, lab, repository):
    lab.model.scripts["touch"] = [
        [tool("Bash", command="touch allowed")],
        [tool("Bash", command="mkdir other")],
    ]
    allowing = ["--allowed-tools", "Edit,Bash(touch allowed)"]
    result = run(commander, "--unattended", "--json", "--permission-mode", "dontAsk", *allowing, "RUN:touch")
    report = json.loads(result.stdout)
    assert (result.returncode, report["state"]) == (7, "denied"), result.stderr
    assert report["denied"] == [{"tool": "Bash", "summary": "mkdir other"}]
    assert report["changed_files"] == ["allowed"]
    (notice,) = commander.api.results("/approvals", notices=True)
    assert notice["title"] == "Run 1 in project was denied something"
    assert commander.run("approve", notice["id"], "--decision", "dismiss").returncode == 0

    waiting = started(commander, "--wait-in-inbox", "--json", *allowing, "RUN:touch")
    assert "needs a person" in waiting.stderr.readline()
    (card,) = commander.api.results("/approvals")
    commander.api.ok("POST", f"/approvals/{card['id']}", {"decision": "deny"})
    report = json.loads(waiting.communicate(timeout=60)[0])
    assert (waiting.returncode, report["state"], report["denied"]) == (0, "done", [])
    assert session_of(commander, report)["status"] == "stopped"

    assert run(commander, "--unattended", "--base", "nowhere", "Hello.").returncode != 0
    (notice,) = commander.api.results("/approvals", notices=True)
    assert "could not start" in notice["title"]


def test_a_run_from_a_worktree_belongs_to_its_project_and_to_the_agent_that_asked(commander, lab, repository):
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash"]}})
    commands = [
        "commander run tester --unattended --json Hello. > report.json",
        "commander run tester --permission-mode bypassPermissions Hello. 2> looser.txt",
        f"commander run tester --project {lab.folder('other')} Hello. 2> other.txt",
    ]
    lab.model.scripts["lead"] = [[tool("Bash", command="; ".join(commands))], [text("Led.")]]
    parent = commander.create(budget_usd=50)
    parent.launch(worktree=True, task="RUN:lead")
    parent.wait(lambda: parent.row()["last_turn"], "the parent's turn", 120)
    row = parent.row()
    folder = Path(row["cwd"])

    child = session_of(commander, json.loads((folder / "report.json").read_text()))
    assert (child["parent_id"], child["status"]) == (parent.id, "stopped")
    assert [child[name] for name in ("project_id", "owner", "cwd")] == [
        row["project_id"],
        row["owner"],
        row["cwd"],
    ]
    assert "works in its project" in (folder / "other.txt").read_text()
    assert all(
        session["permission_mode"] != "bypassPermissions" for session in commander.api.results("/sessions")
    )

    by_hand = commander.run("run", "tester", "--project", folder, "--json", "Hello.")
    assert session_of(commander, json.loads(by_hand.stdout))["worktree_id"] == row["worktree_id"]
    assert len(commander.api.results("/projects")) == 1


def test_the_sandbox_flags_decide_what_an_unattended_run_s_commands_may_do(commander, lab, repository):
    outside = lab.folder("outside") / "mark"
    commander.api.ok("PATCH", "/personas/developer", {"default_sandbox": True})
    lab.model.scripts["script"] = [[tool("Bash", command="sh touch.sh")]]
    lab.write(repository / "touch.sh", f"touch inside; touch {outside}\n")

    def outcome(*flags):
        code = run(commander, "--unattended", *flags, "RUN:script").returncode
        return code, (repository / "inside").exists(), outside.exists()

    assert outcome("--sandbox") == (7, False, False)
    assert outcome("--sandbox-auto-allow") == (0, True, False)
    assert outcome("--no-sandbox", "--allowed-tools", "Bash") == (0, True, True)
    assert outcome("--no-sandbox", "--sandbox-auto-allow")[0] == 2


def test_esc_hands_a_task_s_session_to_the_person_and_frees_its_place(commander, lab, repository):
    lab.model.scripts["stuck"] = [[hold(threading.Event())]]
    body = {"project_id": commander.project()["id"], "persona_id": "developer", "launch": True}
    task_id = commander.api.ok("POST", "/tasks", {**body, "text": "RUN:stuck"})["id"]
    wait_for(lab.model.turns, "the task's turn", 60)
    agent = Agent(commander, commander.api.ok("GET", f"/tasks/{task_id}")["session_id"])
    agent.wait_until(activity="working")

    agent.terminal().type("\x1b")

    assert reached(commander, task_id, "interrupted")["worktree_id"]
    assert agent.row()["status"] == "running"
    assert commander.api.results("/approvals", notices=True) == []


def test_what_an_agent_s_run_spends_counts_towards_that_agent_s_cap_and_cost(commander, lab, repository):
    set_prices(commander)
    command = "commander run tester --unattended --json RUN:loop > report.json"
    lab.model.scripts |= {"lead": [[tool("Bash", command=command)]], "loop": FOREVER}

    result = run(
        commander, "--unattended", "--json", "--allowed-tools", "Bash", "--budget", "0.5", "RUN:lead"
    )

    report = json.loads(result.stdout)
    assert (result.returncode, report["state"]) == (4, "over_budget"), result.stderr
    assert sum(costs(lab)[:-2]) < 0.5 <= sum(costs(lab))
    assert report["cost_usd"] == pytest.approx(sum(costs(lab)))
    assert [session["status"] for session in commander.api.results("/sessions")] == ["stopped"] * 2
