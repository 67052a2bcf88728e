"""A launch that cannot be reached has not ended."""

import contextlib
import shutil
import socket

import psutil
import pytest

from common import home
from node.holder.process.service import MAX_VIEWERS
from node.holder.protocol import FrameKind, frame, greeting
from tests.inbox.desk import Desk, bash
from tests.support.processes import suspend_for_test
from tests.support.waiting import wait_for

OPEN_FILES = 256


def socket_of(commander):
    """The socket of the one terminal that has been launched."""
    (path,) = home.socket_folder(commander.home).glob(f"{'?' * 32}.sock")
    return path


def test_an_agent_whose_sockets_are_deleted_lives_and_is_reached_again(commander, request):
    desk = Desk(commander)
    pid = desk.agent.ask("hello")["pid"]
    holder = psutil.Process(pid).parent()
    suspend_for_test(holder, request)  # or it would bind again before anyone could miss it
    shutil.rmtree(home.socket_folder(commander.home))
    terminal = desk.agent.terminal()
    assert "keeps trying" in terminal.expect("error", code="UNAVAILABLE")["error"]
    desk.agent.wait_until(status="running", reachable=False)
    assert commander.api.get(f"{desk.agent.path}/screen").status_code == 503
    assert commander.api.ok("POST", "/sessions/restore")["restored"] == []

    holder.resume()

    terminal.expect_output("hello")
    desk.play(bash("touch reached"))
    desk.answer(desk.card(), "allow")
    desk.wait_for_file("reached")
    desk.agent.wait_until(status="running", reachable=True, pid=pid)


def test_stop_ends_a_shell_that_cannot_be_reached(commander, request):
    shell = commander.launch(mode="shell")
    shell.screen()
    program = psutil.Process(shell.row()["pid"])
    suspend_for_test(program.parent(), request)
    socket_of(commander).unlink()
    wait_for(lambda: not shell.row()["reachable"], "the shell to be missed", timeout=60)

    assert shell.stop()["status"] == "stopped"
    assert not program.is_running()


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_NOFILE"), reason="It lowers another process's limit.")
def test_a_server_at_its_limit_of_open_files_ends_no_launch(make_commander):
    commander = make_commander().start().use_scripted_model()
    shell = commander.launch(mode="shell")
    shell_socket = socket_of(commander)
    agent = commander.launch(task="hello")
    pids = [agent.settle()["pid"], shell.row()["pid"]]
    server = psutil.Process(commander.process.pid)
    server.rlimit(psutil.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))

    with contextlib.ExitStack() as connections:
        for _ in range(OPEN_FILES):
            connection = connections.enter_context(socket.socket())
            connection.setblocking(False)
            connection.connect_ex(("127.0.0.1", commander.port))
        wait_for(lambda: server.num_fds() >= OPEN_FILES - 1, "the limit")
        for _ in range(3):  # gives the server something to look into, for a few seconds
            shell_socket.unlink()
            wait_for(shell_socket.exists, "the holder to bind again")
    wait_for(lambda: server.num_fds() < OPEN_FILES / 2, "the connections to go")

    assert agent.ask("still there?")["pid"] == pids[0]
    shell.wait_until(status="running", reachable=True, pid=pids[1])
    assert [agent.stop()["status"], shell.stop()["status"]] == ["stopped", "stopped"]
    assert not any(map(psutil.pid_exists, pids))


def test_one_viewer_too_many_is_told_why_and_attaches_when_another_leaves(commander):
    shell = commander.launch(mode="shell")
    shell.screen()
    with contextlib.ExitStack() as stack:
        viewers = [stack.enter_context(socket.socket(socket.AF_UNIX)) for _ in range(MAX_VIEWERS)]
        for viewer in viewers:
            viewer.connect(str(socket_of(commander)))
            viewer.sendall(greeting() + frame(FrameKind.WATCH))
            viewer.recv(len(greeting()) + 1, socket.MSG_WAITALL)
        late = shell.terminal()
        assert f"{MAX_VIEWERS} viewers" in late.expect("error", code="TOO_MANY_VIEWERS")["error"]

        viewers[0].close()

        late.expect("snapshot")
        late.type("echo in-$((1 + 1))\n")
        late.expect_output("in-2")


def test_a_viewer_that_is_dropped_is_told_and_attaches_again(commander):
    shell = commander.launch(mode="shell")
    shell.screen()
    path = socket_of(commander)
    with socket.socket(socket.AF_UNIX) as front, socket.socket(socket.AF_UNIX) as back:
        # One viewer's stream passes through this test, which then cuts it.
        front.bind(str(path.with_name("front")))
        front.listen()
        front.settimeout(30)
        back.connect(str(path))
        path.with_name("front").replace(path)
        terminal = shell.terminal()
        while True:
            with front.accept()[0] as client:
                if (request := client.recv(4096)) != greeting() + frame(FrameKind.WATCH):
                    continue  # one of the server's own looks
                back.sendall(request)
                client.sendall(
                    back.recv(len(greeting() + frame(FrameKind.SNAPSHOT, bytes(5))), socket.MSG_WAITALL)
                )
                terminal.expect("snapshot")
                path.unlink()
                break

    assert "dropped" in terminal.expect("error")["error"]
    terminal.expect("snapshot")
    terminal.type("echo back-$((1 + 1))\n")
    terminal.expect_output("back-2")
