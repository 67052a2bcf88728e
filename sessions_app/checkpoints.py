"""Saves each terminal's scrollback now and then, since a holder that is killed cannot."""

import asyncio
import contextlib
import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

from core.background import Loop
from node.holder import client as holder
from node.holder.ending import FILE_NAME, save_ending
from node.holder.protocol import MAX_OUTPUT
from sessions_app.models import Launch, Session
from sessions_app.places import Places

LOOK_S = 2.0
RESTLESS_S = 30.0  # how often a screen that never settles is saved
LONGEST_CHARACTER = 4
MAX_CAPTURE_S = 1.0
MAX_BYTES = 4 << 20
ENTERS_FULL_SCREEN, LEAVES_FULL_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"
UNREACHABLE = (holder.HolderGone, holder.HolderTimeout, OSError)


def last_screen(places: Places) -> holder.Ending | None:
    """As the launch ended, or else as it was last seen."""
    return holder.read_ending(places.terminal) or holder.read_ending(places.checkpoint)


def take(places: Places) -> holder.Ending | None:
    """The terminal as it is now."""
    capture = _Capture()
    with contextlib.suppress(*UNREACHABLE):
        screen = holder.Holder(places.socket).screen()  # first, since it gives up sooner on a hung holder
        asyncio.run(capture.run(places.socket))
        if data := bytes(capture.data):
            return holder.Ending(None, None, False, screen.text, data, screen.cols, screen.rows)
    return None


def keep_as_last(places: Places, seen: holder.Ending | None) -> None:
    """A full-screen program wipes its screen as it leaves, so an earlier sight of it takes that place."""
    ending = holder.read_ending(places.terminal)
    if ending and seen and _is_full_screen(seen) and not _is_full_screen(ending):
        kept = replace(seen, exit_code=ending.exit_code, signal=ending.signal, stopped=ending.stopped)
        with contextlib.suppress(OSError):  # a full disk must not keep a session from ending
            save_ending(places.terminal, kept)


def _is_full_screen(seen: holder.Ending) -> bool:
    return seen.snapshot.rfind(ENTERS_FULL_SCREEN) > seen.snapshot.rfind(LEAVES_FULL_SCREEN)


def changed_at(session: Session) -> datetime | None:
    """When the screen last changed, to within half a minute."""
    assert session.launch_id is not None
    try:
        return datetime.fromtimestamp((Places(session.launch_id).checkpoint / FILE_NAME).stat().st_mtime, UTC)
    except OSError:
        return None


class _Capture:
    """A viewer that keeps the snapshot, and leaves before the output that follows, which may be a flood."""

    def __init__(self) -> None:
        self.data = bytearray()
        self._viewer: holder.Viewer | None = None
        self._is_whole = asyncio.Event()

    async def run(self, socket: Path) -> None:
        self._viewer = await holder.Viewer.connect(socket, self)
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._is_whole.wait(), MAX_CAPTURE_S)
        finally:
            self._viewer.close()
            await asyncio.sleep(0)  # the transport closes on the loop's next turn

    def on_snapshot(self, cols: int, rows: int, owner: bool) -> None:
        self.data.clear()

    def on_output(self, data: bytes) -> None:
        assert self._viewer is not None
        self.data += data
        # Every frame of a snapshot but the last is full, to within one character.
        if len(data) <= MAX_OUTPUT - LONGEST_CHARACTER or len(self.data) >= MAX_BYTES:
            self._viewer.close()
            self._is_whole.set()
        else:
            self._viewer.ack(len(data))

    def on_owner(self, owner: bool) -> None:
        pass

    def on_closed(self) -> None:
        self._is_whole.set()


@dataclass
class _Seen:
    saved: str | None
    saved_at: float
    shown: str | None = None


class Checkpoints(Loop):
    def __init__(self) -> None:
        super().__init__("checkpoints", self._look)
        self._seen: dict[UUID, _Seen] = {}

    def _look(self) -> float:
        running = Session.objects.filter(launch__state=Launch.State.RUNNING)
        launches = [launch_id for launch_id in running.values_list("launch_id", flat=True) if launch_id]
        self._seen = {launch_id: self._seen.get(launch_id) or _recall(launch_id) for launch_id in launches}
        for launch_id, seen in self._seen.items():
            with contextlib.suppress(*UNREACHABLE):
                _save_if_due(Places(launch_id), seen)
        return LOOK_S


def _recall(launch_id: UUID) -> _Seen:
    kept = holder.read_ending(Places(launch_id).checkpoint)
    return _Seen(kept.text if kept else None, time.monotonic())


def _save_if_due(places: Places, seen: _Seen) -> None:
    screen = holder.Holder(places.socket).screen()
    has_settled, seen.shown = screen.text == seen.shown, screen.text
    is_overdue = seen.saved is None or time.monotonic() - seen.saved_at > RESTLESS_S
    if screen.text == seen.saved or not (has_settled or is_overdue):
        return
    if taken := take(places):
        places.checkpoint.mkdir(mode=0o700, exist_ok=True)
        save_ending(places.checkpoint, taken)
        seen.saved, seen.saved_at = taken.text, time.monotonic()
