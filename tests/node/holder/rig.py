"""Real holders and viewers, driven from blocking test code."""

import asyncio
import contextlib
import sys

import psutil

from node.holder.client import Holder, Viewer, read_ending, start, sweep
from tests.support.waiting import wait_for

# Gives a test's program a raw terminal, `say` to write to it and `hear` to read from it.
PRELUDE = """
import os, sys, tty
tty.setraw(0)
def say(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
def hear(end=b"."):
    data = b""
    while not data.endswith(end):
        data += os.read(0, 1)
    return data
"""


class Terminal(Holder):
    def __init__(self, folder, loop, argv, env, **options):
        super().__init__(folder / "socket", timeout=20)
        self.state_dir = folder
        self.loop = loop
        self.watchers = []
        started = start(argv=argv, env=env, socket_path=self.socket_path, state_dir=folder, **options)
        self.pid = started.pid
        self.holder = psutil.Process(started.holder_pid)

    def watch(self, *, acking=True):
        watcher = Watcher(self.loop, self.socket_path, acking)
        self.watchers.append(watcher)
        return watcher

    def shows(self, text):
        wait_for(lambda: text in self.screen().text, f"{text!r} on the screen")

    def size(self):
        screen = self.screen()
        return screen.cols, screen.rows

    def ending(self):
        return wait_for(lambda: read_ending(self.state_dir), "the ending")

    def dispose(self):
        for watcher in self.watchers:
            watcher.close()
        try:
            tree = [self.holder, *self.holder.children(recursive=True)]
        except psutil.NoSuchProcess:
            tree = []
        for process in tree:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        if len(tree) < 2:  # the holder had gone, and may have left orphans
            sweep(self.state_dir)


class Watcher:
    """A viewer that keeps what it is sent."""

    def __init__(self, loop, socket_path, acking):
        self.loop = loop
        self.acking = acking
        self.sizes = []  # one for each snapshot
        self.frames = []  # since the last snapshot began
        self.received = 0
        self.owner = False
        self.closed = False
        asyncio.run_coroutine_threadsafe(self._connect(socket_path), loop).result(30)
        wait_for(lambda: self.frames, "the first snapshot")

    async def _connect(self, socket_path):
        self.viewer = await Viewer.connect(socket_path, self)

    @property
    def output(self):
        return b"".join(self.frames)

    def on_snapshot(self, cols, rows, owner):
        self.frames = []
        self.owner = owner
        self.sizes.append((cols, rows))

    def on_output(self, data):
        self.frames.append(data)
        self.received += len(data)
        if self.acking:
            self.viewer.ack(len(data))

    def on_owner(self, owner):
        self.owner = owner

    def on_closed(self):
        self.closed = True

    def sees(self, data):
        wait_for(lambda: data in self.output, f"{data!r} in the stream")

    def sees_size(self, size):
        wait_for(lambda: self.sizes[-1] == size, f"a snapshot of {size}")

    def input(self, data):
        self._call(lambda: self.viewer.input(data))

    def resize(self, cols, rows, *, claim=False):
        self._call(lambda: self.viewer.resize(cols, rows, claim=claim))

    def catch_up(self):
        self.acking = True
        self._call(lambda: self.viewer.ack(self.received))

    def close(self):
        self._call(self.viewer.close)
        self._call(lambda: None)  # the socket is closed on the loop's next turn

    def _call(self, action):
        async def call():
            action()

        asyncio.run_coroutine_threadsafe(call(), self.loop).result(30)


def python(source):
    return [sys.executable, "-IS", "-c", PRELUDE + source]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
