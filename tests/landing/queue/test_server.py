"""The queue in a real server: `kill -9`, `commander land`, and five agents at once."""

import json
from pathlib import Path

import psutil

from claude_code.program.scripted_model import text, tool
from tests.landing.queue.conftest import hook
from tests.support.repositories import add_remote, commit, git, init
from tests.support.waiting import wait_for


def gate(root, name):
    """A shell command that, once, writes its pid to `name` and waits up to a minute for its gate."""
    wait = f"for _ in $(seq 600); do test -e {root}/{name}.open && break; sleep 0.1; done"
    return f"if rm {root}/{name}.armed 2>/dev/null; then echo $$ > {root}/{name}; {wait}; fi"


def reached(root, name):
    mark = root / name
    return psutil.Process(int(wait_for(lambda: mark.exists() and mark.read_text(), name)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def ended(commander, entry):
    def read():
        now = commander.api.ok("GET", f"/landings/{entry['id']}")
        return now if now["ended_at"] else None

    return wait_for(read, "the entry to end", 60)


def test_an_entry_lands_once_wherever_the_server_is_killed(commander, lab):
    root = lab.root
    init(lab.project, {"app.py": ""})
    bare = add_remote(lab.project, root / "bare.git")
    check = f"echo Checking; echo >> {root}/checks; {gate(root, 'check')}"
    commander.api.ok("PATCH", f"/projects/{commander.project()['id']}", {"check_command": check})
    hook(bare, "pre-receive", gate(root, "before"))
    hook(bare, "post-receive", gate(root, "after"))
    shell = commander.launch(mode="shell", worktree=True)
    row = shell.row()
    route = f"/worktrees/{row['worktree_id']}/land"
    commit(Path(row["cwd"]), {"one.txt": ""})

    (root / "check.armed").touch()
    cancelled = commander.api.ok("POST", route, {"message": "Never"})
    checking = reached(root, "check")
    assert commander.api.ok("GET", f"/landings/{cancelled['id']}")["output"] == "Checking\n"
    assert commander.run("land", shell.id, "--cancel").returncode == 0
    wait_for(lambda: has_ended(checking), "the cancelled check to end")
    for name in ("check", "checks"):
        (root / name).unlink()

    for point in ("check", "before", "after"):
        (root / f"{point}.armed").touch()
    entry = commander.api.ok("POST", route, {"message": "Once"})
    left_running = []
    for point in ("check", "before", "after"):
        left_running.append(reached(root, point))
        commander.kill()
        assert git(bare, "rev-list", "--count", "main") == ("2" if point == "after" else "1")
        if point == "check":  # it passes while no server runs
            (root / "check.open").touch()
            wait_for(lambda: has_ended(left_running[0]), "the check to end")
        commander.start()

    entry = ended(commander, entry)
    assert (entry["state"], entry["commits"]) == ("landed", [git(bare, "rev-parse", "main")])
    assert git(bare, "log", "--format=%s", "main") == "Once\nBegin"
    assert (root / "checks").read_text() == "\n"
    assert all(map(has_ended, left_running))
    assert list((commander.home / "worktrees/_landing").iterdir()) == []
    assert git(lab.project, "worktree", "list", "--porcelain").count("\nHEAD ") == 2


CHECK = 'for name in $(cat uses/*); do grep -qx "$name" names || { echo "No $name"; exit 1; }; done'
EDITS = {
    "red": "echo red > colour",
    "blue": "echo blue > colour",
    "rename": "echo total > names; echo total > uses/first",
    "call": "echo sum > uses/second",
    "apart": "echo words > README",
}


def test_five_agents_land_while_a_teammate_pushes(commander, lab):
    api, mate = commander.api, lab.root / "teammate"
    init(lab.project, {"colour": "none\n", "names": "sum\n", "uses/first": "sum\n", "check.sh": CHECK})
    bare = add_remote(lab.project, lab.root / "bare.git")
    git(lab.root, "clone", "-c", "user.name=Mate", "-c", "user.email=mate@example.invalid", bare, mate)
    api.ok("PATCH", f"/projects/{commander.project()['id']}", {"check_command": "sh check.sh"})
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash"]}})

    def script(name, command):
        lab.model.scripts[name] = [[tool("Bash", command=command)], [text("Done.")]]
        return f"RUN:{name}"

    def teammate_pushes(name):
        git(mate, "pull", "--rebase")
        commit(mate, {name: ""})
        git(mate, "push")

    def worktree(name):
        return api.ok("GET", f"/worktrees/{ids[name]}")

    agents = {name: commander.launch(task=script(name, edit), worktree=True) for name, edit in EDITS.items()}
    teammate_pushes("early")
    ids = {name: agent.settle()["worktree_id"] for name, agent in agents.items()}
    assert (worktree("red")["ahead"], worktree("blue")["ahead"]) == (0, 0)
    assert worktree("red")["conflicts"] == [{"worktree_id": ids["blue"], "paths": ["colour"]}]

    for name, agent in agents.items():
        api.ok("POST", f"{agent.path}/commit", {"message": name})
        api.ok("POST", f"/worktrees/{ids[name]}/check")
    wait_for(
        lambda: all((worktree(name)["check"] or {}).get("state") == "passed" for name in ids), "the checks"
    )
    queued = {name: api.ok("POST", f"/worktrees/{ids[name]}/land", {"message": name}) for name in agents}
    entries = {name: ended(commander, entry) for name, entry in queued.items()}
    causes = {name: entry["cause"] for name, entry in entries.items() if entry["state"] != "landed"}
    assert causes == {"blue": "conflict", "call": "check"}
    again = commander.run("land", agents["blue"].id)
    assert (again.returncode, again.stdout, "  | colour\n" in again.stderr) == (1, "", True)

    fixes = {
        "blue": f"git rebase {entries['blue']['onto']} || echo purple > colour; git commit -am Purple; "
        "git rebase --continue",
        "call": f"git rebase {entries['call']['onto']}; echo total > uses/second; git commit -am Total",
    }
    for (name, fix), reason in zip(fixes.items(), ("> colour", "> No sum"), strict=True):
        assert commander.run("land", agents[name].id, "--send-back").returncode == 0
        agents[name].settle()
        assert reason in lab.model.turns()[-1].prompts[-1]
        agents[name].ask(script(f"fix{name}", fix))
        teammate_pushes(f"before-{name}")
        landed = commander.run("land", agents[name].id, "--json")
        assert landed.returncode == 0, landed.stderr
        entries[name] = json.loads(landed.stdout)

    assert {worktree(name)["state"] for name in agents} == {"landed"}
    git(mate, "pull", "--rebase")
    git(mate, "rebase", "--root", "--exec", "sh check.sh")
    assert (git(mate, "rev-list", "--count", "HEAD"), (mate / "colour").read_text()) == ("9", "purple\n")
    for name, entry in entries.items():
        assert f"Commander-Session: {agents[name].id}" in git(bare, "show", "--no-patch", *entry["commits"])
    assert git(lab.project, "status", "--short") == ""
