"""/ws/events: names the topics that have changed, and pushes the lists that a client follows."""

import asyncio
import json
from dataclasses import dataclass, replace
from typing import Any

from rest_framework.utils.encoders import JSONEncoder

from core import changes, json_limits, live_lists, roles
from core.api.conventions import LARGEST_ID
from core.live_lists import Follower, ListChange, LiveList, Reader
from core.sockets import MemberSocket, feeder_of

MAX_FOLLOWED = 16


@dataclass(frozen=True)
class Following:
    live_list: LiveList
    follower: Follower


@dataclass(frozen=True)
class ListFrame:
    follower: Follower
    number: int
    text: str


class EventsSocket(MemberSocket):
    """The client numbers each `follow`, so that it can tell new frames from those of an earlier one."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._followed: dict[int, Following] = {}
        self._frames: asyncio.Queue[ListFrame] = asyncio.Queue()

    def cares_about(self, topics: frozenset[str]) -> bool:
        return True

    async def opened(self) -> None:
        await self.send_frame("hello")
        self.spawn(self._send_lists())

    async def changed(self, topics: frozenset[str]) -> None:
        if changes.ACCESS in topics:
            self._follow_as_present_user()
        if public := topics - {changes.ACCESS}:
            await self.send_frame("changed", topics=sorted(public))

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        """Ignores what is neither `follow` nor `unfollow`, such as a client's own keep-alive."""
        try:
            frame = json_limits.loads(text_data or "")
        except ValueError:
            return
        match frame:
            case {"type": "unfollow", "id": int(number)}:
                self._unfollow(number)
            case {"type": "follow"} if not self.is_closed:
                if problem := self._problem_with(frame):
                    await self.send_frame("error", code="INVALID", error=problem)
                else:
                    reader = Reader(self.user, frame.get("session"))
                    self._follow_list(frame["id"], live_lists.lists[frame["list"]], reader)

    async def disconnect(self, code: int) -> None:
        await super().disconnect(code)
        for number in list(self._followed):
            self._unfollow(number)

    def _problem_with(self, frame: dict[str, Any]) -> str:
        name, session_id = frame.get("list"), frame.get("session")
        if not (isinstance(name, str) and name in live_lists.lists):
            return f"`list` must be one of {', '.join(live_lists.lists)}."
        if not _is_id(frame.get("id")) or not (session_id is None or _is_id(session_id)):
            return "`id`, and `session` if it is given, must be whole numbers above 0."
        if len(self._followed.keys() - {frame["id"]}) >= MAX_FOLLOWED:
            return f"A socket follows at most {MAX_FOLLOWED} lists. Unfollow one first."
        return ""

    def _follow_list(self, number: int, live_list: LiveList, reader: Reader) -> None:
        post = feeder_of(self._frames)

        def tell(change: ListChange) -> None:
            frame = {"type": "list", "id": number, "rows": change.rows, "order": change.order}
            post(ListFrame(follower, number, json.dumps(frame, cls=JSONEncoder)))

        follower = Follower(reader, tell)
        self._unfollow(number)
        self._followed[number] = Following(live_list, follower)
        live_list.add(follower)

    def _unfollow(self, number: int) -> None:
        if following := self._followed.pop(number, None):
            following.live_list.remove(following.follower)

    def _follow_as_present_user(self) -> None:
        """Starts each list afresh for a user whose role has changed. What was built before is not sent."""
        for number, following in list(self._followed.items()):
            reader = following.follower.reader
            if roles.entitlements_of(reader.user) != roles.entitlements_of(self.user):
                self._follow_list(number, following.live_list, replace(reader, user=self.user))

    async def _send_lists(self) -> None:
        while True:
            frame = await self._frames.get()
            following = self._followed.get(frame.number)
            if following and following.follower is frame.follower and not self.is_closed:
                await self.send(text_data=frame.text)


def _is_id(value: object) -> bool:
    return type(value) is int and 0 < value <= LARGEST_ID
