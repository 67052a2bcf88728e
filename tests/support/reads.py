"""Counts the bytes that this process reads, from any file."""

import contextlib
import sys
from dataclasses import dataclass

import psutil
import pytest


@dataclass
class Reads:
    bytes: int = 0


@contextlib.contextmanager
def counted_reads():
    if sys.platform != "linux":
        pytest.skip("only Linux counts a process's reads")
    reads, before = Reads(), psutil.Process().io_counters().read_chars
    yield reads
    reads.bytes = psutil.Process().io_counters().read_chars - before
