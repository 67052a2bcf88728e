"""The server's end of a link, which gives up on a node that beats but does not answer."""

import asyncio

from node.wire import messages
from node.wire.data import HostSilent
from node.wire.limits import Limit
from node.wire.link import Link

TICK_S = 2.0  # ticks are counted and not seconds, so that a pause of this process is not blamed on the node
PROBE = "launches.unreleased"  # it needs a thread and the disk, as most operations do, and takes no time
PROBE_TICKS = 7
USUAL = Limit()


class WatchedLink(Link):
    """Ends itself when a call passes its limit. The node then ends too, and the stuck operation with it.

    While any call is late, a probe tells a busy node from one that answers nothing, which is ended sooner.
    """

    _probing: asyncio.Task[None] | None = None

    async def call(self, body: bytes, limit: Limit = USUAL) -> bytes:
        answer, waited_s = asyncio.ensure_future(super().call(body)), 0.0
        try:
            while not await _arrives(answer):
                waited_s += TICK_S
                if waited_s >= limit.total_s:
                    reason = f"The host did not answer {limit.operation} in {limit.total_s:g} seconds."
                    answer.cancel()
                    self.end(reason)
                    raise HostSilent(reason)
                if waited_s > limit.idle_s + TICK_S and (self._probing is None or self._probing.done()):
                    self._probing = self._spawn(self._probe())
            return answer.result()
        finally:
            answer.cancel()

    async def _probe(self) -> None:
        answer = asyncio.ensure_future(super().call(messages.pack_call(PROBE)))
        answer.add_done_callback(lambda done: done.cancelled() or done.exception())  # the link may end first
        quiet_ticks, progress = 0, self.progress
        while not await _arrives(answer):
            quiet_ticks, progress = (quiet_ticks + 1 if self.progress == progress else 0), self.progress
            if quiet_ticks >= PROBE_TICKS:
                self.end(f"Its node runs, but has answered nothing for {PROBE_TICKS * TICK_S:g} seconds.")
        await asyncio.sleep(2 * TICK_S)


async def _arrives(answer: asyncio.Future[bytes]) -> bool:
    done, _ = await asyncio.wait([answer], timeout=TICK_S)
    return bool(done)
