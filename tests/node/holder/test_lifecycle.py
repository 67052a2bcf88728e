import json
import os
import signal
import socket
import stat
import subprocess

import psutil
import pytest

from node.holder import termination
from node.holder.client import HolderGone, HolderStartError, read_ending, start, sweep
from node.holder.ending import EndingRecord, save_ending
from node.holder.mark import VARIABLE
from node.holder.marked_tree import MarkedTree
from tests.support.waiting import wait_for

from .rig import is_alive, python

# A plain child, and one that leaves its parent, its session and its environment behind.
ESCAPING = """
import signal
def sleeper():
    os.execve("/bin/sleep", ["sleep", "1000"], {})
for number in IGNORED:
    signal.signal(number, signal.SIG_IGN)
if not os.fork():
    sleeper()
if not os.fork():
    os.setsid()
    if os.fork():
        os._exit(0)
    sleeper()
os.wait()
say(b"ready")
hear()
"""


def run_escaping(run, *ignored):
    terminal = run(python(ESCAPING.replace("IGNORED", str([int(number) for number in ignored]))))
    terminal.shows("ready")
    tree = terminal.holder.children(recursive=True)
    wait_for(lambda: [process.name() for process in tree].count("sleep") == 2, "both sleepers")
    return terminal, tree


def test_stop_ends_descendants_that_hide_and_ignore_signals(run):
    terminal, tree = run_escaping(run, signal.SIGTERM, signal.SIGHUP)
    watcher = terminal.watch()

    terminal.stop()

    assert not any(map(is_alive, tree))
    ending = read_ending(terminal.state_dir)
    assert (ending.stopped, ending.signal, ending.text) == (True, signal.SIGKILL, "ready")
    assert not terminal.socket_path.exists()
    wait_for(lambda: watcher.closed and not is_alive(terminal.holder), "the holder to leave")


def test_a_program_that_ends_by_itself_takes_its_descendants_along(run):
    terminal, tree = run_escaping(run, signal.SIGHUP)
    terminal.type_once("quit", b".")
    ending = terminal.ending()
    assert (ending.stopped, ending.exit_code) == (False, 0)
    assert not any(map(is_alive, tree))


def test_sigterm_to_the_holder_lets_the_program_clean_up(run):
    terminal = run("trap 'echo tidied; exit 7' TERM; echo ready; sleep 1000 & wait")
    terminal.shows("ready")
    watcher = terminal.watch()
    terminal.holder.terminate()
    ending = terminal.ending()
    assert (ending.stopped, ending.exit_code) == (True, 7)
    assert "tidied" in ending.text
    watcher.sees(b"tidied")


def test_sweep_ends_what_a_killed_holder_left_and_nothing_else(run, monkeypatch):
    monkeypatch.setattr(termination, "KILL_AFTER_S", 0.1)
    terminal, tree = run_escaping(run, signal.SIGTERM, signal.SIGHUP)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        terminal.holder.kill()
        wait_for(lambda: not is_alive(terminal.holder), "the holder to die")
        assert sum(map(is_alive, tree)) >= 2
        with pytest.raises(HolderGone):
            terminal.screen()

        sweep(terminal.state_dir)

        assert not any(map(is_alive, tree))
        assert bystander.poll() is None
    assert read_ending(terminal.state_dir) is None


def test_a_start_replaces_what_an_earlier_holder_left(run, folder):
    save_ending(folder, EndingRecord(1, None, False, "old", b"old", 80, 24))
    socket.create_server(str(folder / "socket"), family=socket.AF_UNIX).close()
    assert read_ending(folder).text == "old"
    run("read line")
    assert read_ending(folder) is None


@pytest.mark.parametrize("content", [None, "", "junk", "-1", "0"])
def test_sweep_looks_for_nothing_without_a_sound_mark(folder, monkeypatch, content):
    looks = []
    monkeypatch.setattr(MarkedTree, "members", lambda tree: looks.append(tree) or [])
    if content is not None:
        (folder / "tree-mark").write_text(content)
    sweep(folder)
    assert looks == []


def test_the_mark_is_also_found_as_a_variable():
    mark = 1 << 62 | os.getpid()
    with subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, env={VARIABLE: str(mark)}) as marked:
        assert wait_for(MarkedTree(mark).members, "the marked process") == [marked.pid]


def test_a_program_that_exits_at_once_leaves_its_words_and_status(run):
    complaint = "no such option " * 9 + "--x"
    ending = run(f"echo {complaint} >&2; exit 3", cols=40).ending()
    assert (ending.exit_code, ending.signal, ending.stopped) == (3, None, False)
    assert ending.text == complaint
    assert b"--x" in ending.snapshot


def test_a_second_start_leaves_the_running_terminal_alone(run, folder):
    terminal = run("read line")
    mark = (folder / "tree-mark").read_text()
    with pytest.raises(HolderStartError, match="another terminal is running"):
        run("echo second")
    assert terminal.socket_path.exists()
    assert is_alive(psutil.Process(terminal.pid))
    assert (folder / "tree-mark").read_text() == mark


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"argv": ["no-such-program"]}, "no-such-program was not found"),
        ({"argv": []}, "no command"),
        ({"argv": ["true", "a\0b"]}, "NUL"),
        ({"argv": ["true", "x" * 3_000_000]}, "too long"),
        ({"env": {"A=B": "c"}}, "'A=B'"),
        ({"socket_name": "s" * 120}, "longer than 103 bytes"),
        ({"socket_name": "absent/socket"}, "absent/socket"),
    ],
)
def test_a_start_that_cannot_work_says_why(folder, change, reason):
    order = {"argv": ["true"], "env": {}, "socket_name": "socket"} | change
    socket_path = folder / order.pop("socket_name")
    with pytest.raises(HolderStartError, match=reason):
        start(**order, socket_path=socket_path, state_dir=folder)
    assert not os.path.exists(socket_path)


def test_the_program_gets_only_what_it_was_given_and_the_holder_is_detached(run):
    terminal = run(["/bin/cat"], env={"FOLDER": "資料 'a'"})
    program = psutil.Process(terminal.pid)
    wait_for(program.environ, "the program's start")
    assert {name: value for name, value in program.environ().items() if name != VARIABLE} == {
        "FOLDER": "資料 'a'"
    }
    # The loader closes its libraries, but nothing would close an inherited descriptor.
    wait_for(lambda: program.num_fds() == 3, "only the three standard descriptors")
    assert terminal.holder not in psutil.Process().children()
    assert os.getsid(terminal.holder.pid) != os.getsid(0)
    assert stat.S_IMODE(terminal.socket_path.stat().st_mode) == 0o600


def test_ctrl_c_and_broken_pipes_work_as_in_any_terminal(run):
    terminal = run("yes | head -1; exec cat")
    wait_for(lambda: psutil.Process(terminal.pid).name() == "cat", "cat")
    terminal.watch().input(b"\x03")
    ending = terminal.ending()
    assert (ending.signal, ending.text) == (signal.SIGINT, "y\n^C")


@pytest.mark.parametrize("content", ["", "[]", json.dumps({"version": 1}), json.dumps({"version": 2})])
def test_an_unreadable_ending_is_none(folder, content):
    (folder / "ending.json").write_text(content)
    assert read_ending(folder) is None
