"""Two ends of a link, and one end against bytes that no Commander sends."""

import asyncio
import random
import socket

import pytest

from node.wire import link as wire
from node.wire.data import HostUnreachable
from node.wire.link import HEADER, Kind, Link


async def reverse(body):
    return body[::-1]


async def end_at(one_socket, answer=reverse, on_notice=lambda body: None):
    return Link(*await asyncio.open_connection(sock=one_socket), answer=answer, on_notice=on_notice)


def run(scenario):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        return asyncio.run(scenario(ours, theirs))


@pytest.mark.parametrize("seed", range(3))
def test_calls_of_any_size_cross_both_ways_while_others_are_cancelled(seed):
    chance = random.Random(seed)
    sizes = [0, 1, wire.PART_BYTES, wire.PART_BYTES + 1, 2 * wire.PART_BYTES, 300_000]
    bodies = [chance.randbytes(chance.choice(sizes)) for _ in range(60)]

    async def scenario(ours, theirs):
        notices = []
        ends = await end_at(ours), await end_at(theirs, on_notice=notices.append)
        calls = [asyncio.create_task(chance.choice(ends).call(body)) for body in bodies]
        for number, call in enumerate(calls[:20]):
            ends[0].notify(bytes([number]))
            await asyncio.sleep(0)
            call.cancel()
        assert await asyncio.gather(*calls[20:]) == [body[::-1] for body in bodies[20:]]
        assert await ends[0].call(b"ab") == b"ba"
        assert notices == [bytes([number]) for number in range(20)]

    run(scenario)


def test_a_short_call_passes_a_long_one():
    async def scenario(ours, theirs):
        asking, _ = await end_at(ours), await end_at(theirs)
        long = asyncio.create_task(asking.call(bytes(20 << 20)))
        await asyncio.sleep(0)
        assert await asking.call(b"ab") == b"ba"
        assert not long.done()
        await long

    run(scenario)


def test_silence_ends_the_link_and_its_calls(monkeypatch):
    monkeypatch.setattr(wire, "HEARTBEAT_S", 0.01)

    async def scenario(ours, theirs):
        with pytest.raises(HostUnreachable, match="Nothing came"):
            await (await end_at(ours)).call(b"anyone?")

    run(scenario)


def frame(kind, number=1, body=b"", has_more=False):
    return HEADER.pack(kind, has_more, number, len(body)) + body


NONSENSE = {
    "a frame of 4000000000 bytes": HEADER.pack(Kind.CALL, False, 1, 4_000_000_000),
    "a frame of kind 99": frame(99),
    "two long messages": frame(Kind.CALL, 1, has_more=True) + frame(Kind.CALL, 2, has_more=True),
    "a message of more than": frame(Kind.CALL, body=bytes(600), has_more=True) * 2,
    "at once": b"".join(frame(Kind.CALL, number) for number in range(wire.MAX_OPEN_CALLS + 1)),
}


@pytest.mark.parametrize("reason", NONSENSE)
def test_an_end_that_breaks_a_limit_is_cut_off(reason, monkeypatch):
    monkeypatch.setattr(wire, "MAX_MESSAGE_BYTES", 1000)

    async def scenario(ours, theirs):
        link = await end_at(ours, answer=lambda body: asyncio.Event().wait())
        theirs.sendall(NONSENSE[reason])
        return await link.ended

    assert reason in run(scenario)
