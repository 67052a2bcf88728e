"""A real `commander node` behind a pipe."""

import asyncio
import json
import os
import queue
import shlex
import socket
import sys
import uuid

import pytest

from common.errors import Refusal
from node.files.data import Gone, RootChoice
from node.launches.data import HookRefused, LaunchOrder, Presence
from node.wire.data import HostUnreachable, NodeDiffers
from node.wire.remote import node_behind
from tests.node.wire.conftest import NODE
from tests.support.waiting import wait_for


def node_of(connection):
    return node_behind(lambda: connection)


def start(node, lab, command):
    launch_id = str(uuid.uuid4())
    node.launches.start(
        LaunchOrder(launch_id, command, lab.env | {"ODD": os.fsdecode(b"\xff")}, {"a": b"\0"})
    )
    return launch_id


def call_hook(node, **payload):
    script = socket.socket(socket.AF_UNIX)
    script.connect(node.launches.hook_socket())
    request = {"protocol": 1, "launch": str(uuid.uuid4()), "token": "t", "event": "Stop", "payload": payload}
    script.sendall(json.dumps(request).encode() + b"\n")
    return script


class Screen:
    def __init__(self):
        self.shown, self.changed, self.is_closed = b"", asyncio.Event(), False

    def on_output(self, data):
        self.shown += data
        self.changed.set()

    def on_closed(self):
        self.is_closed = True
        self.changed.set()

    def on_snapshot(self, cols, rows, owner):
        self.size = cols, rows

    def on_owner(self, owner):
        self.is_owner = owner

    async def until(self, condition):
        while not condition():
            self.changed.clear()
            await self.changed.wait()


def test_results_and_refusals_keep_their_types(connect, lab):
    node = node_of(
        connect(["/bin/sh", "-c", f"printf 'Welcome, with no newline'; cat | {shlex.join(NODE)} | cat"])
    )
    roots = node.files.roots(RootChoice([str(lab.project)], None, [], False, 1 << 20))
    content = os.urandom(200_000)
    (lab.project / "big.bin").write_bytes(content)

    assert node.files.read(roots, str(lab.project / "big.bin")).content == content
    assert node.launches.presence(str(uuid.uuid4())) is Presence.ENDED
    with pytest.raises(Gone):
        node.files.read(roots, str(lab.project / "missing"))
    with pytest.raises(Refusal, match="missing"):
        node.folders.require(str(lab.project / "missing"))


def test_a_terminal_outlives_its_link(connect, lab):
    first = connect()
    launch_id = start(node_of(first), lab, "exec cat")

    async def type_and_lose_the_link():
        screen = Screen()
        (await node_of(first).launches.attach(launch_id, screen)).input(b"\x10still here")
        await screen.until(lambda: b"still here" in screen.shown)
        first.close()
        await screen.until(lambda: screen.is_closed)

    asyncio.run(type_and_lose_the_link())

    with pytest.raises(HostUnreachable):
        node_of(first).launches.presence(launch_id)
    assert "still here" in node_of(connect()).launches.screen_text(launch_id)


def test_a_hook_is_answered_refused_or_given_up(connect):
    waiting = queue.Queue()

    def answerer(request, is_cancelled):
        if request.payload["do"] == "refuse":
            raise HookRefused("Unknown.")
        if request.payload["do"] == "hold":
            waiting.put(is_cancelled)
            wait_for(is_cancelled, "the script to hang up")
        return {"echo": request.payload["do"]}

    node = node_of(connect(answerer=answerer))

    for asked, answer in (("\ud800", {"output": {"echo": "\ud800"}}), ("refuse", {"error": "Unknown."})):
        with call_hook(node, do=asked) as script, script.makefile() as lines:
            assert json.loads(lines.readline()) == answer
    with call_hook(node, do="hold"):
        is_cancelled = waiting.get()
        assert not is_cancelled()
    wait_for(is_cancelled, "the server to hear of it")


def test_a_new_leader_ends_the_old_one_and_its_hooks_get_no_answer(connect):
    waiting = queue.Queue()
    old = connect(answerer=lambda request, is_cancelled: waiting.put(is_cancelled) or old.has_ended.wait())
    beside = connect()

    with call_hook(node_of(old)) as script:
        is_cancelled = waiting.get()
        connect(answerer=lambda request, is_cancelled: {})
        assert script.recv(100) == b""

    assert old.has_ended.wait(30)
    with pytest.raises(HostUnreachable):
        is_cancelled()
    assert node_of(beside).launches.hook_socket()


@pytest.mark.parametrize(
    ("command", "refusal", "words"),
    [
        (["no-such-program"], HostUnreachable, "could not be started"),
        (["/bin/sh", "-c", "echo Permission denied >&2"], HostUnreachable, "printed: Permission denied"),
        (["yes"], HostUnreachable, "something else"),
        (["/bin/sh", "-c", "echo commander-node 1 0000; cat"], NodeDiffers, "another version"),
    ],
    ids=["missing", "fails", "chatters", "older"],
)
def test_a_command_with_no_fitting_node_is_explained(connect, command, refusal, words):
    with pytest.raises(refusal, match=words):
        connect(command)


def test_the_node_runs_without_django(connect):
    script = "import sys; sys.modules['django'] = None; import node.__main__"

    assert node_of(connect([sys.executable, "-c", script])).shell.login().variables["PATH"]
