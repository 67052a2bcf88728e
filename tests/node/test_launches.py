"""The node's launch operations, on real holders."""

import contextlib
import os
import resource
import shutil
import uuid

import psutil
import pytest

from common.home import socket_folder
from node.holder import client as holder
from node.launches.data import LaunchOrder, Presence, TerminalUnreachable
from node.launches.operations import Launches
from node.launches.places import Places
from tests.support.processes import suspend_for_test
from tests.support.waiting import wait_for


class Running:
    def __init__(self, lab, command):
        self.places = Places(lab.folder("commander"), str(uuid.uuid4()))
        self.id = self.places.launch_id
        self.launches = Launches(self.places.home)
        self.order = LaunchOrder(self.id, command, lab.env, {})
        self.program = psutil.Process(self.launches.start(self.order))
        self.holder = self.program.parent()
        wait_for(lambda: self.presence() is Presence.ALIVE, "the terminal")

    def presence(self):
        return self.launches.presence(self.id)


@pytest.fixture
def run(lab):
    yield lambda command: Running(lab, command)
    for process in lab.processes():
        with contextlib.suppress(psutil.Error):
            process.kill()
    shutil.rmtree(socket_folder(lab.root / "commander"), ignore_errors=True)


@contextlib.contextmanager
def no_file_can_be_opened():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_repeated_start_runs_nothing_again(run, lab):
    launch = run(f"echo once >> {lab.root}/count; read line")
    assert launch.launches.start(launch.order) == launch.program.pid

    holder.Holder(launch.places.socket).type_once("go", b"\n")
    wait_for(lambda: launch.presence() is Presence.ENDED, "its end")

    assert launch.launches.start(launch.order) == launch.program.pid
    assert (lab.root / "count").read_text() == "once\n"


def test_a_holder_whose_socket_is_deleted_is_unknown_until_it_binds_again(run, request):
    launch = run("exec cat")
    suspend_for_test(launch.holder, request)
    shutil.rmtree(launch.places.socket.parent)
    assert launch.presence() is Presence.UNKNOWN
    with pytest.raises(TerminalUnreachable):
        launch.launches.screen_text(launch.id)

    launch.holder.resume()

    wait_for(lambda: launch.presence() is Presence.ALIVE, "the socket")
    assert os.stat(launch.places.socket).st_mode & 0o777 == 0o600
    assert os.stat(launch.places.socket.parent).st_mode & 0o777 == 0o700


def test_with_no_descriptor_left_nothing_is_said_to_have_ended(run):
    launch = run("exec cat")
    with no_file_can_be_opened():
        assert launch.presence() is Presence.UNKNOWN
        with pytest.raises(TerminalUnreachable):
            launch.launches.stop(launch.id)
        with pytest.raises(TerminalUnreachable):
            launch.launches.conclude(launch.id, is_agent=False)
    assert launch.presence() is Presence.ALIVE

    launch.launches.stop(launch.id)

    assert launch.presence() is Presence.ENDED
    assert not launch.program.is_running()


def test_a_killed_holder_has_ended_and_leaves_its_scrollback(run):
    launch = run("trap '' HUP; seq -f '%0100g' 2000; echo done; exec sleep 600")
    wait_for(lambda: (saved := holder.read_ending(launch.places.checkpoint)) and "done" in saved.text, "it")

    launch.holder.kill()

    wait_for(lambda: launch.presence() is Presence.ENDED, "its end, though an orphan lives")
    assert launch.launches.conclude(launch.id, is_agent=False) is None
    assert not launch.program.is_running() or launch.program.status() == psutil.STATUS_ZOMBIE
    snapshot = launch.launches.last_screen(launch.id).snapshot
    assert all(f"{number:0100}".encode() in snapshot for number in (1, 2000))


def test_a_full_screen_program_that_is_stopped_keeps_its_screen(run):
    leave = "printf '\\033[?1049l'; exit"
    launch = run(f"trap \"{leave}\" TERM; printf '\\033[?1049hwork in hand'; sleep 600 & wait")
    wait_for(lambda: "work in hand" in launch.launches.screen_text(launch.id), "its screen")

    launch.launches.stop(launch.id)

    assert launch.launches.conclude(launch.id, is_agent=True).code is None
    assert "work in hand" in launch.launches.screen_text(launch.id)


def test_a_shell_with_a_job_is_not_quiet(run):
    launch = run("read line; sleep 600; true")

    def quiet_s():
        return launch.launches.quiet_s(launch.id, pid=launch.program.pid, config_dir=None)

    assert quiet_s() > 0
    holder.Holder(launch.places.socket).type_once("go", b"\n")
    wait_for(launch.program.children, "the job")
    assert quiet_s() == 0
