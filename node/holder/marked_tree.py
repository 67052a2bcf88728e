"""A terminal's processes where no subreaper gathers them: on macOS, or once the holder is dead."""

import os
import sys

import psutil

from .errors import raise_if_could_not_look
from .mark import RLIMIT_LOCKS, VARIABLE


class MarkedTree:
    """The processes that bear the mark, and their descendants. It never includes the caller."""

    def __init__(self, mark: int) -> None:
        self._mark = mark
        self._known: set[psutil.Process] = set()  # one without the mark may lose its parent

    def members(self) -> list[int]:
        for pid in psutil.pids():
            try:
                process = psutil.Process(pid)
                if pid != os.getpid() and self._bears_mark(process):
                    self._known.update([process, *process.children(recursive=True)])
            except (psutil.Error, OSError) as error:
                raise_if_could_not_look(error)
        self._known = set(filter(_is_alive, self._known))
        return [process.pid for process in self._known if process.pid != os.getpid()]

    def _bears_mark(self, process: psutil.Process) -> bool:
        if sys.platform == "linux" and process.rlimit(RLIMIT_LOCKS)[0] == self._mark:
            return True
        return process.environ().get(VARIABLE) == str(self._mark)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
