"""The fork server. It has one thread and no database connection, which makes it safe to fork."""

import fcntl
import os
import signal
import socket
import sys
from multiprocessing.connection import Connection
from pathlib import Path

from common import processes
from core import own_program
from tests.support.forking import program
from tests.support.forking.client import Forks

MAX_FILES = 16


def fork_on_request(control):
    """Returns only in a new process, which is set up as was asked, with its arguments."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # leaves no zombies
    while True:
        message, received, _, _ = socket.recv_fds(control, 1, MAX_FILES)
        if not message:
            os._exit(0)
        if os.fork() == 0:
            control.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return _fork_and_report(Connection(received[0]), received[1:])
        for descriptor in received:
            os.close(descriptor)


def _fork_and_report(reports, files):
    """The parent stays behind, to tell the client the new process's id and how it ended."""
    request = reports.recv()
    if pid := os.fork():
        try:
            for descriptor in files:
                os.close(descriptor)
            reports.send(pid)
            reports.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        finally:
            os._exit(0)
    reports.close()
    _renumber(files, request.descriptors)
    if request.has_own_group:
        os.setpgid(0, 0)
    os.chdir(request.cwd)
    os.environ.clear()
    os.environ.update(request.env)
    return request.arguments


def _renumber(files, numbers):
    out_of_the_way = [fcntl.fcntl(file, fcntl.F_DUPFD, max(numbers) + 1) for file in files]
    for file in files:
        os.close(file)
    for file, number in zip(out_of_the_way, numbers, strict=True):
        os.dup2(file, number)
        os.close(file)


def fork_own_commands_too(forks):
    """Has a server start its indexer through `forks`."""
    start_anew, prefix = processes.start_tied, list(own_program.COMMAND)

    def start_tied(command, *, env, pass_fds):
        if list(command[: len(prefix)]) != prefix:
            return start_anew(command, env=env, pass_fds=pass_fds)
        reading, writing = os.pipe()
        files = {0: reading, 1: 1, 2: 2} | {number: number for number in pass_fds}
        child = forks.start(command[len(prefix) :], env=env, cwd=Path.cwd(), files=files, has_own_group=True)
        os.close(reading)
        child.stdin = os.fdopen(writing, "wb")
        return child

    processes.start_tied = start_tied


def main():
    loaded_with = program.load()
    arguments = fork_on_request(socket.socket(fileno=int(sys.argv[1])))
    if not program.move_to_own_home(loaded_with):
        os.execv(sys.executable, [sys.executable, str(program.ENTRY_POINT), *arguments])
    if arguments[:1] == ["serve"]:  # it gets a fork server of its own, so that its indexer descends from it
        ours, theirs = socket.socketpair()
        if os.fork():
            theirs.close()
            fork_own_commands_too(Forks(ours))
        else:
            ours.close()
            arguments = fork_on_request(theirs)
            Path("/proc/self/comm").write_text(arguments[0])  # a fork keeps its parent's command line
    program.run(arguments)


if __name__ == "__main__":
    main()
