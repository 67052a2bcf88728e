"""Checks and launches that a node takes over from an earlier one."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from common.errors import Conflict
from node.checks.data import CheckRequest
from node.git.data import Cancelled
from node.wire.data import HostUnreachable
from tests.node.wire.test_remote_node import node_of, start
from tests.support.folders import paths_under
from tests.support.waiting import wait_for


@pytest.fixture
def check(lab):
    command = "echo >> starts; echo $PPID > runner; until [ -e go ]; do sleep 0.1; done"
    return CheckRequest("job", command, str(lab.project), str(lab.project), 60, is_confined=False)


def starts(lab):
    return len((lab.project / "starts").read_text())


def begin_and_cut(link, lab, check):
    """Returns the process that runs the check."""
    with ThreadPoolExecutor() as threads:
        running, note = threads.submit(node_of(link).checks.run, check), lab.project / "runner"
        pid = wait_for(lambda: note.exists() and note.read_text(), "the check to start")
        link.close()
        assert isinstance(running.exception(), HostUnreachable)
    note.unlink()
    return psutil.Process(int(pid))


def test_a_check_keeps_its_time_limit_with_no_node(connect, lab, check):
    check = dataclasses.replace(check, timeout_s=1)
    begin_and_cut(connect(), lab, check)
    wait_for(lambda: paths_under(lab.home, "check.answer"), "its result")

    assert "time limit" in node_of(connect()).checks.run(check).summary
    assert starts(lab) == 1


def test_a_check_whose_process_died_starts_again_and_a_stop_ends_it(connect, lab, check):
    begin_and_cut(connect(), lab, check).kill()
    begin_and_cut(connect(), lab, check)
    assert starts(lab) == 2

    node = node_of(connect())
    node.checks.cancel("job")
    with pytest.raises(Cancelled):
        node.checks.run(check)
    assert starts(lab) == 2
    with pytest.raises(Conflict, match="was killed"):
        node.checks.run(dataclasses.replace(check, job="other", command="kill -9 $PPID"))


def test_a_program_is_found_although_its_node_did_not_live_to_note_it(connect, lab):
    node = node_of(connect())
    launch_id = start(node, lab, "exec cat")
    pid = node.launches.started_pid(launch_id)
    (node.home / "runtime" / launch_id / "started.json").unlink()

    assert node.launches.started_pid(launch_id) == pid
    assert node.launches.started_pid("never-started") is None
