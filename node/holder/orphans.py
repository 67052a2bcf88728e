"""Finds a holder that does not answer, and ends what a killed one left behind.

Each raises OSError if they could not look.
"""

import os
from pathlib import Path

import psutil

from . import mark
from .errors import raise_if_could_not_look
from .launcher import LOG_NAME
from .marked_tree import MarkedTree
from .spare import ENTRY_POINT
from .termination import Termination


def is_running(state_dir: Path) -> bool:
    """Whether the holder of `state_dir` is among the processes."""
    return _holder_of(state_dir) is not None


def program_pid(state_dir: Path) -> int | None:
    """The pid of a running holder's program. Its other children are orphans, which are younger."""
    try:
        children = holder.children() if (holder := _holder_of(state_dir)) else []
        return min(children, key=lambda child: (child.create_time(), child.pid)).pid if children else None
    except psutil.Error as error:
        raise_if_could_not_look(error)
        return None


def _holder_of(state_dir: Path) -> psutil.Process | None:
    """One of any release has its log open."""
    log = os.path.realpath(state_dir / LOG_NAME)
    entry_point = os.path.join(*ENTRY_POINT.parts[-2:])
    for pid in psutil.pids():
        try:
            process = psutil.Process(pid)
            is_a_holder = any(argument.endswith(entry_point) for argument in process.cmdline())
            if is_a_holder and any(file.path == log for file in process.open_files()):
                return process
        except (psutil.Error, OSError) as error:
            raise_if_could_not_look(error)
    return None


def sweep(state_dir: Path) -> None:
    """Ends every process of the terminal last started in `state_dir`, and a hung holder too.

    Blocks until they are gone, which takes 3 seconds if one ignores SIGTERM and SIGHUP.
    No pid is stored, so it is safe at any later time, and where nothing was ever started.
    """
    try:
        number = int((state_dir / mark.FILE_NAME).read_text())
    except (OSError, ValueError) as error:
        raise_if_could_not_look(error)
        return
    if number >= mark.LOWEST:  # a damaged file must not name a limit that others have
        Termination(MarkedTree(number).members).finish()
