"""Finds every process that the program started."""

import contextlib
import ctypes
import os
import sys
from collections import defaultdict
from typing import Protocol

from .program import Program

PR_SET_CHILD_SUBREAPER = 36


class ProcessTree(Protocol):
    def members(self) -> list[int]: ...


class AdoptingTree:
    """The holder's descendants.

    On Linux the holder adopts orphans, so no fork or setsid leads out of its tree.
    """

    def __init__(self) -> None:
        libc = ctypes.CDLL(None, use_errno=True)
        arguments = [ctypes.c_ulong(value) for value in (1, 0, 0, 0)]
        if libc.prctl(PR_SET_CHILD_SUBREAPER, *arguments):
            raise OSError(ctypes.get_errno(), "cannot become a subreaper")

    def members(self) -> list[int]:
        children = defaultdict(list)
        for name in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
                after_command = stat.read().rpartition(b")")[2]
                children[int(after_command.split()[1])].append(int(name))
        found = children.pop(os.getpid(), [])
        for pid in found:  # grows as it is walked
            found.extend(children.pop(pid, []))
        return found


def process_tree(mark: int) -> ProcessTree:
    if sys.platform != "linux":
        from ..marked_tree import MarkedTree  # psutil would cost Linux time and memory

        return MarkedTree(mark)
    return AdoptingTree()


def survivors(tree: ProcessTree, program: Program) -> list[int]:
    """What is left to end. The program counts until its exit status has been collected."""
    program.reap()
    members = tree.members()
    return members if program.ended or program.pid in members else [program.pid, *members]
