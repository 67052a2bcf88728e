"""Carries hook calls from a node to the server, and their answers back."""

import asyncio
import concurrent.futures
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from node.launches.data import HookAnswerer, HookRefused, HookRequest
from node.wire import messages
from node.wire.data import HostUnreachable
from node.wire.link import Link
from node.wire.threads import on_own_thread

HOOK = "hook"
LOOK_S = 0.2


@dataclass(frozen=True)
class HookAnswer:
    output: dict[str, Any] = field(default_factory=dict)
    refusal: str | None = None


def forward(link: Link, request: HookRequest, is_cancelled: Callable[[], bool]) -> Mapping[str, Any]:
    """On the node. If this raises, the script gets no answer and calls again, as when a server is away."""
    call = link.call(messages.pack_call(HOOK, request=request))
    asked = asyncio.run_coroutine_threadsafe(call, link.ended.get_loop())
    while not concurrent.futures.wait([asked], LOOK_S).done:
        if is_cancelled():
            asked.cancel()
            return {}
    answer: HookAnswer = messages.read_answer(asked.result(), HookAnswer)
    if answer.refusal is not None:
        raise HookRefused(answer.refusal)
    return answer.output


async def answer(link: Link, answerer: HookAnswerer, *, request: object) -> HookAnswer:
    """On the server. Once the link is lost, the answerer's `is_cancelled` raises: the script still waits."""
    has_hung_up = threading.Event()

    def is_cancelled() -> bool:
        if link.ended.done():
            raise HostUnreachable(link.ended.result())
        return has_hung_up.is_set()

    def work() -> HookAnswer:
        try:
            return HookAnswer(dict(answerer(msgspec.convert(request, HookRequest), is_cancelled)))
        except HookRefused as refusal:
            return HookAnswer(refusal=str(refusal))

    try:
        return await on_own_thread(work)
    finally:
        has_hung_up.set()
