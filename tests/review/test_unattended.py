import json
from pathlib import Path

from claude_code.program.scripted_model import tool
from tests.support.repositories import commit, git, init
from tests.support.waiting import wait_for


def test_an_unattended_run_keeps_its_worktree_only_for_what_it_made_there(commander, lab):
    api, project = (
        commander.api,
        commander.project(init(lab.trusted_folder("shop"), {".gitignore": ".env*\n"})),
    )
    api.ok("PATCH", f"/projects/{project['id']}", {"worktree_setup": "echo made by set-up > .env.test"})
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash"]}})
    lab.model.scripts["key"] = [[tool("Bash", command="echo KEY=new > .env")]]

    body = {"persona_id": "developer", "project_path": project["path"], "unattended": True, "worktree": True}
    runs = [api.ok("POST", "/runs", {**body, "task": task}) for task in ("Hello.", "RUN:key")]
    wait_for(lambda: all(api.ok("GET", f"/runs/{run['id']}")["finished_at"] for run in runs), "the runs", 120)

    (kept,) = api.results("/worktrees")
    assert Path(kept["path"], ".env").read_text() == "KEY=new\n"


def test_a_run_from_a_terminal_starts_where_it_is_told_and_has_ports(commander, lab):
    folder = init(lab.trusted_folder("shop"), {"app.py": ""})
    git(folder, "switch", "--create", "release")
    commit(folder, {"released.py": ""})
    git(folder, "switch", "main")
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash"]}})
    lab.model.scripts["port"] = [[tool("Bash", command="printenv COMMANDER_PORT > port")]]

    start = ("--base", "release", "--branch", "fix/port")
    done = commander.run(
        "run", "developer", "--project", folder, *start, "--unattended", "--json", "RUN:port"
    )

    report = json.loads(done.stdout)
    cwd = Path(report["cwd"])
    assert (report["changed_files"], git(cwd, "branch", "--show-current")) == (["port"], "fix/port")
    assert (cwd / "released.py").exists()
    assert int((cwd / "port").read_text()) >= 20_000
