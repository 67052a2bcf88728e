"""Checks and landings whose link is cut."""

from pathlib import Path

import psutil

from tests.support import repositories
from tests.support.waiting import wait_for


def sleepers(far):
    found = []
    for process in far.lab.processes():
        try:
            found += [process] if process.cmdline() == ["sleep", "301"] else []
        except psutil.Error:
            continue
    return found


def test_they_can_be_read_and_stopped_while_the_host_is_offline_and_leave_nothing(far, commander):
    api = commander.api
    repositories.init(far.lab.project, {"app.txt": "one\n"})
    api.ok("PATCH", f"/projects/{far.project_id}", {"check_command": "sleep 301"})
    agent = far.launch(task="Hello", worktree=True)
    worktree = f"/worktrees/{agent.settle()['worktree_id']}"
    repositories.commit(Path(api.ok("GET", worktree)["path"]), {"app.txt": "two\n"})
    api.ok("POST", f"{worktree}/check")
    api.ok("POST", f"{worktree}/land", {"message": "One"})
    wait_for(lambda: len(sleepers(far)) == 2, "both checks to run")

    far.cut()
    far.wait_until("offline")
    (entry,) = api.results("/landings")
    assert api.ok("GET", f"/landings/{entry['id']}")["state"] == "checking"
    assert api.ok("GET", f"{worktree}/check?compare=false")["phase"] == "running"
    for path in ("/worktrees", worktree, "/wall", "/projects", "/sessions", "/accounts"):
        api.ok("GET", path)
    api.ok("DELETE", f"{worktree}/check")
    api.ok("POST", f"/landings/{entry['id']}/cancel")

    far.restore()
    wait_for(lambda: not sleepers(far), "the next node to end them")
    assert far.lab.processes("claude")
