"""/ws/screens: the ends of many sessions' screens, as paced text. It attaches to no terminal."""

import asyncio
import contextlib
import functools
from typing import Any

from common.errors import Unavailable
from core import json_limits, nodes
from core.api.conventions import LARGEST_ID
from core.sockets import MemberSocket
from sessions_app.monitoring import observations

MAX_SESSIONS = 100
PACE_S = 0.25
PATIENCE_S = 1.0
MAX_CHARS = 100_000  # a whole screen of the largest size
USAGE = f'Send {{"type": "watch", "sessions": […]}} with at most {MAX_SESSIONS} ids.'


class ScreensSocket(MemberSocket):
    """Answers a `watch` with one frame, once a screen differs from what the client has.

    The client then sends `watch` again. So nothing piles up for one that has stopped reading.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._wanted: frozenset[int] = frozenset()
        self._sent: dict[int, str] = {}
        self._asked = asyncio.Event()

    async def opened(self) -> None:
        self.spawn(self._keep_sending())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            wanted = _watched_in(json_limits.loads(text_data or ""))
        except ValueError:
            await self.send_frame("error", code="INVALID", error=USAGE)
            return
        self._wanted = wanted
        self._sent = {pk: text for pk, text in self._sent.items() if pk in wanted}
        if wanted:
            self._asked.set()
        else:
            self._asked.clear()

    async def _keep_sending(self) -> None:
        while await self._asked.wait() and not self.is_closed:
            await self._send_changes()
            await asyncio.sleep(PACE_S)

    async def _send_changes(self) -> None:
        launches = observations.launches_of(self._wanted)
        ends = await asyncio.gather(*(_ends_on(host_id, its) for host_id, its in launches.items()))
        changed = {
            pk: end
            for found in ends
            for pk, end in found.items()
            if pk in self._wanted and end != self._sent.get(pk)
        }
        if changed and not self.is_closed:
            self._sent |= changed
            self._asked.clear()
            await self.send_frame("screens", screens=changed)


def _watched_in(frame: object) -> frozenset[int]:
    match frame:
        case {"type": "watch", "sessions": list(ids), **others} if not others and len(ids) <= MAX_SESSIONS:
            if all(type(pk) is int and 0 < pk <= LARGEST_ID for pk in ids):
                return frozenset(ids)
    raise ValueError(USAGE)


async def _ends_on(host_id: int | None, launches: dict[int, str]) -> dict[int, str]:
    """The screens of one machine, by session. One that is slow to answer must not hold up the others."""
    with contextlib.suppress(Unavailable, TimeoutError):
        ask = functools.partial(nodes.of(host_id).observing.screen_ends, list(launches.values()))
        # The local node answers from memory.
        ends = ask() if host_id is None else await asyncio.wait_for(nodes.on_own_thread(ask), PATIENCE_S)
        return {pk: ends[launch_id][-MAX_CHARS:] for pk, launch_id in launches.items() if launch_id in ends}
    return {}
