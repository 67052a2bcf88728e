"""/ws?session=<id>: relays between a client and the session's terminal."""

import asyncio
import codecs
import contextlib
import json
from typing import Any
from urllib.parse import parse_qs
from uuid import UUID

from common import keystrokes
from common.errors import Refusal
from core import audit, changes, json_limits, nodes, roles
from core.api.conventions import LARGEST_ID
from core.sockets import MemberSocket, feeder_of, off_loop
from node.launches.data import (
    Presence,
    TerminalAttachment,
    TerminalIncompatible,
    TerminalSilent,
    TerminalUnreachable,
)
from node.wire.data import HostUnreachable
from sessions_app import spent_budgets
from sessions_app.launch import resume
from sessions_app.terminal import terminal_state, typists
from sessions_app.terminal.terminal_state import TerminalState

NO_SUCH_SESSION = 4404
TRY_AGAIN = 4503
MAX_FRAME_BYTES = 256 * 1024
ATTACH_AGAIN_S = 1.0
ESCAPE = b"\x1b"  # it interrupts a turn
DROPPED = "The terminal dropped this connection. Attaching again."
VIEWER = "A viewer can watch, but not type."
PRIVATE = "This session runs on another person's private account. You can watch, but not type."


class TerminalSocket(MemberSocket):
    """One client's view of a session's terminal, through all of its launches."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._session_id = 0
        self._state: TerminalState | None = None
        self._viewer: TerminalAttachment | None = None
        self._showing: asyncio.Task[None] | None = None
        self._dropped = asyncio.Event()
        self._sent: dict[str, dict[str, Any]] = {}  # the last frame of each type
        self._shown: tuple[UUID | None, bool] | None = None  # which launch, and whether live
        self._size: tuple[int, int] | None = None
        self._has_typed = False
        self._settled = asyncio.Event()
        self._outbox: asyncio.Queue[Any] = asyncio.Queue()

    @property
    def _can_type(self) -> bool:
        is_operator = self.user.has_perm(roles.OPERATE)  # loaded at the handshake, so no query
        return is_operator and not self._is_anothers

    @property
    def _is_anothers(self) -> bool:
        return self._state is not None and self._state.private_to not in (None, self.user.pk)

    async def opened(self) -> None:
        with contextlib.suppress(KeyError, ValueError):
            asked = int(parse_qs(self.scope["query_string"])[b"session"][0])
            self._session_id = asked if 0 < asked <= LARGEST_ID else 0
        self.spawn(self._drain())
        self.spawn(self._follow_state())

    async def changed(self, topics: frozenset[str]) -> None:
        if changes.ACCESS in topics and self._state:
            self._post_frames(self._state)

    async def disconnect(self, code: int) -> None:
        await super().disconnect(code)
        self._detach()

    async def close(self, code: int | bool | None = None, reason: str | None = None) -> None:
        self._detach()  # a client may ignore the closing handshake and go on typing
        self._state = None
        await super().close(code, reason)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        while not self._settled.is_set():  # it may be cleared again before this wakes
            await self._settled.wait()
        try:
            self._obey(json_limits.loads(text_data or ""))
        except json_limits.TooComplex as error:
            self._post("error", code="INVALID", error=str(error))
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
            self._post("error", code="INVALID", error="Send JSON text: input, resize, ack or revive.")

    def _obey(self, frame: dict[str, Any]) -> None:
        kind = frame["type"]
        if kind == "ack":
            if self._viewer:
                self._viewer.ack(int(frame["bytes"]))
        elif kind == "resize":
            if self._can_type:
                self._size = (int(frame["cols"]), int(frame["rows"]))
                if self._viewer:
                    self._viewer.resize(*self._size, claim=bool(frame.get("claim")))
        elif kind not in ("input", "revive"):
            raise ValueError(kind)
        elif not self._can_type:
            self._post("error", code="FORBIDDEN", error=PRIVATE if self._is_anothers else VIEWER)
        elif kind == "input":
            self._type(frame["data"].encode(errors="replace"))
        elif self._state:
            self.spawn(self._revive())

    def _type(self, data: bytes) -> None:
        if self._viewer is None:
            if self._state and self._state.is_live:
                self._post(
                    "error", code="UNAVAILABLE", error="The terminal is not attached, so nothing was typed."
                )
            else:
                self._post(
                    "error", code="NOT_RUNNING", error="The session is not running, so nothing was typed."
                )
            return
        if self._state and not self._state.is_shell:
            objection = spent_budgets.objection(self.user, self._state.owner_id)
            if objection and keystrokes.has_keys(data) and data != ESCAPE:
                self._post("error", code=spent_budgets.CODE, error=objection)
                return
        self._viewer.input(data)
        if typists.note(self._session_id, self.user.username, data) and not self._has_typed:
            self._has_typed = True
            record = off_loop(audit.record, self.user, "session.type", f"session {self._session_id}")
            self.spawn(asyncio.wait([asyncio.shield(record)]))  # outlives a quick disconnect

    async def _revive(self) -> None:
        try:
            await off_loop(resume.revive, actor=self.user, session_id=self._session_id)
        except Refusal as refusal:
            self._post("error", code=refusal.code, error=str(refusal))
            if short := refusal.details.get("short"):
                self._post("cc-watch", **terminal_state.held_by_daemon(short))

    async def _follow_state(self) -> None:
        states: asyncio.Queue[TerminalState | None] = asyncio.Queue()
        with terminal_state.feed.watching(self._session_id, feeder_of(states)):
            while (state := await states.get()) and not self.is_closed:
                self._show(state)
        if not self.is_closed:
            await self.close(NO_SUCH_SESSION)

    def _show(self, state: TerminalState) -> None:
        self._state = state
        if self._is_anothers:
            self._size = None  # it may have been asked for before the session was read
        self._post_frames(state)
        showing = (state.launch_id, state.is_live)
        if showing == self._shown:
            return
        self._detach()
        if state.is_live:
            self._shown = showing
            self._settled.clear()  # the client has been told that it may type, so its keys wait
            self._showing = self.spawn(self._stay_attached(state))
        elif state.has_ended:
            self._shown = showing
            self._showing = self.spawn(self._show_ending(state))

    def _post_frames(self, state: TerminalState) -> None:
        frames = state.frames | {"status": state.frames["status"] | {"can_type": self._can_type}}
        for kind, fields in frames.items():
            if self._sent.get(kind) != fields:
                self._post(kind, **fields)
        self._sent = frames

    async def _stay_attached(self, state: TerminalState) -> None:
        """Attaches until the launch ends. Each new reason for not being attached is said once."""
        launches, launch_id = nodes.of(state.host_id).launches, str(state.launch_id)
        said = ""
        while True:
            self._dropped.clear()
            try:
                self._viewer = await launches.attach(launch_id, self)
            except TerminalSilent:
                self.spawn(self.close(TRY_AGAIN))
                return
            except TerminalUnreachable as refusal:
                self._settled.set()
                if str(refusal) != said:
                    said = str(refusal)
                    self._post("error", code=refusal.code, error=said)
                if isinstance(refusal, TerminalIncompatible):
                    return
            else:
                self._settled.set()
                if self._viewer is None:
                    return  # the session's state is about to say how it ended
                if self._size:
                    self._viewer.resize(*self._size)
                await self._dropped.wait()
                with contextlib.suppress(HostUnreachable):
                    if await asyncio.to_thread(launches.presence, launch_id) is Presence.ENDED:
                        return
                said = DROPPED
                self._post("error", code="UNAVAILABLE", error=DROPPED)
            await asyncio.sleep(ATTACH_AGAIN_S)

    async def _show_ending(self, state: TerminalState) -> None:
        try:
            saved = await asyncio.to_thread(
                nodes.of(state.host_id).launches.last_screen, str(state.launch_id)
            )
        except HostUnreachable:
            saved = None
        except TerminalUnreachable:
            self.spawn(self.close(TRY_AGAIN))
            return
        if saved:
            self.on_snapshot(saved.cols, saved.rows, owner=False)
            whole_characters = codecs.getincrementaldecoder("utf-8")(errors="replace")
            for start in range(0, len(saved.snapshot), MAX_FRAME_BYTES):
                self.on_output(
                    whole_characters.decode(saved.snapshot[start : start + MAX_FRAME_BYTES]).encode()
                )
        self._post("session_dead", exit_code=state.exit_code, message=state.exit_message)

    def _detach(self) -> None:
        if self._showing:
            self._showing.cancel()
        if self._viewer:
            self._viewer.close()
            self._viewer = None
        self._settled.set()

    def on_snapshot(self, cols: int, rows: int, owner: bool) -> None:
        self._post("snapshot", cols=cols, rows=rows, owner=owner)

    def on_output(self, data: bytes) -> None:
        self._outbox.put_nowait({"type": "websocket.send", "bytes": data})

    def on_owner(self, owner: bool) -> None:
        self._post("owner", owner=owner)

    def on_closed(self) -> None:
        self._viewer = None
        self._dropped.set()

    def _post(self, kind: str, /, **fields: Any) -> None:
        self._outbox.put_nowait({"type": "websocket.send", "text": json.dumps({"type": kind, **fields})})

    async def _drain(self) -> None:
        """Sends what is queued.

        One queue keeps frames and output in order. The holder's ack window bounds it.
        """
        while True:
            await self.base_send(await self._outbox.get())
