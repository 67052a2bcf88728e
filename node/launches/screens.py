"""A launch's screen: live, and as its holder saved it."""

import contextlib
from dataclasses import replace

from node.holder import client as holder
from node.holder.ending import save_checkpoint, save_ending
from node.launches import presence
from node.launches.data import Presence, TerminalUnreachable
from node.launches.places import Places

ENTERS_FULL_SCREEN = b"\x1b[?1049h"
LEAVES_FULL_SCREEN = b"\x1b[?1049l"
RESET = b"\x1bc"


def text(places: Places) -> str:
    """The screen's text, live or as the launch ended."""
    try:
        return holder.Holder(places.socket).screen().text
    except (holder.HolderGone, holder.HolderTimeout) as error:
        if presence.of_unreached(places) is not Presence.ENDED:
            raise TerminalUnreachable(f"{error} Try again, or stop the session.") from error
    saved = last(places)
    return saved.text if saved else ""


def last(places: Places) -> holder.EndingRecord | None:
    """The screen as the launch ended, or else as it was last seen."""
    try:
        return holder.read_ending(places.terminal) or holder.read_ending(places.checkpoint)
    except OSError as error:
        raise TerminalUnreachable(f"The last screen could not be read: {error}. Try again.") from error


def save_text_before_stop(places: Places) -> None:
    """Saves the screen of a holder from an earlier release, which saves no checkpoint of its own.

    A current holder replaces this with the whole screen as it stops.
    """
    with contextlib.suppress(holder.HolderGone, holder.HolderTimeout, OSError):
        shown = holder.Holder(places.socket).screen()
        saved = holder.read_ending(places.checkpoint)
        if saved is None or saved.text != shown.text:
            drawing = RESET + ENTERS_FULL_SCREEN + shown.text.replace("\n", "\r\n").encode()
            seen = holder.EndingRecord(None, None, False, shown.text, drawing, shown.cols, shown.rows)
            save_checkpoint(places.terminal, seen)


def restore_wiped(places: Places, ending: holder.EndingRecord) -> None:
    """Puts the checkpoint in the last screen's place, if a full-screen program wiped that as it left."""
    with contextlib.suppress(OSError):  # a full disk must not keep a session from ending
        seen = holder.read_ending(places.checkpoint)
        if seen and _is_full_screen(seen) and not _is_full_screen(ending):
            kept = replace(seen, exit_code=ending.exit_code, signal=ending.signal, stopped=ending.stopped)
            save_ending(places.terminal, kept)


def _is_full_screen(seen: holder.EndingRecord) -> bool:
    return seen.snapshot.rfind(ENTERS_FULL_SCREEN) > seen.snapshot.rfind(LEAVES_FULL_SCREEN)
