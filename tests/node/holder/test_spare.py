"""A holder that is started before its order is known."""

import contextlib

import psutil
import pytest

from node.holder import spare as spare_module
from node.holder.client import SpareHolder, is_running
from tests.support.waiting import wait_for

from .rig import is_alive


@pytest.fixture
def log(folder):
    return folder.resolve() / "run" / "spare.log"


def writers_of(log):
    """The holders that have this log open, less the processes that started them and are leaving."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            is_a_holder = str(spare_module.ENTRY_POINT) in process.cmdline()
            if is_a_holder and str(log) in [file.path for file in process.open_files()]:
                found.append(process)
    return [process for process in found if process not in psutil.Process().children()]


def prepared(log):
    spare = SpareHolder(log)
    spare.prepare()
    spare.prepare()
    (process,) = wait_for(lambda: writers_of(log), "the spare holder")
    return spare, process


@pytest.fixture
def expiries(monkeypatch):
    """What would happen when a spare's time is up, for the test to call."""
    timers = []
    monkeypatch.setattr(spare_module.threading.Timer, "start", lambda timer: timers.append(timer))
    return lambda: [timer.function(*timer.args) for timer in timers]


def test_a_start_takes_the_spare_holder_and_keeps_it(run, folder, log, expiries):
    spare, process = prepared(log)

    terminal = run("echo ready; read line", spare=spare)
    assert len(expiries()) == 1

    terminal.shows("ready")
    assert terminal.holder == process
    assert is_running(folder)
    assert not log.exists()


def test_a_spare_that_is_not_taken_leaves_nothing_and_a_later_start_works(run, log, expiries):
    spare, process = prepared(log)

    expiries()

    wait_for(lambda: not is_alive(process), "the spare holder to leave")
    assert not log.exists()
    run("echo ready; read line", spare=spare).shows("ready")


def test_a_start_works_though_the_spares_log_was_deleted(run, folder, log, expiries):
    spare, process = prepared(log)
    log.unlink()

    terminal = run("echo ready; read line", spare=spare)
    expiries()

    terminal.shows("ready")
    assert is_running(folder)
    wait_for(lambda: not is_alive(process), "the spare holder to leave")
