"""Tells a launch that has ended from one that only cannot be reached."""

from node.holder import client as holder
from node.launches.data import Presence
from node.launches.places import Places


def of(places: Places) -> Presence:
    try:
        holder.Holder(places.socket).has_typed("")
    except (holder.HolderTimeout, holder.HolderIncompatible):
        return Presence.UNKNOWN
    except holder.HolderGone:
        return of_unreached(places)
    return Presence.ALIVE


def of_unreached(places: Places) -> Presence:
    """ENDED needs evidence: a saved ending, or a complete list of processes without the holder."""
    try:
        has_ended = holder.read_ending(places.terminal) is not None or not holder.is_running(places.terminal)
    except OSError:
        return Presence.UNKNOWN
    return Presence.ENDED if has_ended else Presence.UNKNOWN
