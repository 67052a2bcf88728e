"""A node that beats but does not answer, and one whose hooks are too large."""

import asyncio
import json
import queue
import threading

import pytest

from node.checks.data import CheckRequest
from node.operations import Node
from node.wire import catalogue, connection, limits, messages, watched_link
from node.wire.data import HostSilent, HostUnreachable
from node.wire.watched_link import WatchedLink
from tests.node.wire.test_link import end_at, reverse, run
from tests.node.wire.test_remote_node import call_hook, node_of


@pytest.mark.parametrize(
    ("name", "arguments", "total_s", "idle_s"),
    [
        ("launches.stop", {"launch_id": "a"}, 120, 0),
        ("observing.changes", {"wait_s": 30}, 150, 30),
        ("git.diff", {}, 900, 0),
        ("git.fetch", {"timeout_s": 20}, 3620, 0),
        ("checks.run", {"request": CheckRequest("j", "make", "/", "/", 7200, False)}, 8100, 0),
    ],
)
def test_a_limit_has_room_for_the_operations_own(name, arguments, total_s, idle_s):
    assert limits.of(name, arguments) == limits.Limit(name, total_s, idle_s)


def test_the_table_names_only_what_exists(tmp_path):
    names = catalogue.operations_of(Node(tmp_path)).keys()
    assert {*limits.BASE_S, watched_link.PROBE} <= {*names, *(name.partition(".")[0] for name in names)}


@pytest.mark.parametrize(
    ("answers_probes", "total_s", "refusal", "words"),
    [(True, 0.5, HostSilent, "did not answer git.diff"), (False, 3600, HostUnreachable, "answered nothing")],
    ids=["one call is stuck", "all are"],
)
def test_a_stuck_node_loses_its_link(monkeypatch, answers_probes, total_s, refusal, words):
    monkeypatch.setattr(watched_link, "TICK_S", 0.01)

    async def answer(body):
        if not (answers_probes and messages.read_call(body).name == watched_link.PROBE):
            await asyncio.Event().wait()
        return b"v[]"

    async def scenario(ours, theirs):
        await end_at(theirs, answer=answer)
        link = WatchedLink(*await asyncio.open_connection(sock=ours), answer=reverse, on_notice=print)
        with pytest.raises(refusal, match=words):
            await link.call(messages.pack_call("git.diff"), limits.Limit("git.diff", total_s))
        assert words in link.ended.result()

    run(scenario)


def test_hooks_past_the_size_limit_get_no_answer_until_there_is_room(connect, monkeypatch):
    monkeypatch.setattr(connection, "MAX_OPEN_HOOK_BYTES", 15_000)
    arrived, released = queue.Queue(), threading.Event()
    node = node_of(connect(answerer=lambda *call: arrived.put(1) or {"was_released": released.wait(30)}))

    with call_hook(node, text="x" * 10_000) as first:
        arrived.get()
        with call_hook(node, text="x" * 10_000) as second:
            assert second.recv(100) == b""
        released.set()
        assert first.recv(100)
    with call_hook(node, text="x" * 10_000) as again:
        assert json.loads(again.recv(100)) == {"output": {"was_released": True}}
