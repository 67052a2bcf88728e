"""Set-up commands, checks, landings and launches whose link is cut."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from tests.support import repositories
from tests.support.far import Far
from tests.support.folders import paths_under
from tests.support.waiting import wait_for


def sleepers(far):
    found = []
    for process in far.lab.processes():
        try:
            found += [process] if process.cmdline() == ["sleep", "301"] else []
        except psutil.Error:
            continue
    return found


class Gate:
    """A command that notes each of its starts, and ends once the test lets it."""

    def __init__(self, far, name):
        self._starts, self._open = far.lab.root / f"{name}.starts", far.lab.root / f"{name}.open"
        self._starts.touch()
        wait = f"until [ -e {self._open} ]; do sleep 0.1; done"
        self.command = f"echo >> {self._starts}; echo Under way; {wait}"

    @property
    def starts(self):
        return len(self._starts.read_text())

    def open(self):
        self._open.touch()


def worktree_with_a_commit(far, agent):
    worktree = f"/worktrees/{agent.row()['worktree_id']}"
    repositories.commit(Path(far.commander.api.ok("GET", worktree)["path"]), {"app.txt": "two\n"})
    return worktree


def test_a_set_up_a_check_and_a_landing_go_on_and_none_starts_twice(far, commander):
    api, set_up, check = commander.api, Gate(far, "set-up"), Gate(far, "check")
    repositories.init(far.lab.project, {"app.txt": "one\n"})
    commands = {"worktree_setup": set_up.command, "check_command": check.command}
    api.ok("PATCH", f"/projects/{far.project_id}", commands)
    agent = far.create()
    with ThreadPoolExecutor() as threads:
        launching = threads.submit(agent.launch, mode="shell", worktree=True)
        wait_for(lambda: set_up.starts, "the set-up command")
        far.cut()
        far.wait_until("offline")
        set_up.open()  # so it ends with no node there
        far.restore()
        launching.result()
    assert (set_up.starts, agent.row()["status"]) == (1, "running")

    worktree = worktree_with_a_commit(far, agent)
    api.ok("POST", f"{worktree}/check")
    api.ok("POST", f"{worktree}/land", {"message": "One"})
    wait_for(lambda: check.starts == 2, "both checks to run")
    far.cut()
    commander.kill()
    far.restore()
    api = commander.start().api

    def state():
        return api.ok("GET", f"{worktree}/check?compare=false")

    wait_for(lambda: "Under way" in state()["output"], "the running check's output")
    check.open()
    wait_for(lambda: state()["phase"] == "passed", "the check to pass")
    wait_for(lambda: api.results("/landings")[0]["state"] == "landed", "the landing")
    assert (set_up.starts, check.starts) == (2, 2)  # the landing's checkout is set up too
    wait_for(lambda: not paths_under(far.lab.home, "steps-v1/*"), "their results to be dropped")


def test_they_can_be_read_and_stopped_while_the_host_is_offline_and_leave_nothing(far, commander):
    api = commander.api
    repositories.init(far.lab.project, {"app.txt": "one\n"})
    api.ok("PATCH", f"/projects/{far.project_id}", {"check_command": "sleep 301"})
    agent = far.launch(task="Hello", worktree=True)
    agent.settle()
    worktree = worktree_with_a_commit(far, agent)
    api.ok("POST", f"{worktree}/check")
    api.ok("POST", f"{worktree}/land", {"message": "One"})
    wait_for(lambda: len(sleepers(far)) == 2, "both checks to run")
    api.ok("PATCH", f"/projects/{far.project_id}", {"worktree_setup": "sleep 301"})
    other = far.create()

    with ThreadPoolExecutor() as threads:
        launching = threads.submit(api.post, f"{other.path}/launch", json={"worktree": True})
        wait_for(lambda: len(sleepers(far)) == 3, "the set-up command to run")
        far.cut()
        far.wait_until("offline")
        other.stop()
        assert launching.result().json()["code"] == "LAUNCH_STOPPED"
    (entry,) = api.results("/landings")
    assert api.ok("GET", f"/landings/{entry['id']}")["state"] == "checking"
    assert api.ok("GET", f"{worktree}/check?compare=false")["phase"] == "running"
    for path in ("/worktrees", worktree, "/wall", "/projects", "/sessions", "/accounts"):
        api.ok("GET", path)
    api.ok("DELETE", f"{worktree}/check")
    api.ok("POST", f"/landings/{entry['id']}/cancel")
    assert len(sleepers(far)) == 3

    far.restore()
    wait_for(lambda: not sleepers(far), "the next node to end them")
    wait_for(lambda: not paths_under(far.lab.home, "_landing/*"), "the scratch checkout to go")
    assert far.lab.processes("claude")


def test_a_brief_goes_on_and_is_asked_for_once(commander, lab, request):
    wrapper = lab.root / "gated-claude"
    far = Far(commander, env={"COMMANDER_CLAUDE_BIN": str(wrapper)})
    request.addfinalizer(far.close)
    gate = Gate(far, "brief")
    asks = f'case " $* " in *" -p "*|*" --print "*) ({gate.command}) >/dev/null;; esac'
    lab.write(wrapper, f'#!/bin/sh\n{asks}\nexec {lab.claude} "$@"\n', 0o755)
    agent = far.add().launch(task="Hello")
    agent.settle()
    agent.stop()

    with ThreadPoolExecutor() as threads:
        launching = threads.submit(agent.launch, mode="brief", task="Go on")
        wait_for(lambda: gate.starts, "the brief to be asked for")
        far.cut()
        far.wait_until("offline")
        far.restore()
        far.wait_until("online")
        gate.open()
        launching.result()

    assert (gate.starts, agent.row()["status"]) == (1, "running")
    assert not paths_under(far.lab.home, "steps-v1/*")


def test_a_new_command_replaces_the_link_and_ends_no_agent(far, commander):
    shell, mark = far.launch(mode="shell"), far.lab.root / "new-command-ran"
    pid, (*program, script) = shell.row()["pid"], far.command
    old_nodes = far.nodes()

    commander.api.ok("PATCH", far.path, {"command": [*program, f"touch {mark}; {script}"]})

    wait_for(lambda: mark.exists() and not set(old_nodes) & set(far.nodes()), "the new command to take over")
    far.wait_until("online")
    shell.wait_until(status="running", reachable=True, pid=pid)
