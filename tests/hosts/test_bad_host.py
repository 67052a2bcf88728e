"""One host that hangs, fails or lies, beside work that is not its own."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connections
from django.utils import timezone

from automation.models import Run
from automation.monitor import WorkMonitor
from claude_code.transcript.turns import TranscriptTurn, TurnOutcome
from core import nodes
from core.models import Conversation, Project
from hosts import returning
from landing.models import Landing
from landing.queue.runner import LandingRunner
from node.observing.data import Observation
from node.wire.data import HostUnreachable, NodeFailed
from review import removal
from review.checks import requests
from review.checks.monitor import CheckMonitor
from review.conflicts import comparing
from review.conflicts.watching import BaseFetcher, ConflictWatcher
from review.models import CheckState, Comparison
from review.options import MAX_RUNNING_CHECKS
from sessions_app.archiving import SessionParker
from sessions_app.launch import abandoned, ending
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.start import launch
from sessions_app.models import LaunchMode, QueuedPrompt, Session, Turn
from sessions_app.monitoring import recording
from sessions_app.monitoring.monitor import LaunchMonitor
from tests.support import repositories
from tests.support.launches import launched
from tests.support.waiting import wait_for
from worktrees.models import Worktree


def checks(host):
    session, now = host.session(), timezone.now()
    turn = Turn.objects.create(session=session, launch=session.launch, started_at=now, ended_at=now)
    CheckState.objects.create(worktree=host.worktree(), due_turn=turn)
    return "checks.look", CheckMonitor().step


def comparisons(host):
    Comparison.objects.create(worktree=host.worktree(), turn_ended_at=timezone.now())
    return "conflicts.compare", ConflictWatcher().step


def comparisons_in_a_pool(host):
    Project.objects.update(host=None)
    Comparison.objects.create(worktree=host.worktree(pool_host=host.row), turn_ended_at=timezone.now())
    return "git.worktree_branches", ConflictWatcher().step


def fetches(host):
    fetcher = BaseFetcher()
    fetcher.ask(host.project.pk)
    return "git.fetch", fetcher.step


def landings(host):
    Landing.objects.create(worktree=host.worktree(), commit="a" * 40, method="squash")
    return "git.fetch", LandingRunner()._start_due


def parking(host):
    host.session(archived=True, activity="idle", activity_since=timezone.now() - timedelta(days=1))
    return "launches.quiet_s", SessionParker()._park_due


def sweep(host):
    host.session(launch={"state": "preparing"})
    return "launches.started_pid", abandoned._sweep


def runs(host):
    session = host.session(activity="idle")
    now = timezone.now()
    prompt = QueuedPrompt.objects.create(session=session, text="Hello", state="confirmed")
    times = {"started_at": now, "ended_at": now}
    Turn.objects.create(session=session, launch=session.launch, origin=prompt, outcome="done", **times)
    Run.objects.create(session=session, launch_id=session.launch_id, prompt=prompt, state="running")
    return "mirror.list_some", WorkMonitor()._tick


def vanished(host):
    host.session()
    return "launches.presence", ending.notice_vanished


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch):
    monkeypatch.setattr(nodes, "PATIENCE_S", 0.05)


@pytest.mark.parametrize("fault", ["hang", NodeFailed("It broke.")], ids=["hangs", "fails"])
@pytest.mark.parametrize(
    "loop", [checks, comparisons, comparisons_in_a_pool, fetches, landings, parking, sweep, runs, vanished]
)
def test_a_shared_loop_goes_on(faulty, loop, fault, caplog):
    operation, step = loop(faulty)
    faulty.faults[operation], earlier = fault, set(threading.enumerate())

    step()

    wait_for(lambda: operation in faulty.calls, operation)
    if fault != faulty.HANG:
        wait_for(lambda: set(threading.enumerate()) <= earlier, "the host's work to end")
        assert not [record for record in caplog.records if record.exc_info]


def test_a_hosts_checks_take_no_other_machines_turn(faulty):
    local = Project.objects.create(name="local", path=str(faulty.folder))
    Project.objects.update(check_command="true")
    faulty.project.refresh_from_db()
    faulty.faults["checks.run_in_worktree"] = faulty.HANG
    stuck = [faulty.worktree(f"tree{number}") for number in range(MAX_RUNNING_CHECKS.get() + 1)]
    for worktree in (*stuck, Worktree.objects.create(project=local, name="own")):
        CheckState.objects.create(worktree=worktree, phase="waiting", job="job", asked_at=timezone.now())

    CheckMonitor().step()

    wait_for(lambda: CheckState.objects.get(worktree__name="own").ended_at, "the local check")
    assert CheckState.objects.get(worktree=stuck[-1]).phase == "waiting"


@pytest.mark.parametrize("fault", ["hang", HostUnreachable("It is offline.")], ids=["hangs", "offline"])
def test_a_rival_whose_pool_gives_no_answer_counts_as_it_was_last_read(faulty, admin, monkeypatch, fault):
    monkeypatch.setattr(comparing, "PATIENCE_S", 0.05)
    repositories.init(faulty.folder, {"a.txt": "one\n"})
    Project.objects.update(host=None)
    start = {"base_branch": "main", "base_commit": repositories.git(faulty.folder, "rev-parse", "HEAD")}
    own, rival = (faulty.worktree(name, **start) for name in ("own", "rival"))
    for worktree in (own, rival):
        repositories.git(faulty.folder, "worktree", "add", "-b", worktree.branch, str(worktree.path))
        repositories.commit(worktree.path, {"a.txt": worktree.name})
    comparing.look_at_all(Project.objects.get())
    Worktree.objects.filter(pk=rival.pk).update(pool_host=faulty.row)
    faulty.faults.update(dict.fromkeys(["git.worktree_branches", "bundles.has", "pools.read"], fault))

    assert admin.get("/api/worktrees").status_code == 200
    assert admin.post("/api/worktrees/compare").status_code == 204
    comparing.look(Worktree.objects.get(pk=own.pk))

    assert [clash["worktree_id"] for clash in Comparison.objects.get(worktree=own).conflicts] == [rival.pk]


def test_a_silent_host_does_not_hold_up_the_wall(faulty, admin):
    faulty.faults["git.branches"], session = faulty.HANG, faulty.session()

    (tile,) = admin.get("/api/wall").json()["results"]

    assert (tile["session_id"], tile["branch"]) == (session.pk, None)


def test_a_launch_that_waits_for_its_host_holds_up_no_other(faulty, monkeypatch):
    """It waits while it claims its conversation, which once took a lock that every launch needs."""
    stuck, free = (Session.objects.create(project=faulty.project) for _ in range(2))
    monkeypatch.setattr(abandoned, "start_program", lambda session, order: None)
    faulty.faults["observing.live_agents"] = faulty.HANG

    def require_free(context):
        if context.session == stuck and stuck.is_preparing():
            context.node.observing.live_agents("")

    def start(session):
        launch(actor="test", session_id=session.pk, options=LaunchOptions(LaunchMode.SHELL))
        connections.close_all()

    monkeypatch.setattr("sessions_app.launch.occupancy.require_free", require_free)
    with ThreadPoolExecutor() as threads:
        threads.submit(start, stuck)
        try:
            wait_for(lambda: "observing.live_agents" in faulty.calls, "the first launch to wait")
            threads.submit(start, free).result(10)
        finally:
            faulty.released.set()
    assert Session.objects.get(pk=free.pk).is_running


@pytest.mark.parametrize("named", ["../elsewhere", "local"])
def test_a_turn_in_a_conversation_that_is_not_the_hosts_is_not_recorded(faulty, named):
    if named == "local":
        named = Conversation.objects.create(pk=str(uuid.uuid4())).pk
    turn = TranscriptTurn("key", 0, 1, 1.0, 2.0, outcome=TurnOutcome.DONE, conversation_id=named)

    with pytest.raises(recording.ForeignConversation):
        recording.record(Observation(str(faulty.session().launch_id), ended_turns=(turn,)))
    assert not Turn.objects.exists()


def test_a_stray_agent_that_cannot_be_ended_does_not_keep_its_host_offline(faulty):
    for _ in range(2):
        (faulty.folder.parent / "runtime" / str(faulty.session(status="stopped").launch_id)).mkdir(
            parents=True
        )
    (faulty.folder.parent / "runtime" / str(uuid.uuid4())).mkdir()  # a restored database does not know it
    faulty.faults["launches.stop"] = NodeFailed("It broke.")

    returning.end_strays(faulty.id, nodes.of(faulty.id))

    assert faulty.calls == ["launches.unreleased", "launches.stop", "launches.stop"]


def test_a_folder_of_the_same_name_on_another_machine_is_another(faulty):
    worktree = faulty.worktree()
    here = faulty.session(launch={"cwd": str(worktree.path)})
    local = Session.objects.create(project=Project.objects.create(name="local", path="/"), status="running")
    launched(local, cwd=str(worktree.path), sandbox=True)

    assert list(removal.users_of(worktree)) == [here]
    assert not requests.must_confine(worktree)


def test_tidying_after_a_reconnect_spares_a_landing_that_is_under_way(faulty):
    entries = [
        Landing.objects.create(worktree=faulty.worktree(state), state=state)
        for state in ("checking", "cancelled")
    ]
    node = nodes.of(faulty.id)
    for entry in entries:
        Path(node.landing.scratch_folder(entry.job.hex)).mkdir(parents=True)
        (node.home / "steps-v1" / entry.job.hex).mkdir(parents=True)

    returning.end_unwanted_steps(faulty.id, node)
    returning.remove_scratch(faulty.id)

    assert node.landing.scratch_jobs() == node.steps.jobs() == [entries[0].job.hex]


def test_the_monitor_of_a_link_outlasts_a_failure_and_leaves_no_thread(faulty):
    faulty.session()
    faulty.faults["observing.start"], monitor = NodeFailed("It broke."), LaunchMonitor(faulty.id)
    monitor._step_all()
    worker = monitor._endings.submit(threading.current_thread).result()

    monitor.close()

    worker.join(30)
    assert "observing.start" in faulty.calls
    assert not worker.is_alive()
