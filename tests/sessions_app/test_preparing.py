"""A launch while its worktree is set up."""

import sys
import threading
import traceback
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from sessions_app import locks
from sessions_app.launch import ending
from sessions_app.models import Launch, Session
from tests.support.repositories import init
from tests.support.waiting import wait_for


@pytest.fixture
def gate(commander, lab):
    """The project's set-up command goes on until this file exists."""
    init(lab.project, {"app.py": "value = 0\n"})
    path = lab.root / "gate"
    command = f"test -e {path} || sleep 600\nwhile ! test -e {path}.later; do sleep 0.1; done"
    commander.api.ok("PATCH", f"/projects/{commander.project()['id']}", {"worktree_setup": command})
    (lab.root / "gate.later").touch()
    return path


@pytest.fixture
def post_later(commander):
    pool = ThreadPoolExecutor(1)
    yield lambda path, **body: pool.submit(commander.client(commander.token).post, path, json=body)
    pool.shutdown(wait=False)


def setting_up(lab):
    return lab.processes("sleep")


@pytest.mark.database
def test_stop_ends_the_set_up_command_and_the_agent_never_starts(commander, lab, gate, post_later):
    agent = commander.create()
    launch = post_later(f"{agent.path}/launch", worktree=True, task="never sent")
    wait_for(lambda: setting_up(lab), "the set-up command")
    assert agent.wait_until(preparing=True, status="new", activity=None)["pid"] is None
    assert agent.id in [row["id"] for row in commander.api.results("/sessions", recent=0)]
    assert commander.api.post(f"{agent.path}/launch", json={}).json()["code"] == "ALREADY_RUNNING"
    assert commander.api.patch(agent.path, json={"budget_usd": 1}).json()["code"] == "PREPARING"
    assert commander.api.delete(f"/projects/{commander.project()['id']}").status_code == 409

    stopped = agent.stop()

    assert (stopped["preparing"], stopped["status"], setting_up(lab)) == (False, "new", [])
    assert (launch.result().status_code, launch.result().json()["code"]) == (409, "LAUNCH_STOPPED")
    assert (agent.row()["launched_at"], agent.prompts()) == (None, [])
    assert not list(commander.home.glob("terminals/*"))

    gate.touch()
    agent.launch(mode="shell")
    (worktree,) = commander.api.results("/worktrees")
    assert agent.row()["cwd"] == worktree["path"]


def test_a_stop_that_waited_for_a_launch_to_be_accepted_ends_it(transactional_db, project):
    session = Session.objects.create(project=project)
    stop = threading.Thread(target=ending.stop, kwargs={"actor": "test", "session_id": session.pk})

    def waits_for_the_lock():
        return traceback.extract_stack(sys._current_frames()[stop.ident])[-1].name == "holding"

    with locks.holding(session.pk):
        stop.start()
        wait_for(waits_for_the_lock, "the stop")
        Launch.objects.create(id=uuid.uuid4(), session=session, mode="new")
    stop.join()

    assert not session.is_preparing()


def test_a_preparing_session_keeps_its_worktree_and_account(commander, lab, gate, post_later):
    twin = {"name": "Twin", "config_dir": str(lab.config_dir), "env": lab.account_env}
    move = {"account_id": commander.api.ok("POST", "/accounts", twin)["id"]}
    agent = commander.create()
    launch = post_later(f"{agent.path}/launch", worktree=True, mode="shell")
    wait_for(lambda: setting_up(lab), "the set-up command")

    assert commander.api.post(f"{agent.path}/move", json=move).json().get("code") == "PREPARING"
    assert commander.api.patch(f"{agent.path}/archive", json={"archived": True}).json()["code"] == "PREPARING"
    assert commander.api.delete(f"{agent.path}/worktree").json()["code"] == "IN_USE"

    assert not launch.done()
    agent.stop()


def test_a_forced_purge_ends_a_resume_that_is_preparing(commander, lab, gate, post_later):
    gate.touch()
    agent = commander.launch(task="walrus", worktree=True)
    conversation = f"/claude-sessions/{agent.settle()['claude_session_id']}"
    agent.stop()
    commander.api.ok("DELETE", f"{agent.path}/worktree")
    gate.unlink()
    launch = post_later(f"{agent.path}/launch", mode="full")
    wait_for(lambda: setting_up(lab), "the set-up command")

    assert commander.api.delete(conversation).json()["code"] == "ACTIVE"
    commander.api.ok("DELETE", f"{conversation}?force=true")

    assert not agent.row()["preparing"]
    assert launch.result().json()["code"] == "LAUNCH_STOPPED"


def test_a_launch_waits_for_its_set_up_and_keeps_a_title_given_meanwhile(commander, lab, gate, post_later):
    gate.touch()
    (lab.root / "gate.later").unlink()
    agent = commander.create()
    launch = post_later(f"{agent.path}/launch", worktree=True, mode="shell")
    agent.wait_until(preparing=True)
    commander.api.ok("PATCH", agent.path, {"title": "Renamed"})
    assert not launch.done()

    (lab.root / "gate.later").touch()

    assert launch.result().status_code == 200
    row = agent.row()
    assert (row["status"], row["preparing"], row["title"]) == ("running", False, "Renamed")


@pytest.mark.parametrize(("method", "route"), [("POST", "/stop"), ("DELETE", "")])
def test_a_run_can_be_ended_during_its_set_up(commander, lab, gate, post_later, method, route):
    run = post_later(
        "/runs", persona_id="developer", project_path=str(lab.project), task="never sent", worktree=True
    )
    wait_for(lambda: setting_up(lab), "the set-up command")
    (session,) = commander.api.results("/sessions")

    commander.api.ok(method, f"/sessions/{session['id']}{route}")

    assert run.result().json()["code"] == "LAUNCH_STOPPED"
    assert (setting_up(lab), commander.api.results("/runs"), lab.model.requests) == ([], [], [])


@pytest.mark.database
def test_a_server_that_dies_during_set_up_leaves_nothing_stuck(commander, lab, gate, post_later):
    agent = commander.create()
    post_later(f"{agent.path}/launch", worktree=True, mode="shell")
    wait_for(lambda: setting_up(lab), "the set-up command")

    commander.kill()
    commander.start()

    agent.wait_until(preparing=False, status="new")
    wait_for(lambda: not setting_up(lab), "the set-up command to be ended")
    gate.touch()
    agent.launch(mode="shell")
    assert agent.row()["status"] == "running"


def test_a_launch_that_would_be_refused_makes_no_worktree(commander, gate):
    agent = commander.create(context_file="missing.md")

    refused = commander.api.post(f"{agent.path}/launch", json={"worktree": True})

    assert (refused.json()["code"], commander.api.results("/worktrees")) == ("NO_CONTEXT_FILE", [])
