"""All that the node needs to start, drive and watch a holder."""

from .change_watch import ChangeWatch
from .control import Holder, ScreenText
from .ending import EndingRecord, read_ending
from .errors import HolderGone, HolderIncompatible, HolderRefused, HolderStartError, HolderTimeout
from .launcher import Started, start
from .orphans import is_running, program_pid, sweep
from .spare import SpareHolder
from .viewer import Viewer, ViewerSink

__all__ = [
    "ChangeWatch",
    "EndingRecord",
    "Holder",
    "HolderGone",
    "HolderIncompatible",
    "HolderRefused",
    "HolderStartError",
    "HolderTimeout",
    "ScreenText",
    "SpareHolder",
    "Started",
    "Viewer",
    "ViewerSink",
    "is_running",
    "program_pid",
    "read_ending",
    "start",
    "sweep",
]
