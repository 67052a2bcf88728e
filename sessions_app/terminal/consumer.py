"""/ws?session=<id>: relays between a client and the session's holder."""

import asyncio
import codecs
import contextlib
import json
from collections.abc import Coroutine
from typing import Any
from urllib.parse import parse_qs
from uuid import UUID

from common.errors import Refusal
from core import audit, changes, json_limits, roles
from core.sockets import MemberSocket, off_loop
from node.holder import client as holder
from sessions_app import checkpoints
from sessions_app.launch import resume
from sessions_app.models import PROMPTS_TOPIC, SESSIONS_TOPIC
from sessions_app.places import Places
from sessions_app.terminal import terminal_state, typists

NO_SUCH_SESSION = 4404
TRY_AGAIN = 4503
MAX_FRAME_BYTES = 256 * 1024


class TerminalSocket(MemberSocket):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._session_id = 0
        self._state: terminal_state.TerminalState | None = None
        self._viewer: holder.Viewer | None = None
        self._shown: tuple[UUID | None, bool] | None = None  # which launch, and whether live
        self._size: tuple[int, int] | None = None
        self._has_typed = False
        self._settled = asyncio.Event()
        self._outbox: asyncio.Queue[Any] = asyncio.Queue()
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def _can_type(self) -> bool:
        return self.user.has_perm(roles.OPERATE)  # loaded at the handshake, so no query

    async def opened(self) -> None:
        with contextlib.suppress(KeyError, ValueError):
            self._session_id = int(parse_qs(self.scope["query_string"])[b"session"][0])
        self._spawn(self._drain())
        try:
            await self._refresh()
        finally:
            self._settled.set()

    async def changed(self, topics: frozenset[str]) -> None:
        if topics & {SESSIONS_TOPIC, PROMPTS_TOPIC, changes.ACCESS}:
            await self._refresh()

    async def disconnect(self, code: int) -> None:
        await super().disconnect(code)
        self._detach()
        for task in self._tasks:
            task.cancel()

    async def close(self, code: int | bool | None = None, reason: str | None = None) -> None:
        self._detach()  # a client may ignore the closing handshake and go on typing
        self._state = None
        await super().close(code, reason)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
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
            self._post("error", code="FORBIDDEN", error="A viewer can watch, but not type.")
        elif kind == "input":
            self._type(frame["data"].encode(errors="replace"))
        elif self._state:
            self._spawn(self._revive())

    def _type(self, data: bytes) -> None:
        if self._viewer is None:
            self._post("error", code="NOT_RUNNING", error="The session is not running, so nothing was typed.")
            return
        self._viewer.input(data)
        if typists.note(self._session_id, self.user.username, data) and not self._has_typed:
            self._has_typed = True
            record = off_loop(audit.record, self.user, "session.type", f"session {self._session_id}")
            self._spawn(asyncio.wait([asyncio.shield(record)]))  # outlives a quick disconnect

    async def _revive(self) -> None:
        try:
            await off_loop(resume.revive, actor=self.user, session_id=self._session_id)
        except Refusal as refusal:
            self._post("error", code=refusal.code, error=str(refusal))
            if short := refusal.details.get("short"):
                self._post("cc-watch", **terminal_state.held_by_daemon(short))

    async def _refresh(self) -> None:
        state = await off_loop(terminal_state.read, self._session_id, can_type=self._can_type)
        if state is None:
            await self.close(NO_SUCH_SESSION)
            return
        sent = self._state.frames if self._state else {}
        self._state = state
        for kind, fields in state.frames.items():
            if sent.get(kind) != fields:
                self._post(kind, **fields)
        showing = (state.launch_id, state.is_live)
        if state.launch_id and (state.is_live or state.is_dead) and showing != self._shown:
            self._shown = showing
            self._detach()
            if state.is_live:
                await self._attach(Places(state.launch_id))
            else:
                await self._show_ending(Places(state.launch_id), state.obituary)

    async def _attach(self, places: Places) -> None:
        self._settled.clear()  # the client has been told that it may type, so its keys wait
        try:
            self._viewer = await holder.Viewer.connect(places.socket, self)
        except holder.HolderIncompatible as error:
            self._post("error", code="INCOMPATIBLE", error=str(error))
        except holder.HolderGone:
            pass  # the supervisor is about to say how it ended
        except holder.HolderTimeout:
            await self.close(TRY_AGAIN)
        else:
            if self._size:
                self._viewer.resize(*self._size)
        finally:
            self._settled.set()

    async def _show_ending(self, places: Places, obituary: dict[str, Any]) -> None:
        if ending := await asyncio.to_thread(checkpoints.last_screen, places):
            self.on_snapshot(ending.cols, ending.rows, owner=False)
            whole_characters = codecs.getincrementaldecoder("utf-8")(errors="replace")
            for start in range(0, len(ending.snapshot), MAX_FRAME_BYTES):
                self.on_output(
                    whole_characters.decode(ending.snapshot[start : start + MAX_FRAME_BYTES]).encode()
                )
        self._post("session_dead", **obituary)

    def _detach(self) -> None:
        if self._viewer:
            self._viewer.close()
            self._viewer = None

    def on_snapshot(self, cols: int, rows: int, owner: bool) -> None:
        self._post("snapshot", cols=cols, rows=rows, owner=owner)

    def on_output(self, data: bytes) -> None:
        self._outbox.put_nowait({"type": "websocket.send", "bytes": data})

    def on_owner(self, owner: bool) -> None:
        self._post("owner", owner=owner)

    def on_closed(self) -> None:
        self._viewer = None

    def _post(self, kind: str, /, **fields: Any) -> None:
        self._outbox.put_nowait({"type": "websocket.send", "text": json.dumps({"type": kind, **fields})})

    async def _drain(self) -> None:
        """One queue keeps frames and output in order. The holder's ack window bounds it."""
        while True:
            await self.base_send(await self._outbox.get())

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
