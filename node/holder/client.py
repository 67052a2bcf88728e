"""All that the server needs to start, drive and watch a holder."""

from .control import Holder, ScreenText
from .ending import Ending, read_ending
from .errors import HolderGone, HolderIncompatible, HolderStartError, HolderTimeout
from .launcher import Started, start
from .orphans import sweep
from .viewer import Viewer, ViewerSink

__all__ = [
    "Ending",
    "Holder",
    "HolderGone",
    "HolderIncompatible",
    "HolderStartError",
    "HolderTimeout",
    "ScreenText",
    "Started",
    "Viewer",
    "ViewerSink",
    "read_ending",
    "start",
    "sweep",
]
